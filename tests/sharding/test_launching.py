import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.kernels import recent_launches


def zeros(group, shape, halo=0):
    return group.scatter(np.zeros(shape, np.int64), halo)


def test_a_kernel_sees_global_indices_ranges_and_shapes(kernels, three):
    x = zeros(three, (7, 3, 5))
    kernels.place[7, 3, 5](x)
    np.testing.assert_array_equal(x.gather(), np.arange(105).reshape(7, 3, 5) + 7_007_000)


def test_each_segment_runs_on_its_own_device_whichever_is_active(kernels, slices):
    x = zeros(slices, 11 * len(slices))
    with sw.using(slices[0]):
        kernels.add[len(x)](x=x, amount=1)
    for device in slices:
        assert recent_launches(device)[0] == {"kernel": "add", "range": [11], "count": 1}


@pytest.fixture(scope="module")
def meet():
    """Work-item i raises its row of `met`, then waits a good while for flag i."""
    return sw.compile("""
        SYCL_KERNEL void meet(sycl::id<1> i, const volatile long *flags, sw::view<long> met) {
          *(volatile long *)&met[i] = -1;
          for (long tries = 0; tries < 40000000000 && !flags[i]; ++tries) {}
          met[i] = flags[i];
        }""").meet


def meeting(meet, group, is_ready):
    """The flags go up once `is_ready(met)`. A launch with NumPy's flags waits, so on a thread."""
    flags, met = np.zeros(2, np.int64), zeros(group, 2)
    with ThreadPoolExecutor(1) as pool:
        launch = pool.submit(meet[2], flags, met)
        while not (launch.done() or is_ready(met)):
            time.sleep(0.01)
        flags[:] = 1
        launch.result()
    return met.gather().tolist()


def test_no_segment_is_waited_for_before_all_are_queued(meet, slices):
    group = slices.cycle(2)

    def count():
        runs = (run for device in set(group) for run in recent_launches(device))
        return sum(run["count"] for run in runs if run["kernel"] == "meet")

    assert count() == 0
    assert meeting(meet, group, lambda _: count() == 2) == [1, 1]


def test_segments_run_at_the_same_time(meet, slices):
    if len(slices) < 4:
        pytest.skip("on so few cores the driver has no worker thread for each slice")
    assert meeting(meet, slices.take(2), lambda met: met.gather(wait=False).all()) == [1, 1]


@pytest.mark.parametrize("length", [0, 1, 4, 9, 10, 11, 500])
def test_the_range_may_differ_from_the_rows(kernels, three, length):
    x, y = three.scatter(np.arange(10) + 1, halo=1), zeros(three, 10)
    kernels.shift[length](1, x, y)
    expected = np.zeros(10, np.int64)
    kernels.shift[length](1, np.arange(10) + 1, expected)
    np.testing.assert_array_equal(y.gather(), expected)


@pytest.mark.parametrize("rows", [0, 2, 10])
def test_work_items_beyond_the_array_run_and_are_caught(kernels, three, rows):
    x = zeros(three, rows)
    kernels.add[rows + 1](1, x)
    with pytest.raises(sw.BoundsError, match=f"index {rows} of 'x', which has size {rows}"):
        x.gather()


def test_arrays_of_other_ranks_elements_and_templates(kernels, three):
    grid, sums = np.arange(35).reshape(7, 5), zeros(three, 7)
    kernels.row_sums[sw.nd_range(7, 4)](three.scatter(grid), sums)
    kernels.twice[np.int64][7](sums)
    np.testing.assert_array_equal(sums.gather(), 2 * grid.sum(axis=1))
    pairs = np.arange(14, dtype=np.float32).reshape(7, 2)
    sharded = three.scatter(pairs, halo=1)
    kernels.swap_halves[7](sharded)
    np.testing.assert_array_equal(sharded.gather(), pairs[:, ::-1])


@pytest.mark.parametrize("kind", ["numpy", "strided", "array", "array on a slice", "dpnp"])
def test_unsharded_const_arguments_go_to_every_segment(kernels, three, kind):
    squares = np.arange(20) ** 2
    table = {
        "numpy": lambda: squares,
        "strided": lambda: np.repeat(squares, 2)[::2],
        "array": lambda: sw.asarray(squares),
        "array on a slice": lambda: sw.asarray(squares, device=three[0]),
        "dpnp": lambda: pytest.importorskip("dpnp").asarray(squares),
    }[kind]()
    x = three.scatter(np.array([19, 0, 7, 3, 18]))
    kernels.look_up[5](table, x)
    assert x.gather().tolist() == [361, 0, 49, 9, 324]


def test_an_unsharded_array_is_read_as_it_is_at_the_launch(kernels, three):
    table, x = sw.zeros(4, np.int64, device=three[0]), zeros(three, 6)
    for step in (1, 2, 3):
        with sw.using(three[0]):
            kernels.add[4](1, table)
        kernels.look_up[6](table, x)
        assert x.gather().tolist() == [step] * 6
    assert table.device is three[0]


def test_halos_are_refreshed_when_stale_and_only_then(kernels, three):
    x, y = three.scatter(np.arange(9), halo=1), zeros(three, 9, halo=1)
    kernels.shift[9](1, x, y)
    kernels.add[9](10, x)
    kernels.add[9](10, x)
    x.gather()
    assert (x.halo_refreshes, y.halo_refreshes) == (0, 0)
    kernels.shift[9](1, x, y)
    kernels.shift[9](-1, x, y)
    assert (x.halo_refreshes, y.halo_refreshes) == (1, 0)
    assert y.gather().tolist() == [-1, *range(20, 28)]


def test_one_array_may_be_both_read_and_written(kernels, three):
    expected = np.arange(12)
    x = three.scatter(expected, halo=1)
    for colour in (0, 1, 0, 1):
        kernels.red_black[12](colour, expected, expected)
        kernels.red_black[12](colour, x, x)
    np.testing.assert_array_equal(x.gather(), expected)


def test_more_launches_than_a_queue_holds(kernels, three):
    x = zeros(three, 9)
    for _ in range(1200):
        kernels.add[9](1, x)
    assert x.gather().tolist() == [1200] * 9


def test_threads_see_whole_launches(kernels, three):
    shared = zeros(three, 9, halo=1)

    def work(_):
        seen = zeros(three, 9)
        for _ in range(50):
            kernels.add[9](1, shared)
            kernels.shift[9](1, shared, seen)
            assert len(set(seen.gather()[:-1])) == len(set(shared.gather())) == 1

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert shared.gather().tolist() == [150] * 9


def test_a_thread_does_not_get_the_errors_of_another(kernels, three):
    ours, theirs = zeros(three, 9), zeros(three, 9)
    kernels.add[10](1, ours)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(theirs.gather).result().tolist() == [0] * 9
    with pytest.raises(sw.BoundsError):
        ours.gather()


def test_an_exception_between_two_segments_leaves_no_half_launch(kernels, slices):
    """The second device's queue fills first, and the wait for it raises an earlier fault."""
    group = slices.take(1) + sw.devices("cpu").take(1)
    x, launches = zeros(group, 99), 0
    assert all(segment.rows for segment in x.segments)
    kernels.add[99](0, x)
    sw.wait()
    with sw.using(group[1]):
        kernels.add[2](1, sw.zeros(1, np.int64))
    with sw.using(group[0]), pytest.raises(sw.BoundsError, match="index 1 "):
        for launches in range(1, 2000):  # noqa: B007
            kernels.add[99](1, x)
    assert x.gather().tolist() == [launches] * 99
