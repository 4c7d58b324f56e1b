"""Halos go from device to device: the host waits for none, and none overtakes a slow one."""

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets._native.stream import stream_of

SLOW, FOR_EVER = 1_000_000, -1


@pytest.fixture(
    params=[
        "cpu",
        pytest.param("cuda:0/parts=4/*", marks=pytest.mark.gpu),
        pytest.param("mixed", marks=pytest.mark.gpu),
    ]
)
def group(request, slices):
    if request.param == "cpu":
        return (slices + sw.devices("cpu").take(1)).take(4)
    if request.param == "mixed":
        return slices.take(2) + sw.devices("cuda:0/units=8/*").take(2)
    return sw.devices(request.param)


def start_of(group):
    return np.arange(sum(device.max_compute_units for device in group))


def lagged(x):
    padded = np.pad(x, 1, "edge")
    return 2 * padded[:-2] + padded[2:]


def edges(array):
    return [row for each in array.segments for row in dict.fromkeys([each.rows[0], each.rows[-1]])]


def test_a_slow_writer_is_waited_for(kernels, group):
    expected = start_of(group)
    x, y = group.scatter(expected, 1), group.scatter(0 * expected, 1)
    for row in edges(x) * 2:
        kernels.lag[len(x)](row, SLOW, x, y)
        x, y, expected = y, x, lagged(expected)
    np.testing.assert_array_equal(x.gather(), expected)


def test_a_slow_reader_is_not_overtaken(kernels, group):
    start = start_of(group)
    x = group.scatter(start, 1)
    rows = edges(x)
    results = [group.scatter(0 * start) for _ in rows]
    for row, y in zip(rows, results, strict=True):
        kernels.lag[len(x)](row, 10 * SLOW, x, y)
        kernels.add[len(x)](100, x)
    for step, y in enumerate(results):
        np.testing.assert_array_equal(y.gather(), lagged(start + 100 * step))


def test_an_array_may_go_while_its_halos_are_on_their_way(kernels, group):
    start = start_of(group)
    x, y = group.scatter(start), group.scatter(start, 1)
    kernels.lag[len(x)](0, 10 * SLOW, group.scatter(start, 1), y)
    kernels.lag[len(x)](0, 0, y, x)
    del y
    fresh = [sw.zeros(8, np.int64, device=device) for device in group for _ in range(2)]
    sw.wait()
    assert not any(each.numpy().any() for each in fresh)
    np.testing.assert_array_equal(x.gather(), lagged(lagged(start)))


@pytest.mark.parametrize(
    "group", ["cpu", pytest.param("cuda:0/parts=4/*", marks=pytest.mark.gpu)], indirect=True
)
def test_only_neighbours_wait_for_a_device(kernels, group):
    start = start_of(group)
    x, y = group.scatter(start, 1), group.scatter(start, 1)
    streams = [stream_of(device) for device in group]
    kernels.lag[len(x)](0, 0, x, y)
    sw.wait()
    with sw.using(group[0]):
        kernels.lag[1](0, FOR_EVER, sw.zeros(1, np.int64), sw.zeros(1, np.int64))
    kernels.lag[len(x)](0, 0, y, x)
    try:
        assert not streams[1].drain(0.05)
        assert all(stream.drain(20) for stream in streams[2:])
    finally:
        for stream in streams:
            stream.stop_own()


def test_a_fault_on_one_device_does_not_hold_up_its_neighbour_for_ever(kernels, slices):
    group = slices.take(1) + sw.devices("cpu").take(1)
    x, y = (group.scatter(start_of(group), 1) for _ in range(2))
    kernels.lag[len(x)](0, 0, x, y)
    kernels.add[len(x) + 1](1, x)
    kernels.lag[len(x)](len(x) - 1, FOR_EVER, x, y)
    kernels.lag[len(x)](0, 0, y, x)
    with pytest.raises(sw.BoundsError, match="it was stopped"):
        x.gather()


def test_a_repeated_launch_is_checked_like_the_first(kernels, three):
    x = three.scatter(np.arange(9))
    for _ in range(2):
        kernels.add[9](1, x)
    with pytest.raises(TypeError, match="amount"):
        kernels.add[9](1.5, x)
    with pytest.raises(TypeError):
        kernels.add[9.0](1, x)
    with pytest.raises(TypeError, match="float64"):
        kernels.add[9](1, three.scatter(np.arange(9.0)))
    other = three.take(2).scatter(np.arange(9))
    kernels.add[9](2, other)
    assert x.gather().tolist() == other.gather().tolist() == list(range(2, 11))
