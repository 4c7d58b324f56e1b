import gc
import inspect

import dpctl.memory
import dpnp
import numpy as np
import pytest

import sycl_widgets as sw

BIG = 1 << 21
ELSEWHERE = "cpu/units=1/0"


def through_a_tensor(array):
    return dpnp.asarray(dpnp.tensor.asarray(array))


def through_the_interface(array):
    if not array.size:
        return dpnp.asarray(array)
    return dpnp.ndarray(array.shape, array.dtype, buffer=dpctl.memory.as_usm_memory(array))


VIEWS = pytest.mark.parametrize(
    "view_of",
    [np.from_dlpack, dpnp.from_dlpack, through_a_tensor, through_the_interface],
    ids=["numpy dlpack", "dpnp dlpack", "dpnp tensor", "interface"],
)


def moves(kernels, array):
    with sw.using(ELSEWHERE) as part:
        try:
            kernels.twice[0](array)
        except sw.KernelError as error:
            assert f"array.to({part.id!r})" in str(error)
    return array.device is part


@VIEWS
def test_a_view_shares_the_memory_and_sees_queued_work(kernels, view_of):
    array = sw.zeros(2, "f4")
    kernels.slowly_add_one[2](array)
    view = view_of(array)
    assert view.tolist() == [1, 1]
    kernels.slowly_add_one[1](array)
    assert view.tolist() == [2, 1]
    view[1] = 7
    assert array.numpy().tolist() == [2, 7]


@pytest.mark.parametrize("view_of", [dpnp.from_dlpack, dpnp.asarray, through_a_tensor])
def test_a_view_in_dpnp_combines_with_its_other_arrays(view_of):
    view = view_of(sw.asarray([1.0, 2.0]))
    assert (view + dpnp.ones(2)).asnumpy().tolist() == [2, 3]


@pytest.mark.parametrize("read", [sw.Array.numpy, lambda array: array.to(ELSEWHERE).numpy()])
def test_launches_and_reads_wait_for_the_consumer(kernels, sycl_device, read):
    array = sw.zeros(BIG, "f4")
    view = through_a_tensor(array)
    for _ in range(8):
        view += 1
    kernels.twice[BIG](array)
    for _ in range(8):
        view += 1
    assert (read(array) == 24).all()


@VIEWS
def test_pending_errors_come_first(kernels, view_of):
    array = sw.zeros(2, "f4")
    kernels.twice[9](array)
    with pytest.raises(sw.BoundsError):
        view_of(array)


@VIEWS
def test_it_stays_while_it_is_seen_and_moves_afterwards(kernels, view_of):
    array = sw.asarray(np.float32([1, 2]))
    part_of_view = view_of(array)[1:]
    assert not moves(kernels, array)
    part_of_view += 5
    del part_of_view
    assert moves(kernels, array)
    assert array.numpy().tolist() == [1, 7]


def test_it_moves_only_after_the_last_of_several_views(kernels):
    array = sw.zeros(2, "f4")
    views = [np.from_dlpack(array), dpctl.memory.as_usm_memory(array), array.__dlpack__()]
    while views:
        assert not moves(kernels, array)
        views.pop()
    assert moves(kernels, array)


@pytest.mark.parametrize("view_of", [np.from_dlpack, dpnp.from_dlpack, dpnp.asarray])
def test_launches_are_asynchronous_again_after_an_export(kernels, view_of):
    array = sw.zeros(2, "f4")
    view_of(array)
    kernels.twice[9](array)
    with pytest.raises(sw.BoundsError):
        sw.wait()


def test_looking_at_the_interface_pins_nothing(kernels):
    array = sw.zeros(2, "f4")
    assert hasattr(array, "__sycl_usm_array_interface__")
    assert all(hasattr(array, name) for name in dir(array) if not name.startswith("_exports"))
    assert array.__sycl_usm_array_interface__["shape"] == (2,)
    assert moves(kernels, array)


@pytest.mark.parametrize("read", [lambda data: data[0], lambda data: next(iter(data))])
def test_whoever_reads_the_address_pins_it_for_good(kernels, read):
    array = sw.zeros(2, "f4")
    assert read(array.__sycl_usm_array_interface__["data"]) == array.block.address
    through_the_interface(array)
    assert not moves(kernels, array)


def test_it_stays_if_views_of_dpctl_can_no_longer_be_found(kernels, monkeypatch):
    array = sw.zeros(2, "f4")
    view = through_the_interface(array)
    with monkeypatch.context() as patch:
        patch.setattr(gc, "get_referrers", lambda *_: [])
        assert not moves(kernels, array)
    del view
    assert moves(kernels, array)


def test_dpnp_still_gets_the_memory_if_it_cannot_be_told_from_numpy(kernels, monkeypatch):
    array = sw.asarray(np.float32([1, 2]))
    assert isinstance(dpnp.from_dlpack(array), dpnp.ndarray)
    monkeypatch.setattr(inspect, "currentframe", lambda: None)
    view = dpnp.from_dlpack(array)
    view += 1
    kernels.twice[2](array)
    assert isinstance(view, np.ndarray) and view.tolist() == [4, 6]
    assert not moves(kernels, array)
    assert isinstance(dpnp.from_dlpack(array, device="cpu"), dpnp.ndarray)


def test_a_frozen_view_still_counts(kernels):
    array = sw.zeros(2, "f4")
    view = through_the_interface(array)
    gc.freeze()
    try:
        assert not moves(kernels, array)
    finally:
        gc.unfreeze()
    assert view.tolist() == [0, 0]


@VIEWS
def test_a_view_keeps_the_memory_and_then_releases_it(cpu, view_of):
    gc.collect()
    held = sw.arrays.bytes_held(cpu)
    view = view_of(sw.asarray(np.ones(1000, "f4")))
    sw.zeros(1000, "f4").numpy()
    assert (dpnp.asnumpy(view) == 1).all()
    del view
    gc.collect()
    assert sw.arrays.bytes_held(cpu) == held


@VIEWS
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [(), (2, 3, 4), (3, 0)])
def test_dtypes_and_shapes_survive(view_of, dtype, shape):
    host = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)
    np.testing.assert_array_equal(dpnp.asnumpy(view_of(sw.asarray(host))), host, strict=True)


def test_dlpack_on_any_device_gives_the_host_a_copy(device):
    array = sw.asarray([1, 2])
    copy = np.from_dlpack(array, device="cpu", copy=True)
    copy[0] = 9
    assert (copy.tolist(), array.numpy().tolist()) == ([9, 2], [1, 2])
    assert not array.block.exported


def test_a_consumer_from_before_dlpack_1_is_served():
    class Old:
        def __dlpack__(self, stream=None):
            return sw.asarray([1, 2]).__dlpack__()

    assert np.from_dlpack(Old()).tolist() == [1, 2]


def test_what_dlpack_cannot_express_is_refused():
    with pytest.raises(BufferError, match="no type for the dtype"):
        np.from_dlpack(sw.zeros(2, "f4,i4"))
    with pytest.raises(BufferError, match="can only have a copy"):
        sw.zeros(2).__dlpack__(dl_device=(2, 0))
    with sw.using(ELSEWHERE), pytest.raises(BufferError, match=r"dpnp.asarray\(array\)"):
        dpnp.from_dlpack(sw.zeros(2))


@pytest.mark.parametrize("view_of", [np.from_dlpack, dpnp.from_dlpack, through_a_tensor])
@pytest.mark.parametrize("index", [np.s_[1], np.s_[::2, 1::2]])
def test_a_slice_is_lent_as_it_lies_and_holds_its_whole_array(kernels, view_of, index):
    host = np.arange(12, dtype="f4").reshape(3, 4)
    whole = sw.asarray(host)
    view = view_of(whole[index])
    view += 100
    host[index] += 100
    assert whole[1:].sum().item() == host[1:].sum()
    whole[...] = whole[::-1]
    assert view.tolist() == host[::-1][index].tolist()
    assert not moves(kernels, whole[0])
    del view
    assert moves(kernels, whole[0])


def test_dpctl_holding_a_slice_keeps_the_whole_array_in_place(kernels):
    whole = sw.arange(4, dtype="f4")
    memory = dpctl.memory.as_usm_memory(whole[2:])
    assert memory.copy_to_host().view("f4").tolist() == [2, 3]
    assert not moves(kernels, whole)
    del memory
    assert moves(kernels, whole)


def test_a_reversed_slice_is_only_copied():
    backwards = sw.asarray([1, 2, 3])[::-1]
    with pytest.raises(BufferError, match=r"negative step.*copy\(\)"):
        dpnp.from_dlpack(backwards)
    assert np.from_dlpack(backwards, copy=True).tolist() == [3, 2, 1]
    assert dpnp.asarray(backwards).tolist() == [3, 2, 1]
