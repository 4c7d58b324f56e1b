"""A hot kernel is tried in other widths and work-groups, and nobody can tell but by its speed."""

from types import SimpleNamespace

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets._native.pinning import launches_in_tuning
from sycl_widgets.kernels import tuning
from sycl_widgets.kernels.hot import warming_up
from tests.support.guarded import fault
from tests.support.tuning import Ways, pinning_of

SOURCE = """
SYCL_KERNEL void smooth(sycl::id<2> at, int w, const float *x, float *y) {
    int row = at[0], column = at[1];
    for (int u = 0; u < 3; ++u) y[row * (w - 1) + column] += x[(row + u) * w + column + u % 2] / 3;
}
SYCL_KERNEL void count(sycl::id<3> at, int turns, sw::view<unsigned, 3> x) {
    unsigned value = x[at];
    for (int turn = 0; turn < turns; ++turn) value = (value * 3 + 1) ^ (value >> 7);
    x[at] = value;
}
SYCL_KERNEL void look_up(sycl::id<2> at, sw::view<const int, 2> from, const int *x, int *y) {
    y[at[0] * 50 + at[1]] = x[from[at]];
}
SYCL_KERNEL void twice(sycl::id<1> i, const int *x, int *y) { y[i] = x[i] + 1; y[i] += x[i]; }
"""
EDGES = """
kernel void edges(int w, int reach, global const int *x, global int *y) {
    int i = get_global_id(0);
    if (i >= w) return;
    for (int side = -1; side <= 1; side += 2) {
        int j = i + side * reach;
        y[i] += x[min(max(j, 0), w - 1)];
        y[w + i] += x[clamp(j, 0, w - 1)];
        y[2 * w + i] += x[(j + w) % w];
        if (j >= 0 && j < w) y[3 * w + i] += x[j];
    }
}"""
AWARE = """
namespace here = sycl::ext::oneapi::this_work_item;
SYCL_KERNEL void group(sycl::id<1> i, int *y) { y[i] = here::get_nd_item<1>().get_local_id(0); }
SYCL_KERNEL void lane(sycl::id<1> i, int *y) { y[i] = here::get_sub_group().get_local_id()[0]; }
SYCL_KERNEL void total(sycl::id<1> i, sw::reducer<int> y) { y += 1; }
"""


@pytest.fixture
def kernels(device):
    return sw.compile(SOURCE)


def test_every_way_gives_the_same_bits(kernels):
    h, w = 37, 150
    x = np.random.default_rng(0).random((h + 2, w), np.float32)

    def result():
        y = sw.zeros((h, w - 1), np.float32)
        kernels.smooth[y.shape](w, x, y)
        return y.numpy().tobytes()

    expected, ways = result(), Ways(kernels.smooth)
    assert ways.widths and ways.regroups
    launched = set()
    for width in (0, *ways.widths):
        for group in (None, (128, 32, 1), (256, 256, 4), (512, 16, 16)):
            assert ways.take(width, group)
            assert result() == expected, (width, group)
            launched.add(ways.pinning.builds[0].launched)
    assert len(launched) >= 4


@pytest.mark.parametrize("reach", [1, 16, 17])
def test_the_edges_stay_right_in_the_widest_ways(device, reach):
    edges, w, ways = sw.compile(EDGES, lang="opencl").edges, 131, None
    x, columns = np.arange(w, dtype=np.int32) ** 2, np.arange(w)
    near = columns + np.array([[-reach], [reach]])
    inside = np.where((near >= 0) & (near < w), x[near % w], 0)
    expected = np.stack([x[near.clip(0, w - 1)], x[near.clip(0, w - 1)], x[near % w], inside])
    for width in (None, 16, 32) if device.device_type == "cpu" else (None, 0):
        if width is not None:
            ways = ways or Ways(edges)
            assert ways.take(width)
        edges[sw.nd_range(140, 20)](w, reach, x, y := np.zeros((4, w), np.int32))
        assert (y == expected.sum(axis=1)).all()


def test_a_fault_reads_alike_in_every_width(kernels):
    places, x, y = np.zeros((9, 50), np.int32), np.zeros(3, np.int32), np.zeros(450, np.int32)
    places[7, 41] = 3
    said = fault(kernels.look_up[places.shape], places, x, y)
    assert "work-item (7, 41) read index 3 of 'x'" in said
    ways = Ways(kernels.look_up)
    for width in ways.widths[::2]:
        assert ways.take(width)
        assert fault(kernels.look_up[places.shape], places, x, y) == said


def test_tuning_ends_and_makes_no_launch_of_its_own(kernels):
    x, expected = sw.zeros((40, 33, 70), np.uint32), np.zeros(1, np.uint32)
    before = now = first = launches_in_tuning()
    launches = 0
    while not before == now > first and launches < 999:
        launches += 1
        with warming_up():
            kernels.count[x.shape](2000, x)
            sw.wait()
        before, now = now, launches_in_tuning()
    assert 5 < launches < 999
    for _ in range(2000 * launches):
        expected = (expected * 3 + 1) ^ (expected >> 7)
    assert (x.numpy() == expected).all()
    assert len(pinning_of(kernels.count).builds) == 1


def test_a_kernel_that_could_tell_is_left_as_it_is(device):
    kernels, y = sw.compile(AWARE), sw.zeros(500, np.int32)
    kernels.group[500](y)
    kernels.lane[500](y)
    kernels.total[500](sw.zeros(1, np.int32))
    assert not Ways(kernels.group).regroups
    for ways in map(Ways, (kernels.lane, kernels.total)):
        assert ways.pinned and not ways.regroups and not ways.widths


def test_a_work_group_that_the_user_names_stays(kernels):
    kernels.twice[sw.nd_range(512, 32)](sw.zeros(512, np.int32), sw.zeros(512, np.int32))
    assert not Ways(kernels.twice).regroups


def test_a_build_for_arrays_that_lie_apart_serves_no_others(kernels):
    x, y = sw.asarray(np.full(99, 5, np.int32)), sw.zeros(99, np.int32)
    kernels.twice[99](x, y)
    assert Ways(kernels.twice).pinned.are_apart == (x.device.device_type == "gpu")
    kernels.twice[99](x, y)
    kernels.twice[99](x, x)
    assert set(y.numpy()) == {11} and set(x.numpy()) == {12}


@pytest.mark.parametrize(
    "laps, winner",
    [
        ({"a": [10], "b": [9], "c": [8]}, "c"),
        ({"a": [10], "b": [9.8]}, "a"),
        ({"a": [10], "b": [14, 30, 30, 7, 30]}, "b"),
        ({"a": [10], "b": [90, 1]}, "a"),
    ],
)
def test_the_holder_yields_only_to_a_clear_gain(laps, winner):
    race = tuning._race("a", list(laps)[1:])
    with pytest.raises(StopIteration) as end:
        way = next(race)
        while True:
            seconds = laps[way].pop(0) if laps[way][1:] else laps[way][0]
            way = race.send(SimpleNamespace(is_over=True, seconds=seconds))
    assert end.value.value == winner
