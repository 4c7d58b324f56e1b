"""Checks the shapes and dtypes that users give."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sycl_widgets.hardware import Device

ShapeLike = SupportsIndex | Iterable[SupportsIndex]


def layout(shape: ShapeLike, dtype: DTypeLike) -> tuple[tuple[int, ...], np.dtype[Any], int]:
    """The shape, the dtype in this machine's byte order, and the size in bytes."""
    try:
        return _remembered(shape, dtype)  # type: ignore[arg-type]
    except TypeError:  # also for a list, which cannot be remembered
        pass
    return _layout(shape, dtype)


def _layout(shape: ShapeLike, dtype: DTypeLike) -> tuple[tuple[int, ...], np.dtype[Any], int]:
    dtype = np.dtype(dtype)
    if dtype.kind not in "biufcV" or dtype.hasobject:
        raise TypeError(f"a device holds numbers and structs of numbers, not the dtype {dtype}")
    if not dtype.isnative:
        dtype = dtype.newbyteorder("=")
    try:
        lengths = (shape,) if type(shape) is int else _lengths(shape)
    except TypeError:
        raise TypeError(f"a shape is an integer or a tuple of integers, not {shape!r}") from None
    if dtype.subdtype:
        lengths, dtype = lengths + dtype.shape, dtype.base
    if lengths and min(lengths) < 0:
        raise ValueError(f"a shape cannot be negative, as {lengths} is")
    nbytes = math.prod(lengths) * dtype.itemsize
    if nbytes >= 2**62:
        raise MemoryError(f"an array of shape {lengths} is larger than any device's memory")
    return lengths, dtype, nbytes


_remembered = functools.lru_cache(maxsize=256, typed=True)(_layout)


def _lengths(shape: Any) -> tuple[int, ...]:
    return tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))


def is_real(dtype: np.dtype[Any]) -> bool:
    """Whether it is a bool, an integer or a float that devices compute with."""
    return dtype.kind in "biuf" and dtype.itemsize <= 8


def computes_with(device: Device, dtype: np.dtype[Any]) -> bool:
    aspect = {"e": "fp16", "d": "fp64"}.get(dtype.char)
    return is_real(dtype) and (aspect is None or aspect in device.aspects)


def raw_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    """A C-contiguous array's memory. Not every dtype can be shown through the buffer protocol."""
    return array.reshape(-1).view(np.uint8)


def refuse_masked(array: object) -> None:
    if isinstance(array, np.ndarray) and hasattr(array, "mask"):
        raise TypeError("a kernel would ignore a masked array's mask: pass .filled() or .data")
