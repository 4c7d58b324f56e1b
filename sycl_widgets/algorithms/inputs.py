"""Checks what users give to an algorithm, and makes the arrays for its results."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sycl_widgets._native.memory import Block, view_of, wrap
from sycl_widgets.arrays import Array, asarray
from sycl_widgets.arrays.layout import is_real
from sycl_widgets.arrays.operators import ELSEWHERE
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.operands import Distributed


def require_real(name: str, dtype: np.dtype[Any]) -> None:
    if not is_real(dtype):
        raise TypeError(f"{name} takes bools, integers and floats, not {dtype}. {ELSEWHERE}")


def require_one_axis(name: str, shape: tuple[int, ...]) -> None:
    if len(shape) != 1:
        raise ValueError(
            f"{name} takes one dimension, and this array has shape {shape}. For all its elements, "
            f"pass x.reshape(-1). {ELSEWHERE}"
        )


def refuse_options(name: str, ndim: int, options: dict[str, object]) -> None:
    for option, value in options.items():
        is_only_axis = option == "axis" and ndim == 1 and value in (0, -1)
        if value is not None and not is_only_axis:
            raise TypeError(f"{name} takes no {option}: it works on a whole array. {ELSEWHERE}")


def on_one_device(name: str, value: Any, device: Device | None = None) -> Array:
    """In C order. What is no `sw.Array` is copied to `device`, or else to the active one."""
    if isinstance(value, Distributed):
        raise TypeError(f"{name} works on one device: pass sw.asarray(x), which gathers it.")
    array = asarray(value, device=device)
    require_real(name, array.dtype)
    return array if array.view_strides is None else array.copy()


def row_of_numbers(name: str, value: Any, device: Device | None = None) -> Array:
    array = on_one_device(name, value, device)
    require_one_axis(name, array.shape)
    return array


def new(device: Device, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    return wrap(Array, Block(device, math.prod(shape) * dtype.itemsize), shape, dtype)


def as_unsigned(array: Array) -> Array:
    """The same bits."""
    return view_of(
        array, array.byte_offset, array.shape, array.view_strides, UNSIGNED[array.dtype.itemsize]
    )


def sum_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.kind == "f" else UNSIGNED[8] if dtype.kind == "u" else INT64


UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
INT64 = np.dtype(np.int64)
