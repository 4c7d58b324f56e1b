"""Arrays that a kernel fills. Each is made on the active device, unless given another."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from sycl_widgets._native.launch import run_on
from sycl_widgets.algorithms import inputs, library
from sycl_widgets.algorithms.copying import assign
from sycl_widgets.arrays import Array, empty
from sycl_widgets.arrays.layout import ShapeLike
from sycl_widgets.hardware import Device


def full(
    shape: ShapeLike,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
) -> Array:
    """An array of that value, whose dtype is also the default."""
    if dtype is None:
        dtype = (fill_value if isinstance(fill_value, Array) else np.asarray(fill_value)).dtype
    array = empty(shape, dtype, device=device)
    assign(array, fill_value)
    return array


def ones(
    shape: ShapeLike, dtype: DTypeLike = float, *, device: Device | str | None = None
) -> Array:
    """An array of ones. As in NumPy, `float` is float64."""
    return full(shape, 1, np.dtype(dtype), device=device)


def arange(
    start: Any,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
) -> Array:
    """The numbers from `start`, or from 0, up to but not including `stop`."""
    given = [np.asarray(n) for n in ((0, start, step) if stop is None else (start, stop, step))]
    if any(number.ndim or number.dtype.kind not in "biuf" for number in given):
        raise TypeError(f"sw.arange takes real numbers, not {start!r}, {stop!r} and {step!r}")
    first, end, stride = (number.item() for number in given)
    if not stride:
        raise ZeroDivisionError("the step of sw.arange cannot be 0")
    steps = (end - first) / stride
    if not math.isfinite(steps):
        raise ValueError(f"sw.arange cannot count from {first} to {end} in steps of {stride}")
    dtype = np.result_type(np.int64, *given) if dtype is None else dtype
    array = empty(max(0, math.ceil(steps)), dtype, device=device)
    inputs.require_real("sw.arange", array.dtype)
    if array.dtype.kind == "b" and array.size > 2:
        raise TypeError("sw.arange can give at most two bools")
    if array.size:
        two = np.array([first, first + stride if array.size > 1 else first], array.dtype).tolist()
        kernel = library.kernels("arange", array.device, ELEMENT=array.dtype)["arange"]
        run_on(array.device, kernel, array.size, *two, array)
    return array
