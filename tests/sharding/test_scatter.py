import copy
import pickle
import re
import resource

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.arrays import bytes_held

GRID = np.arange(60).reshape(10, 6)


@pytest.mark.parametrize(
    "array",
    [
        GRID,
        GRID.T,
        GRID[::-2, ::3],
        GRID.astype(">f4"),
        GRID > 7,
        GRID[:0],
        GRID[:, :0],
        GRID[:1],
        [[1.5, 2], [3, 4]],
        np.array([(1, 2.5), (3, 4.5)], "i2,f8"),
    ],
)
@pytest.mark.parametrize("halo", [0, np.int64(2), 10**30])
def test_gather_gives_back_what_was_scattered(three, array, halo):
    sharded = three.scatter(array, halo=halo)
    assert isinstance(sharded, sw.ShardedArray)
    assert (sharded.shape, sharded.size) == (np.shape(array), np.size(array))
    assert sharded.dtype == np.asarray(array).dtype.newbyteorder("=")
    np.testing.assert_array_equal(sharded.gather(), array)


def test_it_is_a_copy(three):
    host = np.ones(5)
    sharded = three.scatter(host)
    host[:] = sharded.gather()[:] = 7
    assert sharded.gather().tolist() == [1] * 5


def test_device_arrays_can_be_scattered(three, slices):
    dpnp = pytest.importorskip("dpnp")
    for array in (sw.asarray(GRID), slices.scatter(GRID, 1), dpnp.asarray(GRID)):
        np.testing.assert_array_equal(three.scatter(array).gather(), GRID)


def test_segments_are_sized_by_compute_units(slices):
    cpu = sw.Device("cpu")
    units = cpu.max_compute_units
    segments = sw.DeviceGroup([slices[0], cpu]).scatter(np.zeros((5 * (1 + units), 2))).segments
    assert [(s.rank, s.device, s.size) for s in segments] == [
        (0, slices[0], 10),
        (1, cpu, 10 * units),
    ]
    assert (segments[1].rows, segments[1].shape) == (range(5, 5 + 5 * units), (5 * units, 2))


def test_devices_beyond_the_rows_get_empty_segments(slices):
    assert [s.size for s in slices.cycle(4).scatter([1, 2], halo=1).segments] == [1, 1, 0, 0]


def test_the_device_and_not_the_caller_first_touches_the_pages(slices):
    def page_faults():
        whom = (resource.RUSAGE_THREAD, resource.RUSAGE_SELF)
        return np.array([resource.getrusage(who).ru_minflt for who in whom])

    host = np.ones(150 << 20, np.uint8)
    slices.scatter(host[: 1 << 20])
    before = page_faults()
    slices.scatter(host)
    ours, everyones = page_faults() - before
    assert ours < everyones / 2


def test_memory_is_given_back(slices):
    before = bytes_held(slices[0])
    sharded = slices.scatter(np.zeros(1 << 16), halo=1)
    assert bytes_held(slices[0]) > before
    del sharded
    assert bytes_held(slices[0]) <= before


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))]
)
def test_copies_are_sharded_alike_and_independent(kernels, three, clone):
    original = three.scatter(np.arange(7), halo=2)
    cloned = clone(original)
    kernels.add[7](1, original)
    assert (cloned.group, cloned.halo, cloned.gather().tolist()) == (three, 2, list(range(7)))


@pytest.mark.parametrize(
    ("array", "halo", "error", "words"),
    [
        (3.0, 0, TypeError, "first axis"),
        (GRID, -1, ValueError, "0 or more"),
        (GRID, 1.0, TypeError, "number of rows"),
        (GRID, True, TypeError, "number of rows"),
        (GRID, (1, 1), TypeError, "number of rows"),
        (["a"], 0, TypeError, "holds numbers"),
        (np.ma.array(GRID), 0, TypeError, "mask"),
    ],
)
def test_bad_input_is_refused(three, array, halo, error, words):
    with pytest.raises(error, match=words):
        three.scatter(array, halo)


def test_an_empty_group_is_refused():
    with pytest.raises(sw.DeviceNotFoundError, match="no devices"):
        sw.DeviceGroup().scatter(GRID)


def test_the_text_lists_and_draws_the_segments():
    sharded = sw.devices("cpu").take(1).cycle(3).scatter(np.zeros((2, 1000), "f4"), halo=1)
    id = sharded.group[0].id
    assert repr(sharded).splitlines() == [
        "ShardedArray (2, 1000) float32 in 3 segments, with a halo of 1 row",
        "  Rank   Size  Rows  Device",
        f"     0  1,000   0:1  {id}  {'█' * 16}{'·' * 16}",
        f"     1  1,000   1:2  {id}  {'·' * 16}{'█' * 16}",
        f"     2      0  none  {id}  {'·' * 32}",
    ]


def test_the_html_draws_them_in_proportion(three):
    html = three.scatter(np.zeros(4))._repr_html_()
    assert re.findall(r"margin-left:([\d.]+)%;width:([\d.]+)%", html) == [
        ("0.00", "50.00"),
        ("50.00", "25.00"),
        ("75.00", "25.00"),
    ]
    assert all(device.id in html for device in three)


def test_a_long_list_of_segments_is_cut_short(slices):
    sharded = slices.cycle(100).scatter(np.zeros(0))
    assert repr(sharded).endswith("... and 68 more")
    assert "... and 68 more" in sharded._repr_html_()
