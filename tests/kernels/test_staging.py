"""NumPy arrays of every layout give the right result or an error, never a lost write."""

import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

import sycl_widgets as sw
from tests.support.sources import load

pytestmark = pytest.mark.usefixtures("device")


@settings(max_examples=60)
@given(st.slices(6), st.slices(7), st.booleans(), st.sampled_from(["<f4", ">f4"]))
def test_any_view_is_written_in_place(rows, columns, transposed, dtype):
    base = np.arange(42).astype(dtype).reshape(6, 7)
    expected = base.copy()
    expected[rows, columns] *= 2
    view = base[rows, columns].T if transposed else base[rows, columns]
    load("basics").double_2d[view.shape](view)
    assert_array_equal(base, expected)


def test_misaligned():
    y = np.ndarray(4, np.float32, np.zeros(17, np.uint8), offset=1)
    load("basics").saxpy[4](2.0, np.ones(4, np.float32), y)
    assert y.tolist() == [2] * 4


def test_read_only_arrays_can_be_read_only():
    saxpy, ones, y = load("basics").saxpy, np.broadcast_to(np.float32(1), 4), np.zeros(4, "f4")
    saxpy[4](2.0, ones, y)
    y.flags.writeable = False
    with pytest.raises(TypeError, match="'y' may be written to, and this array is read-only"):
        saxpy[4](2.0, ones, y)
    assert y.tolist() == [2] * 4


def test_an_array_that_repeats_its_elements_cannot_be_written():
    windows = sliding_window_view(np.ones(5, np.float32), 2, writeable=True)
    with pytest.raises(TypeError, match="repeats its elements"):
        load("basics").double_2d[windows.shape](windows)


@pytest.mark.parametrize("step", [1, 2, -1])
def test_one_array_given_twice(step):
    x = np.zeros(8, np.float32)
    load("basics").add_to_both[4](x[::step], x[::step])
    assert x[::step][:4].tolist() == [11] * 4
    assert x.sum() == 44


def test_overlapping_slices():
    x = np.zeros(6, np.float32)
    load("basics").add_to_both[2](x[:4], x[2:])
    assert x.tolist() == [1, 1, 10, 10, 0, 0]


def test_interleaved_slices():
    x = np.zeros(6, np.float32)
    load("basics").add_to_both[3](x[::2], x[1::2])
    assert x.tolist() == [1, 10] * 3


def test_overlap_that_needs_a_copy_is_refused():
    x = np.zeros(6, np.float32)
    with pytest.raises(TypeError, match="'a' and 'b' overlap"):
        load("basics").add_to_both[3](x, x[::2])
    assert not x.any()


def test_empty_arrays():
    nothing = np.zeros(0, np.float32)
    load("basics").saxpy[0](1.0, nothing, nothing)
    with pytest.raises(sw.BoundsError, match="which has size 0"):
        load("basics").saxpy[1](1.0, nothing, nothing)


def test_buffers_and_memory_maps(tmp_path):
    mapped = np.memmap(tmp_path / "y", np.float32, "w+", shape=2)
    plain = array.array("f", [1, 2])
    load("basics").add_to_both[2](plain, mapped)
    assert (list(plain), mapped.tolist()) == ([2, 3], [10, 10])


def test_no_copy_where_the_device_shares_host_memory(device):
    where = sw.compile("SYCL_KERNEL void where(sw::view<long> x) { x[0] = long(x.data()); }").where
    x = np.zeros(1, np.int64)
    for _ in range(2):
        where(x)
        assert (x[0] == x.ctypes.data) == (device.device_type == "cpu")
