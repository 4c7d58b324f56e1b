"""CuPy's and PyTorch's arrays in our kernels, and ours in theirs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.sources import load

pytestmark = pytest.mark.gpu

SLOW = 3_000_000  # rounds that take some milliseconds


class CuPy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        body = "for (int i = 0; i < 100; ++i) __nanosleep(200000);"
        self.delay = self.module.RawKernel(f'extern "C" __global__ void f() {{ {body} }}', "f")

    def zeros(self, n):
        return self.module.zeros(n, "f4")

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def stall(self):
        self.delay((1,), (1,), ())

    def address(self, array):
        return array.data.ptr


class PyTorch:
    def __init__(self):
        self.module = pytest.importorskip("torch")

    def zeros(self, n):
        return self.module.zeros(n, device="cuda")

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def stall(self):
        square = self.module.ones(8192, 8192, device="cuda")
        square @ square

    def address(self, array):
        return array.data_ptr()


@pytest.fixture(params=[CuPy, PyTorch])
def library(request):
    return request.param()


@pytest.fixture(params=["default stream", "side stream"])
def on_stream(request, library):
    if request.param == "default stream":
        yield
    else:
        with library.side_stream():
            yield


def take_turns(library, theirs, passed):
    """Each side is slow, and no other order gives the same result."""
    expected = 0
    for _ in range(3):
        library.stall()
        theirs *= 3
        load("nvidia").add_slowly[64](SLOW, passed)
        expected = 3 * expected + 1
    theirs *= 3
    assert theirs.tolist() == [3 * expected] * 64


def test_their_array_is_used_in_place_and_in_order(gpu, library, on_stream):
    theirs = library.zeros(64)
    take_turns(library, theirs, theirs)


def test_our_array_is_used_in_place_and_in_order(gpu, library, on_stream):
    ours = sw.zeros(64, "f4")
    theirs = library.module.from_dlpack(ours)
    assert library.address(theirs) == ours.block.address
    take_turns(library, theirs, ours)
    library.stall()
    theirs *= 0
    assert not ours.numpy().any()


def test_an_export_waits_for_our_kernels(gpu, library, on_stream):
    ours = sw.zeros(64, "f4")
    load("nvidia").add_slowly[64](SLOW, ours)
    assert library.module.from_dlpack(ours).tolist() == [1] * 64


def test_an_array_that_speaks_only_dlpack(gpu, library):
    theirs = library.zeros(64)

    class Wrapped:
        __dlpack__ = staticmethod(theirs.__dlpack__)
        __dlpack_device__ = staticmethod(theirs.__dlpack_device__)

    take_turns(library, theirs, Wrapped())


def test_from_a_thread_that_has_never_used_cuda(gpu, library):
    theirs = library.zeros(4)

    def work():
        with sw.using(gpu):
            load("nvidia").add_slowly[4](100, theirs)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()
    assert theirs.tolist() == [1] * 4


def test_their_memory_never_moves(library):
    with sw.using("cpu"), pytest.raises(sw.SyclError, match="is on cuda:0"):
        load("nvidia").add_slowly[4](1, library.zeros(4))


def test_an_overrun_of_their_array(gpu, library):
    theirs = library.zeros(8)
    with pytest.raises(sw.BoundsError, match="index 4"):
        load("nvidia").add_slowly[5](100, theirs[:4])
    assert theirs.tolist()[4:] == [0] * 4
    load("nvidia").add_slowly[0](100, theirs[:0])


@pytest.mark.parametrize("target", ["cpu", "cuda:0"])
def test_copies_follow_any_strides(target):
    cupy = pytest.importorskip("cupy")
    host = np.arange(24.0).reshape(4, 6)
    for view in (lambda a: a, lambda a: a.T, lambda a: a[::-1, 1::2], lambda a: a[:0]):
        assert np.array_equal(sw.asarray(view(cupy.array(host)), device=target).numpy(), view(host))


def test_tensors_whose_memory_is_not_their_value_are_refused(gpu):
    torch = pytest.importorskip("torch")
    with pytest.raises(TypeError, match="detach"):
        sw.asarray(torch.ones(4, device="cuda", requires_grad=True))
    with pytest.raises(TypeError, match="resolve_conj"):
        sw.asarray(torch.ones(4, device="cuda", dtype=torch.complex64).conj())
    with pytest.raises(TypeError):
        load("nvidia").add_slowly[4](1, torch.ones(4, device="cuda", dtype=torch.bfloat16))
