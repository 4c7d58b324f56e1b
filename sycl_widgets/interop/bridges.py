"""Finds the bridge for a device, or for another library's array. Each is imported on first use."""

from __future__ import annotations

import functools
import importlib
from typing import Any, cast

from sycl_widgets.hardware import Device
from sycl_widgets.interop.interface import DL_CUDA, DL_CUDA_MANAGED, Bridge, Foreign

_USM = "__sycl_usm_array_interface__"


def bridge_for(device: Device) -> Bridge:
    return _bridge("cuda_arrays" if device.backend == "cuda" else "sycl_arrays")


def borrow(value: Any) -> Foreign | None:
    """The device memory behind another library's array. None for anything on the host."""
    # Asking the class first saves building the description twice.
    if hasattr(type(value), _USM) or hasattr(value, _USM):
        return _bridge("sycl_arrays").borrow(value)
    if dlpack_kind(value) in (DL_CUDA, DL_CUDA_MANAGED) or hasattr(
        value, "__cuda_array_interface__"
    ):
        return _bridge("cuda_arrays").borrow(value)
    return None


def dlpack_kind(value: Any) -> int | None:
    """DLPack's number for the kind of memory that `value` is in, if it speaks DLPack."""
    ask = getattr(value, "__dlpack_device__", None)
    return None if ask is None else int(ask()[0])


@functools.cache
def _bridge(name: str) -> Bridge:
    return cast(Bridge, importlib.import_module(f"{__package__}.{name}"))
