"""The bridge to CuPy, PyTorch and all else that keeps arrays on an NVIDIA GPU.

They share the GPU's primary context with us. Neither protocol tells which stream will use an array
next, so we wait for every stream in that context, or put a launch in order with them all.
"""

from __future__ import annotations

import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.cuda_libraries import CuPy, PyTorch, overruns_storage
from sycl_widgets._native.library import library_of, register
from sycl_widgets.backends.bridge import BridgedDevice, Finder, Foreign, not_installed
from sycl_widgets.backends.cuda.toolkit import INSTALL
from sycl_widgets.errors import DeviceNotFoundError

try:
    from cuda.bindings import driver
except ImportError:
    raise TypeError(f"this array is on an NVIDIA GPU, which is not set up. {INSTALL}.") from None

from sycl_widgets.backends.cuda.contexts import OnGpu, context_of
from sycl_widgets.backends.cuda.failures import checked

IS_SYCL_MEMORY = False

_DL_CUDA = 2
_LOCATION = [
    driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_IS_MANAGED,
]
_NO_STREAM_ORDER = -1  # DLPack's word for a consumer that orders the work itself


@dataclass
class CudaArray(Foreign):
    ordinal: int | None  # None for an empty array, which has no memory
    is_managed: bool

    def place(self, find: Finder) -> str:
        # A restriction may hide GPUs, and those after them then have lower numbers.
        for number in range(0 if self.ordinal is None else self.ordinal + 1):
            with suppress(DeviceNotFoundError):
                if _ordinal(gpu := find(f"cuda:{number}")) == self.ordinal:
                    return f"on {gpu.id}"
        return "on an NVIDIA GPU"

    def is_reachable_from(self, device: BridgedDevice) -> bool:
        ordinal = _ordinal(device)
        return ordinal is not None and (self.is_managed or self.ordinal in (None, ordinal))

    def wait(self) -> None:
        if self.ordinal is not None:
            context_of(self.ordinal).wait()

    def to_host(self) -> NDArray[Any]:
        if self.ordinal is None:
            return np.empty(self.shape, self.dtype)
        if self.strides is None:
            before, size = 0, int(np.prod(self.shape)) * self.dtype.itemsize
        else:
            reaches = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
            before = -sum(reach for reach in reaches if reach < 0)
            size = sum(map(abs, reaches)) + self.dtype.itemsize
        contents = np.empty(size, np.uint8)
        context_of(self.ordinal).transfer(contents.ctypes.data, self.address - before, size, False)
        return np.ndarray(self.shape, self.dtype, contents, before, self.strides)


def borrow(value: Any) -> Foreign:
    name = type(value).__name__
    # PyTorch leaves these undone in memory, and its interface does not say so.
    for pending in ("conj", "neg"):
        if getattr(value, f"is_{pending}", bool)():
            raise TypeError(f"this {name} is a lazy view: pass its .resolve_{pending}()")
    try:
        described, owner = value.__cuda_array_interface__, value
    except AttributeError:
        described, owner = _describe_dlpack(value)
    except (RuntimeError, TypeError, KeyError) as error:
        raise TypeError(f"this {name} cannot be shared: {error}") from None
    if described.get("mask") is not None:
        raise TypeError(f"a kernel would ignore the mask of this {name}")
    address, is_read_only = described["data"]
    shape, strides = tuple(described["shape"]), described.get("strides")
    dtype = _dtype(described)
    _meet_library(value, dtype)
    ordinal, is_managed = None, False
    if 0 not in shape:
        ordinal, is_managed = checked(
            driver.cuPointerGetAttributes(len(_LOCATION), _LOCATION, address), "find an array"
        )
        if ordinal < 0:
            raise TypeError(f"this {name} points to no memory that CUDA knows; was it freed?")
    return CudaArray(
        owner,
        address,
        shape,
        None if strides is None else tuple(strides),
        dtype,
        not is_read_only,
        ordinal,
        bool(is_managed),
    )


def _meet_library(value: Any, dtype: np.dtype[Any]) -> None:
    """Let later launches on CuPy's and PyTorch's own types of array do without all of this."""
    kind, cupy, torch = type(value), sys.modules.get("cupy"), sys.modules.get("torch")
    if cupy and kind is cupy.ndarray and not library_of(kind):
        register(kind, CuPy(cupy.cuda.get_current_stream))
    elif torch and kind in (torch.Tensor, torch.nn.Parameter):
        # The public way to the current stream takes as long as a launch.
        get_raw_stream = getattr(getattr(torch, "_C", None), "_cuda_getCurrentRawStream", None)
        if get_raw_stream and not library_of(kind):
            register(kind, PyTorch(get_raw_stream))
        if isinstance(library := library_of(kind), PyTorch):
            library.dtypes[value.dtype] = dtype
        if value.numel() and value.is_contiguous() and overruns_storage(value):
            raise TypeError(f"this {kind.__name__} is larger than its storage; was that resized?")


def _dtype(described: dict[str, Any]) -> np.dtype[Any]:
    dtype = np.dtype(described["typestr"])
    fields = described.get("descr", ())
    has_fields = dtype.kind == "V" and any(name for name, *_ in fields)
    return np.lib.format.descr_to_dtype(fields) if has_fields else dtype


def _describe_dlpack(value: Any) -> tuple[dict[str, Any], object]:
    """The same description for what speaks only DLPack, and what keeps its memory alive."""
    from cuda.core.utils import StridedMemoryView

    try:
        view = StridedMemoryView.from_dlpack(value, stream_ptr=_NO_STREAM_ORDER)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"this {type(value).__name__} cannot be shared: {error}") from None
    described = {
        "data": (view.ptr, view.readonly),
        "shape": view.shape,
        "strides": view.strides and [stride * view.dtype.itemsize for stride in view.strides],
        "typestr": view.dtype.str,
    }
    return described, view


def namespace(device: BridgedDevice) -> ModuleType:
    try:
        import cupy
    except ModuleNotFoundError:
        raise not_installed("CuPy", "cupy-cuda12x, or cupy-cuda13x", device) from None
    cupy.cuda.Device(_ordinal(device)).use()
    return cast(ModuleType, cupy)


def dlpack_device(device: BridgedDevice) -> tuple[int, int]:
    """A slice shares the memory of its GPU."""
    return _DL_CUDA, cast(OnGpu, device.handle).ordinal


def wait_for_consumers(device: BridgedDevice, streams: Collection[Any]) -> None:
    context_of(cast(OnGpu, device.handle).ordinal).wait()


def _ordinal(device: BridgedDevice) -> int | None:
    return device.handle.ordinal if isinstance(device.handle, OnGpu) else None
