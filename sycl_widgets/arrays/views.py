"""Views of an array: NumPy's basic indexing and reshaping, and where their elements lie."""

from __future__ import annotations

import math
import operator
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import DeviceArray, view_of
from sycl_widgets.arrays.operators import ELSEWHERE

AnyArray = TypeVar("AnyArray", bound=DeviceArray)


def strides_of(array: DeviceArray) -> tuple[int, ...]:
    """In bytes."""
    if array.view_strides is not None:
        return array.view_strides
    strides, stride = [], array.dtype.itemsize
    for length in reversed(array.shape):
        strides.append(stride)
        stride *= length or 1
    return tuple(reversed(strides))


def steps_of(array: DeviceArray) -> tuple[int, ...]:
    """Its strides in elements."""
    return tuple([stride // (array.dtype.itemsize or 1) for stride in strides_of(array)])


def runs_backwards(array: DeviceArray) -> bool:
    """Such a view is lent to nobody, as dpnp and PyTorch cannot take negative strides."""
    return min(array.view_strides or (0,)) < 0


def reach_of(array: DeviceArray) -> range:
    """The bytes of its block from its lowest element to its highest."""
    if array.view_strides is None:
        return range(array.byte_offset, array.byte_offset + array.nbytes)
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.view_strides, strict=True)]
    back, ahead = sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0)
    return range(array.byte_offset + back, array.byte_offset + ahead + array.dtype.itemsize)


def indexed(array: AnyArray, index: object) -> AnyArray:
    parts = index if isinstance(index, tuple) else (index,)
    spare = len(array.shape) - len([p for p in parts if p is not None and p is not ...])
    if len([part for part in parts if part is ...]) > 1:
        raise IndexError("an index can have only one ellipsis (...)")
    if spare < 0:
        raise IndexError(
            f"too many indices: {len(array.shape) - spare}, for an array of shape {array.shape}"
        )
    old_shape, old_strides = array.shape, strides_of(array)
    offset, axis = array.byte_offset, 0
    shape: list[int] = []
    strides: list[int] = []
    for part in parts:
        if part is None:
            shape.append(1)
            strides.append(0)
        elif part is ...:
            shape += old_shape[axis : axis + spare]
            strides += old_strides[axis : axis + spare]
            axis += spare
        elif isinstance(part, slice):
            chosen = range(old_shape[axis])[part]
            offset += chosen.start * old_strides[axis]
            shape.append(len(chosen))
            strides.append(chosen.step * old_strides[axis] if len(chosen) > 1 else 0)
            axis += 1
        else:
            offset += _position(part, axis, old_shape[axis]) * old_strides[axis]
            axis += 1
    shape += old_shape[axis:]
    strides += old_strides[axis:]
    return view_of(array, max(offset, 0), tuple(shape), tuple(strides), array.dtype)


def _position(index: Any, axis: int, length: int) -> int:
    if type(index) is not int:
        is_mask = isinstance(index, bool) or getattr(index, "dtype", None) == np.bool_
        if is_mask or isinstance(index, list | tuple | range) or getattr(index, "ndim", 0):
            raise IndexError(
                "a sw.Array takes integers, slices, ... and None as indices, but no lists, arrays "
                f"or masks. {ELSEWHERE}"
            )
        if isinstance(index, str):
            raise IndexError("a sw.Array has no views of fields: use array.numpy()[name]")
        try:
            index = operator.index(index)
        except TypeError:
            raise IndexError(f"an index is an integer or a slice, not {index!r}") from None
    if not -length <= index < length:
        raise IndexError(f"index {index} is out of bounds for axis {axis} with size {length}")
    return int(index % length)


def reshaped(array: AnyArray, shape: Any) -> AnyArray | None:
    """None if no view has that shape, though a copy could."""
    if array.view_strides is None and shape == (-1,):
        return view_of(array, array.byte_offset, (math.prod(array.shape),), None, array.dtype)
    final = np.broadcast_to(False, array.shape).reshape(*shape).shape
    try:
        strides = footprint(1, array.shape, array.view_strides, array.dtype).reshape(
            final, copy=False
        )
    except ValueError:
        return None
    return view_of(array, array.byte_offset, final, strides.strides, array.dtype)


def footprint(
    address: int, shape: tuple[int, ...], strides: tuple[int, ...] | None, dtype: np.dtype[Any]
) -> NDArray[Any]:
    """A NumPy array at those addresses, never to be read."""
    described = {
        "version": 3,
        "data": (address or 1, True),  # NumPy takes no null address
        "shape": shape,
        "strides": strides,
        "typestr": f"V{dtype.itemsize}",
    }
    return np.asarray(SimpleNamespace(__array_interface__=described))
