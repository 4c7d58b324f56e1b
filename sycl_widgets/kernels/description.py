"""Describes a launch: the one place that tells what each argument is, and whether it fits.

Plain, sharded and checking launches all start from this, and src_native/shortcut.pyx caches it.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import Local, Span
from sycl_widgets.arrays import Array
from sycl_widgets.arrays.layout import refuse_masked
from sycl_widgets.backends.bridge import Foreign
from sycl_widgets.interop.borrowing import borrow, host_view
from sycl_widgets.kernels.binding import Binder, in_words
from sycl_widgets.kernels.operands import (
    DeviceOperand,
    Distributed,
    DistributedOperand,
    ForeignOperand,
    HostOperand,
    Operand,
)

_NULL = Span(None, 0, 0, ())


class Description:
    """A launch's arguments. Making one refuses what fits on no device, and moves nothing."""

    __slots__ = ("dtypes", "operands", "settled")

    def __init__(self, binders: Sequence[Binder], arguments: Sequence[Any]) -> None:
        # Each of these is keyed by position.
        self.operands: dict[int, Operand[Any]] = {}
        self.settled: dict[int, bytes | Span] = {}  # values, local memory and null pointers
        self.dtypes: dict[int, np.dtype[Any]] = {}  # those that fit with no change of shape
        for position, (binder, value) in enumerate(zip(binders, arguments, strict=True)):
            parameter = binder.parameter
            if parameter.read_as:
                scalar = value.copy() if _may_change(value, binders, arguments) else value
                self.operands[position] = _device_operand(binder, scalar, ())
                self.dtypes[position] = value.dtype
            elif parameter.kind == "value":
                self.settled[position] = binder.pack(value)
            elif parameter.reducer:
                self.operands[position] = operand = _reducer(binder, value)
                if operand.dtype.isnative:
                    self.dtypes[position] = operand.dtype
            elif parameter.local or type(value) is Local:
                self.settled[position] = span = _local(binder, value)
                if span.shape == value.shape:
                    self.dtypes[position] = value.dtype
            elif value is None and parameter.kind == "pointer":
                self.settled[position] = _NULL
            else:
                self.operands[position] = operand = _operand(binder, value)
                if operand.extents == operand.shape and operand.dtype.isnative:
                    self.dtypes[position] = operand.dtype


def for_plan(
    settled: Mapping[int, bytes | Span], spans: Mapping[int, Span]
) -> tuple[bytes | Span, ...]:
    """What `Plan.launch` takes, once each operand has its place on the device."""
    both = {**settled, **spans}
    return tuple([both[position] for position in range(len(both))])


def _local(binder: Binder, value: object) -> Span:
    if not binder.parameter.local:
        raise TypeError(f"{binder.label} is in global memory, so it takes an array, not sw.local.")
    if not isinstance(value, Local):
        raise TypeError(
            f"{binder.label} is in local memory, so it takes sw.local(shape, dtype), "
            f"not {in_words(value)}."
        )
    return Span(None, 0, value.nbytes, binder.shape_of(value.dtype, value.shape))


def _may_change(scalar: Array, binders: Sequence[Binder], arguments: Sequence[Any]) -> bool:
    """Whether the kernel could write to it while other work-items have yet to read it."""
    return scalar.block.exported or any(
        isinstance(other, Array) and other.whole is scalar.whole
        for binder, other in zip(binders, arguments, strict=True)
        if binder.writes and not binder.parameter.reducer
    )


def _reducer(binder: Binder, value: Any) -> Operand[Any]:
    is_array = hasattr(value, "shape") and not isinstance(value, Local | Distributed | np.generic)
    if not is_array or math.prod(value.shape) != 1:
        raise TypeError(
            f"{binder.label} is a reducer, so it takes an array of one element for its result, "
            f"not {in_words(value)}. Make one with sw.empty((), np.{binder.dtype})."
        )
    return _operand(binder, value)


def _device_operand(binder: Binder, array: Array, extents: tuple[int, ...]) -> DeviceOperand:
    return DeviceOperand(
        binder, array, array.dtype, array.shape, extents, array.view_strides, array.byte_offset
    )


def _operand(binder: Binder, value: Any) -> Operand[Any]:
    if not isinstance(value, np.ndarray):
        if isinstance(value, Array):
            return _device_operand(binder, value, binder.shape_of(value.dtype, value.shape))
        if isinstance(value, Distributed):
            extents = binder.shape_of(value.dtype, value.shape)
            return DistributedOperand(binder, value, value.dtype, value.shape, extents)
        if foreign := borrow(value):
            return _foreign(binder, foreign)
    array = _host_array(binder, value)
    extents = binder.shape_of(array.dtype, array.shape)
    strides = None if array.flags.c_contiguous else array.strides
    if binder.writes and (not array.flags.writeable or (strides and _repeats(array))):
        flaw = "repeats its elements" if array.flags.writeable else "is read-only"
        raise TypeError(
            f"{binder.label} may be written to, and this array {flaw}. Pass a .copy(), or make "
            "the parameter const if the kernel only reads it."
        )
    return HostOperand(
        binder, array, array.dtype, array.shape, extents, strides, start=array.ctypes.data
    )


def _foreign(binder: Binder, foreign: Foreign) -> ForeignOperand:
    if not foreign.is_untyped:
        extents = binder.shape_of(foreign.dtype, foreign.shape)
        strides = None if foreign.is_contiguous else foreign.strides
        return ForeignOperand(binder, foreign, foreign.dtype, foreign.shape, extents, strides)
    dtype = foreign.dtype if binder.dtype is None else binder.dtype
    count, rest = divmod(foreign.shape[0], dtype.itemsize)
    if binder.parameter.rank > 1:
        raise TypeError(
            f"{binder.label} is a {binder.parameter.rank}-dimensional view, and plain memory has "
            "no shape. Give it one with dpnp.ndarray(shape, dtype, buffer=memory)."
        )
    if rest:
        raise TypeError(
            f"{binder.label} has {dtype.itemsize} bytes to an element, and this memory's "
            f"{foreign.shape[0]:,} bytes are not a whole number of them."
        )
    return ForeignOperand(binder, foreign, dtype, (count,), (count,))


def _host_array(binder: Binder, value: Any) -> NDArray[Any]:
    """`value` as a NumPy array over the same memory, or as a copy if it is only read."""
    refuse_masked(value)
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    try:
        if (view := host_view(value)) is not None:
            return view
    except TypeError as error:
        raise TypeError(f"{binder.label}: {error}") from None
    if not isinstance(value, list | tuple | str | np.generic | int | float | complex | None):
        try:
            array = np.asarray(value, copy=False if binder.writes else None)
        except (TypeError, ValueError):
            pass
        else:
            if not array.dtype.hasobject:
                return array
    if getattr(value, "shape", None):
        kind = f"{type(value).__module__}.{type(value).__name__}"
        raise TypeError(
            f"{binder.label} cannot reach the memory of a {kind}. Copy it to a NumPy array."
        )
    wanted = "" if binder.dtype is None or binder.dtype.names else f", dtype=np.{binder.dtype.base}"
    raise TypeError(
        f"{binder.label} takes an array, not {in_words(value)}. "
        f"Make one with np.array(...{wanted})."
    )


def _repeats(array: NDArray[Any]) -> bool:
    reach = array.itemsize
    for stride, length in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if length > 1 and stride < reach:
            return array.size > 0
        reach += stride * max(length - 1, 0)
    return False
