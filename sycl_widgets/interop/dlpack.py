"""DLPack, in both directions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets.hardware import Device
from sycl_widgets.interop.bridges import bridge_for, dlpack_kind
from sycl_widgets.interop.interface import DL_CPU, DL_CUDA_HOST

if TYPE_CHECKING:
    from sycl_widgets.arrays.array import Array

_HOST = (DL_CPU, 0)
_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


def device_of(device: Device, *, for_sycl: bool = False) -> tuple[int, int]:
    """A CPU's memory is the host's, which most libraries can take, and SYCL memory as well."""
    if device.queue.shares_host_memory and not for_sycl:
        return _HOST
    return bridge_for(device).dlpack_device(device)


def export(
    array: Array,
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
    if wanted == _HOST:
        place, is_there = _HOST, array.device.queue.shares_host_memory
    else:
        place = device_of(array.device, for_sycl=for_sycl or wanted is not None)
        is_there = wanted in (None, place)
    owner: object
    if is_there:
        shared = array.to(array.device) if copy else array
        owner, exports = shared._export()
        address, copied = shared.block.address, bool(copy)
        if stream is not None:
            exports.streams.add(stream)
    elif wanted == _HOST and copy is not False:
        owner = host = array.numpy()
        address, copied = host.ctypes.data, True
    else:
        raise BufferError(
            f"this array is on {array.device.id}, so DLPack's device {wanted} can only have a copy "
            "of it. Make one with array.numpy() or array.to(device)."
        )
    element = (_TYPE_CODES[dtype.kind], 8 * dtype.itemsize)
    versioned = max_version is not None and max_version[0] >= 1
    return capsule(owner, address, array.shape, element, place, versioned=versioned, copied=copied)


def host_view(value: Any) -> NDArray[Any] | None:
    """Another library's tensor on the host, as NumPy sees it. None if it does not speak DLPack."""
    kind = dlpack_kind(value)
    if kind is None:
        return None
    name = type(value).__name__
    if kind not in (DL_CPU, DL_CUDA_HOST):
        raise TypeError(
            f"this {name} is in device memory that cannot be used here (DLPack's kind {kind}). "
            "Have its library copy it to the host first."
        )
    try:
        return np.from_dlpack(value)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"this {name} cannot be shared through DLPack: {error}") from None
