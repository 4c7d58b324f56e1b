"""CuPy's and PyTorch's arrays in our kernels, and ours in theirs."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.libraries import CuPy, PyTorch
from tests.support.sources import load

pytestmark = pytest.mark.gpu

SLOW = 3_000_000  # rounds that take some milliseconds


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


def test_each_step_may_be_on_a_stream_of_its_own(gpu, library):
    theirs, add_slowly = library.zeros(64), load("nvidia").add_slowly
    add_slowly[64](0, theirs)
    for expected in (4, 8):
        with library.side_stream():
            library.stall()
            theirs += 3
        add_slowly[64](SLOW, theirs)
        with library.side_stream():
            assert theirs.tolist() == [expected] * 64


def test_a_wait_for_their_stream_includes_our_kernel(gpu, library, on_stream):
    theirs = library.zeros(64)
    for _ in range(2):
        load("nvidia").add_slowly[64](SLOW, theirs)
        library.current_stream().synchronize()
        assert gpu.queue.wait(1e-3)


def test_their_pool_reuses_and_frees_memory_only_after_our_kernel(gpu, library, on_stream):
    add_slowly, size = load("nvidia").add_slowly, 1 << 23
    library.free_pool()
    add_slowly[64](SLOW, first := library.zeros(size))
    address = library.address(first)
    del first
    second = library.zeros(size)
    assert library.address(second) == address
    assert not second.any()
    add_slowly[64](SLOW, second)
    del second
    library.free_pool()
    assert gpu.queue.wait(1e-3)


def test_both_libraries_and_ours_in_one_launch(gpu):
    cupy, torch = CuPy().module, PyTorch()
    a, c = cupy.ones((8, 8), "f4"), sw.zeros((8, 8), "f4")
    b = torch.zeros(64).view(8, 8)
    for turn in (1, 2):
        torch.stall()
        b += 1
        load("nvidia").multiply[8, 8](8, a, b, c)
        b *= 1
        assert (c.numpy() == 8 * turn).all()


def test_managed_memory_is_ready_for_the_host_when_the_launch_returns(gpu):
    cupy = CuPy().module
    theirs = cupy.ndarray(4, "f4", cupy.cuda.malloc_managed(16))
    theirs.fill(0)
    for turn in (1, 2):
        load("nvidia").add_slowly[4](SLOW, theirs)
        assert ctypes.c_float.from_address(theirs.data.ptr).value == turn


def test_a_tensor_is_taken_as_it_is_at_each_launch(gpu):
    library, add_slowly = PyTorch(), load("nvidia").add_slowly
    tensor, other = library.zeros(8), library.zeros(16)
    for _ in range(2):
        add_slowly[8](100, tensor)
    add_slowly[8](100, tensor.resize_(4))
    with pytest.raises(sw.BoundsError, match="which has size 4"):
        sw.wait()
    add_slowly[16](100, tensor.set_(other))
    assert other.tolist() == [1] * 16
    for refused, cure in [
        (other[::2], "contiguous"),
        (other.double(), "float64"),
        (other.clone().requires_grad_(), "detach"),
        (library.module.complex(other, other).conj().imag[:1], "resolve_neg"),
        (other.to_sparse(), "Tensor"),
    ]:
        with pytest.raises(TypeError, match=cure):
            add_slowly[1](100, refused)
    for size, flaw in [(8, "larger than its storage"), (0, "storage|cannot be shared")]:
        other.untyped_storage().resize_(size)
        with pytest.raises(TypeError, match=flaw):
            add_slowly[16](100, other)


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
        sw.wait()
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
