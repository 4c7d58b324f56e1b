import copy
import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_array_equal

import sycl_widgets as sw
from sycl_widgets.arrays import bytes_held
from tests.support.sources import load

pytestmark = pytest.mark.usefixtures("device")

ELSEWHERE = "cpu/counts=1/0"
NUMBERS = hnp.integer_dtypes() | hnp.floating_dtypes() | hnp.complex_number_dtypes()


@settings(max_examples=60)
@given(hnp.arrays(NUMBERS, hnp.array_shapes(min_dims=0, min_side=0)))
def test_round_trip(host):
    array = sw.asarray(host.T)
    assert (array.shape, array.size, array.nbytes) == (host.T.shape, host.size, host.nbytes)
    assert array.dtype == host.dtype.newbyteorder("=")
    assert_array_equal(array.numpy(), host.T)
    assert_array_equal(array.to(ELSEWHERE), host.T)


def test_copies_are_independent(device):
    host = np.ones((1, 3), np.float32)
    array = sw.asarray(host)
    copies = [array.to(device), copy.copy(array), pickle.loads(pickle.dumps(array)), array.numpy()]
    load("basics").double_2d[1, 3](array)
    assert all(np.asarray(other).tolist() == [[1] * 3] for other in [host, *copies])
    assert sw.asarray(array) is array
    assert sw.asarray(array, np.int8).numpy().tolist() == [[2] * 3]


def test_zeros_from_reused_memory():
    sw.asarray(np.ones(1000))
    assert_array_equal(sw.zeros(1000), np.zeros(1000), strict=True)


def test_follows_the_active_device_and_leaves_nothing_behind(device):
    gc.collect()
    before = bytes_held(device)
    array = sw.asarray(np.ones((64, 64), np.float32))
    assert bytes_held(device) == before + array.nbytes
    load("basics").double_2d[64, 64](array)
    with sw.using(ELSEWHERE):
        load("basics").double_2d[64, 64](array)
    assert (array.device, bytes_held(device)) == (sw.Device(ELSEWHERE), before)
    load("basics").double_2d[64, 64](array)
    assert array.device == device
    assert_array_equal(array, np.full((64, 64), 8))


def test_threads_on_two_devices_lose_no_write_to_one_array(device):
    ones, total = np.ones(10, np.float32), sw.zeros(10, np.float32)

    def add(where):
        with sw.using(where):
            mine = sw.asarray(ones)
            for _ in range(300):
                load("basics").saxpy[10](1.0, mine, total)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(add, [device, ELSEWHERE]))
    assert total.numpy().tolist() == [600] * 10


def test_memory_outlives_the_kernels_that_use_it():
    n = 1 << 20
    total = sw.zeros(n, np.float32)
    for value in range(20):
        load("basics").saxpy[n](1.0, sw.asarray(np.full(n, value, np.float32)), total)
    assert_array_equal(total, np.full(n, 190))


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: sw.empty(1 << 44), MemoryError, "cannot allocate 131,072.00 GiB"),
        (lambda: sw.zeros((1 << 40, 1 << 40)), MemoryError, "larger than any"),
        (lambda: sw.empty((2, -1)), ValueError, "negative"),
        (lambda: sw.empty(1e3), TypeError, "a shape is an integer"),
        (lambda: sw.asarray(["text"]), TypeError, "holds numbers"),
        (lambda: sw.asarray([None]), TypeError, "holds numbers"),
        (lambda: sw.Array([1]), TypeError, "sw.asarray"),
        (lambda: np.asarray(sw.zeros(2), copy=False), ValueError, "only as a copy"),
    ],
)
def test_refusals(make, error, message):
    with pytest.raises(error, match=message):
        make()
