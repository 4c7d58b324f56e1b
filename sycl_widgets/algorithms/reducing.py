"""`sum`, `min`, `max` and `dot`, on one device or on several."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from sycl_widgets._native.launch import run_on
from sycl_widgets.algorithms import inputs, library
from sycl_widgets.arrays import Array, asarray
from sycl_widgets.hardware import Device
from sycl_widgets.kernels import Kernel
from sycl_widgets.kernels.operands import Distributed

_ROWS = 16
_OPERATIONS: dict[str, tuple[str, np.ufunc]] = {
    "sum": ("plus", np.add),
    "dot": ("plus", np.add),
    "min": ("minimum", np.minimum),
    "max": ("maximum", np.maximum),
}


def reduce(
    array: Array | Distributed, name: str, axis: tuple[object, ...], options: dict[str, object]
) -> Array:
    """The methods of that name."""
    if axis or options:
        options = dict(zip(("axis", "dtype", "out"), axis, strict=False)) | options
        inputs.refuse_options(name, len(array.shape), options)
    if name != "sum" and 0 in array.shape:
        raise ValueError(f"an empty array has no {name}")
    if isinstance(array, Distributed):
        results = [_reduce(name, part, part) for part in array.parts().values()]
        return combined(_OPERATIONS[name][1], results)
    array = array if array.view_strides is None else array.copy()
    return _reduce(name, array, array)


def dot(x: Any, y: Any) -> Array:
    """The sum of the products of two rows of numbers, as a 0-d array on the device of the first."""
    if type(x) is type(y) is Array and x.view_strides is y.view_strides is None:
        is_alike = (x.shape, x.dtype, x.device) == (y.shape, y.dtype, y.device)
        if is_alike and len(x.shape) == 1:  # a solver's usual call, spared the conversions
            return _reduce("dot", x, y)
    if isinstance(x, Distributed) or isinstance(y, Distributed):
        return _sharded_dot(*((x, y) if isinstance(x, Distributed) else (y, x)))
    if not isinstance(x, Array) and isinstance(y, Array):
        x, y = y, x
    x = inputs.row_of_numbers("sw.dot", x)
    y = inputs.row_of_numbers("sw.dot", y, x.device)
    _require_same_length(x.shape, y.shape)
    if x.dtype != y.dtype:
        dtype = np.result_type(x.dtype, y.dtype)
        x, y = (asarray(each, dtype, device=x.device) for each in (x, y))
    return _reduce("dot", x, y)


def _sharded_dot(x: Distributed, y: Any) -> Array:
    ours = x.parts()
    theirs = y.parts() if isinstance(y, Distributed) else {}
    if ours.keys() != theirs.keys():
        y = asarray(y)
        theirs = {rows: y[rows.start : rows.stop] for rows in ours} if y.shape else {}
    inputs.require_one_axis("sw.dot", x.shape)
    _require_same_length(x.shape, y.shape)
    return combined(np.add, [dot(part, theirs[rows]) for rows, part in ours.items()])


def _require_same_length(one: tuple[int, ...], other: tuple[int, ...]) -> None:
    if one != other:
        raise ValueError(f"sw.dot takes two arrays of one length, not of shapes {one} and {other}")


def _reduce(name: str, x: Array, y: Array) -> Array:
    device, size = x.device, x.size
    kernel, dtype, columns = _kernel(name, x.dtype, device)
    result = inputs.new(device, (), dtype)
    run_on(device, kernel, (-(-size // (_ROWS * columns)), columns), x, y, size, result)
    return result


@functools.cache
def _kernel(name: str, dtype: np.dtype[Any], device: Device) -> tuple[Kernel, np.dtype[Any], int]:
    """With the dtype of its result, and the columns of its tiles: on a CPU, one vector."""
    inputs.require_real(name, dtype)
    result = inputs.sum_dtype(dtype) if name == "sum" else dtype
    columns = 16 if device.queue.is_cpu else 64
    built = library.kernels(
        "reduce",
        device,
        ELEMENT=dtype,
        RESULT=result,
        OPERATION=_OPERATIONS[name][0],
        PRODUCTS=int(name == "dot"),
        ROWS=_ROWS,
        COLUMNS=columns,
    )
    return built["reduce"], result, columns


def combined(operation: np.ufunc, parts: Sequence[Array]) -> Array:
    """Devices share no memory, so one number from each meets the others on the host."""
    if len(parts) == 1:
        return parts[0]
    numbers = np.array([part.numpy() for part in parts])
    with np.errstate(all="ignore"):
        result = operation.reduce(numbers, dtype=numbers.dtype)
    return asarray(result, device=parts[0].device)
