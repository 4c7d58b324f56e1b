import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import dpctl
import dpctl.memory
import dpnp
import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets._native.stream import stream_of

BIG = 1 << 21
MEMORIES = [dpctl.memory.MemoryUSMDevice, dpctl.memory.MemoryUSMShared, dpctl.memory.MemoryUSMHost]


@pytest.mark.parametrize("usm_type", ["device", "shared", "host"])
def test_a_kernel_writes_into_a_dpnp_array(kernels, sycl_device, usm_type):
    x = dpnp.arange(5, dtype="f4", usm_type=usm_type)
    held = sw.arrays.bytes_held(sycl_device)
    kernels.twice[5](x)
    kernels.twice[5](x.get_array())
    assert x.tolist() == [0, 4, 8, 12, 16]
    assert sw.arrays.bytes_held(sycl_device) <= held


def test_a_contiguous_view_starts_at_its_offset(kernels):
    a = dpnp.zeros((4, 2), dtype="f4")
    kernels.label[2, 2](a[1:3])
    assert a.tolist() == [[0, 0], [0, 1], [10, 11], [0, 0]]


def test_all_kinds_of_array_meet_in_one_launch(kernels):
    ours, host = sw.empty(3, "f4"), np.empty(3, "f4")
    kernels.copy[3](dpnp.arange(3, dtype="f4"), ours)
    theirs = dpnp.empty(3, dtype="f4")
    kernels.copy[3](ours, theirs)
    kernels.copy[3](theirs, host)
    assert host.tolist() == [0, 1, 2]


@pytest.mark.parametrize("queue", ["default", "own", "own context"])
def test_launches_are_in_order_with_dpnp(kernels, sycl_device, queue):
    ours = sycl_device.to_dpctl()
    queue = {
        "default": lambda: None,
        "own": lambda: dpctl.SyclQueue(ours.sycl_context, ours.sycl_device),
        "own context": lambda: dpctl.SyclQueue(
            dpctl.SyclContext(ours.sycl_device), ours.sycl_device
        ),
    }[queue]()
    x = dpnp.zeros(BIG, dtype="f4", sycl_queue=queue)
    for _ in range(3):
        for _ in range(8):
            x += 1
        kernels.twice[BIG](x)
    kernels.slowly_add_one[1](x)
    x *= 2
    assert float(x[0]) == 226
    assert (x[1:].asnumpy() == 224).all()


def test_threads_share_a_device_between_dpnp_and_kernels(kernels, sycl_device):
    def work(_):
        with sw.using(sycl_device):
            x, ours = dpnp.zeros(5000, dtype="f4"), sw.zeros(1, "f4")
            for _ in range(100):
                x += 1
                kernels.twice[1](ours)
                kernels.copy[5000](x, x)
            return set(x.tolist())

    work(0)  # dpnp's own start-up is not safe for threads
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, range(3))) == [{100}] * 3


@pytest.mark.parametrize(
    "read",
    [
        lambda x: x.asnumpy()[0],
        lambda x: x[0],
        lambda x: (x.reshape(2, 2) @ dpnp.eye(2, dtype="f4"))[0, 0],
        lambda x: x.get_array().usm_data.copy_to_host().view("f4")[0],
        lambda x: dpnp.asarray(x, sycl_queue=dpctl.SyclQueue("cpu"))[0],
        lambda x: sw.asarray(x).numpy()[0],
    ],
)
def test_every_way_to_read_waits_for_the_kernel(kernels, read):
    x = dpnp.zeros(4, dtype="f4")
    for turn in (1, 2):
        kernels.slowly_add_one[1](x)
        assert float(read(x)) == turn


@pytest.mark.parametrize("usm_type", ["shared", "host"])
def test_memory_that_numpy_can_see_is_ready_when_the_launch_returns(kernels, usm_type):
    x = dpnp.zeros(1, dtype="f4", usm_type=usm_type)
    seen = np.frombuffer(x.get_array().usm_data, "f4")
    for turn in (1, 2):
        kernels.slowly_add_one[1](x)
        assert seen[0] == turn


def test_an_array_is_held_for_its_kernel_and_no_longer(kernels, cpu):
    x = dpnp.zeros(1, dtype="f4").get_array()
    queue, held = x.sycl_queue, weakref.ref(x)
    kernels.endless(x)
    del x
    was_held = held() is not None
    stream_of(cpu).stop_own()
    queue.wait()
    assert was_held and held() is None


def test_more_launches_than_dpnp_is_told_of(kernels):
    x, y = dpnp.ones(1, dtype="f4"), dpnp.zeros(1, dtype="f4")
    kernels.slowly_add_one[1](y)
    for _ in range(100):
        kernels.twice[1](x)
    assert float(x[0]) == 2.0**100


def test_a_temporary_outlives_its_launch(kernels):
    y = sw.empty(BIG, "f4")
    kernels.copy[BIG](dpnp.full(BIG, 3, dtype="f4") + 1, y)
    gc.collect()
    assert (y.numpy() == 4).all()


@pytest.mark.parametrize("kind", MEMORIES)
def test_dpctl_memory_serves_for_any_element(kernels, kind):
    memory = kind(12, queue=dpctl.SyclQueue("cpu"))
    memory.copy_from_host(np.float32([1, 2, 3]).view("u1"))
    kernels.twice[3](memory)
    assert memory.copy_to_host().view("f4").tolist() == [2, 4, 6]
    with pytest.raises(sw.BoundsError):
        kernels.twice[4](memory)


def test_dpctl_memory_that_does_not_fit_is_refused(kernels):
    queue = dpctl.SyclQueue("cpu")
    with pytest.raises(TypeError, match="10 bytes are not a whole number"):
        kernels.twice[2](MEMORIES[0](10, queue=queue))
    memory = MEMORIES[0](16, queue=queue)
    with pytest.raises(TypeError, match=r"dpnp.ndarray\(shape, dtype, buffer=memory\)"):
        kernels.label[2, 2](memory)
    shaped = dpnp.ndarray((2, 2), "f4", buffer=memory)
    kernels.label[2, 2](shaped)
    assert memory.copy_to_host().view("f4").tolist() == [0, 1, 10, 11]


@pytest.mark.parametrize(
    "view", [lambda a: a.T, lambda a: a[:, ::2], lambda a: a[::-1], lambda a: a[:, :2]]
)
def test_a_strided_array_is_refused_with_the_way_to_copy(kernels, view):
    a = view(dpnp.zeros((4, 4), dtype="f4"))
    with pytest.raises(TypeError, match=r"not contiguous.*dpnp.ascontiguousarray\(a\)"):
        kernels.label[a.shape](a)
    assert not a.any()
    kernels.label[a.shape](dpnp.ascontiguousarray(a))


def test_a_read_only_array_is_read_but_not_written(kernels):
    x, y = dpnp.ones(3, dtype="f4"), dpnp.zeros(3, dtype="f4")
    x.flags["W"] = False
    kernels.copy[3](x, y)
    assert y.tolist() == [1, 1, 1]
    with pytest.raises(TypeError, match=r"read-only.*sw.asarray\(x\)"):
        kernels.twice[3](x)
    kernels.twice[3](y)
    y.flags["W"] = False
    with pytest.raises(TypeError, match="read-only"):
        kernels.twice[3](y)


def test_dtype_and_rank_are_checked(kernels):
    with pytest.raises(TypeError, match="takes float32, and this array is int32"):
        kernels.twice[3](dpnp.ones(3, dtype="i4"))
    with pytest.raises(TypeError, match="1-dimensional view"):
        kernels.twice[3](dpnp.ones((3, 1), dtype="f4"))


def test_an_empty_array_is_taken(kernels):
    with pytest.raises(sw.BoundsError):
        kernels.twice[1](dpnp.empty(0, dtype="f4"))
        sw.wait()
    kernels.twice[0](dpnp.empty(0, dtype="f4"))


def test_an_array_on_another_device_is_refused_and_its_copy_is_not(kernels, cpu):
    x = dpnp.ones(3, dtype="f4")
    with sw.using("cpu/units=1/0") as part:
        with pytest.raises(sw.KernelError, match=rf"is on {cpu.id}, .* on {part.id}.*sw.asarray"):
            kernels.twice[3](x)
        copy = sw.asarray(x)
        kernels.twice[3](copy)
    assert (x.tolist(), copy.numpy().tolist()) == ([1, 1, 1], [2, 2, 2])


def test_any_object_with_the_interface_is_taken(kernels):
    class Wrapper:
        def __init__(self, array):
            self.array = array
            self.__sycl_usm_array_interface__ = {
                **array.__sycl_usm_array_interface__,
                "syclobj": array.sycl_context,
            }

    x = dpnp.ones(3, dtype="f4")
    x.sycl_queue.wait()
    kernels.twice[3](Wrapper(x))
    assert x.tolist() == [2, 2, 2]


@pytest.mark.parametrize("target", ["cpu", "cpu/units=1/0"])
@pytest.mark.parametrize(
    "view",
    [
        lambda a: a,
        lambda a: a[1:],
        lambda a: a.T,
        lambda a: a[::-1, 1::2],
        lambda a: a[:0],
        lambda a: a[1, 2],
    ],
)
def test_asarray_copies_any_view(view, target):
    host = np.arange(12, dtype="i4").reshape(3, 4)
    theirs = dpnp.asarray(host) + 0
    ours, converted = (sw.asarray(view(theirs), dtype, device=target) for dtype in (None, "f8"))
    theirs[...] = -1
    theirs.sycl_queue.wait()
    assert ours.device is converted.device is sw.Device(target)
    np.testing.assert_array_equal(ours.numpy(), view(host), strict=True)
    np.testing.assert_array_equal(converted.numpy(), view(host).astype("f8"), strict=True)
