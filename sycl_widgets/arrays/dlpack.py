"""Lends an array through DLPack."""

from __future__ import annotations

from types import FrameType
from typing import Any

from sycl_widgets.arrays import residence
from sycl_widgets.arrays.views import runs_backwards, steps_of
from sycl_widgets.backends.bridge import HOST
from sycl_widgets.hardware import Device

_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


def device_of(device: Device, *, for_sycl: bool = False) -> tuple[int, int]:
    """A CPU's memory is the host's, which most libraries can take, and SYCL memory as well."""
    if device.queue.shares_host_memory and not for_sycl:
        return HOST
    return device.handle.bridge.dlpack_device(device)


def export(
    array: residence.Resident,
    stream: Any,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
    *,
    for_sycl: bool,
) -> object:
    """The capsule. The contents are final by then, so the consumer's stream has no wait to make."""
    from sycl_widgets._native.dlpack import capsule

    dtype = array.dtype
    if dtype.kind not in _TYPE_CODES or dtype.char in "gG":
        raise BufferError(f"DLPack has no type for the dtype {dtype}: use array.numpy()")
    wanted = dl_device and (int(dl_device[0]), int(dl_device[1]))
    if wanted == HOST:
        place, is_there = HOST, array.device.queue.shares_host_memory
    else:
        place = device_of(array.device, for_sycl=for_sycl or wanted is not None)
        is_there = wanted in (None, place)
    owner: object
    if is_there:
        if runs_backwards(array) and not copy:
            raise BufferError("a slice with a negative step cannot be lent: pass its .copy()")
        shared = residence.copy_to(array, array.device) if copy else array
        owner, exports = residence.export(shared)
        address, steps, copied = shared._address, steps_of(shared), bool(copy)
        if stream is not None:
            exports.streams.add(stream)
    elif wanted == HOST and copy is not False:
        owner = host = residence.download(array)
        address, copied = host.ctypes.data, True
        steps = tuple(stride // dtype.itemsize for stride in host.strides)
    else:
        raise BufferError(
            f"this array is on {array.device.id}, so DLPack's device {wanted} can only have a copy "
            "of it. Make one with array.numpy() or array.to(device)."
        )
    element = (_TYPE_CODES[dtype.kind], 8 * dtype.itemsize)
    versioned = max_version is not None and max_version[0] >= 1
    return capsule(
        owner, address, array.shape, steps, element, place, versioned=versioned, copied=copied
    )


def is_called_by_dpnp(frame: FrameType | None) -> bool:
    """dpnp asks just as NumPy does, and answers host memory with a NumPy array.

    So only the caller's frame tells them apart. Without it, dpnp gives that array, still a view.
    """
    caller = frame and frame.f_back
    return caller is not None and caller.f_globals.get("__name__", "").startswith("dpnp.")
