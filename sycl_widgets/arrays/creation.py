"""The ways to make an array. Each makes it on the active device, unless given another."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from sycl_widgets._native.memory import Block, wrap
from sycl_widgets.arrays.array import Array, upload
from sycl_widgets.arrays.layout import ShapeLike, computes_with, layout, refuse_masked
from sycl_widgets.backends.bridge import Foreign
from sycl_widgets.hardware import Device
from sycl_widgets.interop.borrowing import borrow, host_view
from sycl_widgets.selection import active_device


def empty(
    shape: ShapeLike, dtype: DTypeLike = float, *, device: Device | str | None = None
) -> Array:
    """An array whose contents are whatever the memory held. As in NumPy, `float` is float64."""
    shape, dtype, nbytes = layout(shape, dtype)
    block = Block(active_device() if device is None else Device(device), nbytes)
    block.has_contents = False
    return wrap(Array, block, shape, dtype)


def zeros(
    shape: ShapeLike, dtype: DTypeLike = float, *, device: Device | str | None = None
) -> Array:
    """An array of zeros. As in NumPy, `float` is float64."""
    array = empty(shape, dtype, device=device)
    array.block.zero()
    return array


def empty_like(
    model: Any, dtype: DTypeLike | None = None, *, device: Device | str | None = None
) -> Array:
    """With the shape and the dtype of `model`, and on its device if it is a `sw.Array`."""
    if not isinstance(getattr(model, "dtype", None), np.dtype):
        model = borrow(model) or np.asarray(model)
    if device is None and isinstance(model, Array):
        device = model.device
    return empty(model.shape, model.dtype if dtype is None else dtype, device=device)


def zeros_like(
    model: Any, dtype: DTypeLike | None = None, *, device: Device | str | None = None
) -> Array:
    """With the shape and the dtype of `model`, and on its device if it is a `sw.Array`."""
    array = empty_like(model, dtype, device=device)
    array.block.zero()
    return array


def asarray(
    data: ArrayLike, dtype: DTypeLike | None = None, *, device: Device | str | None = None
) -> Array:
    """A copy of `data` in device memory; or `data` itself, if it is such an array already.

    `data` may be another library's array, on any device.
    """
    target = None if device is None else Device(device)
    if isinstance(data, Array) and (dtype is None or data.dtype == dtype):
        return data if target in (None, data.device) else data.to(target)
    if isinstance(data, Array) and dtype is not None:
        target = target or active_device()
        if computes_with(target, data.dtype) and computes_with(target, np.dtype(dtype)):
            converted = empty(data.shape, dtype, device=target)
            converted[...] = data
            return converted
    refuse_masked(data)
    if not isinstance(data, np.ndarray | Array):
        if foreign := borrow(data):
            foreign.wait()
            target = target or active_device()
            if _is_plain(foreign, dtype) and foreign.is_reachable_from(target):
                return _copy_on_device(foreign, target)
            data = foreign.to_host()
        elif not hasattr(data, "__array__") and (view := host_view(data)) is not None:
            data = view
    host = np.asarray(data, dtype)
    _, native, _ = layout((), host.dtype)
    return upload(np.asarray(host, native, order="C"), target)


def _is_plain(foreign: Foreign, dtype: DTypeLike | None) -> bool:
    is_converted = dtype is not None and foreign.dtype != dtype
    return foreign.is_contiguous and foreign.dtype.isnative and not is_converted


def _copy_on_device(foreign: Foreign, device: Device) -> Array:
    array = empty(foreign.shape, foreign.dtype, device=device)
    if array.nbytes:
        array.block.stream.require_ready()
        array.block.has_contents = True
        device.queue.copy(array.block.address, foreign.address, array.nbytes)
        # Its library is free to change or release the source once this returns.
        device.queue.wait(math.inf)
    return array
