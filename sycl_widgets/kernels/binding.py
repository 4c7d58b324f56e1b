"""Checks one argument against one parameter, and says what to do if it does not fit."""

from __future__ import annotations

import math
import numbers
import struct
from typing import Any

import numpy as np

from sycl_widgets.compiler.signature import Signature
from sycl_widgets.kernels import elements

# Python's own types come first, as they are much quicker to test for.
_TAKEN: dict[str, Any] = {
    "i": (int, numbers.Integral),
    "f": (float, int, numbers.Real),
    "c": (complex, numbers.Complex),
}
# From NumPy's codes to those of `struct`.
_CODES = {code: f"={code}" for code in "?bBhHiIqQefd"} | {
    "l": "=q",
    "L": "=Q",
    "F": "=2f",
    "D": "=2d",
}


class Binder:
    def __init__(self, signature: Signature, position: int) -> None:
        self.position = position
        self.parameter = parameter = signature.parameters[position]
        self.name = f"'{parameter.name}'" if parameter.name else f"argument {position + 1}"
        self.label = f"{signature.name}: {self.name}"
        self.dtype = None if parameter.element is None else elements.dtype_of(parameter.element)
        self.alignment = elements.alignment_of(parameter.element)
        self.writes = not parameter.const

    def pack(self, value: Any) -> bytes:
        """The bytes of a parameter that is passed by value."""
        dtype = self.dtype
        assert dtype is not None
        if dtype.kind == "V":
            return self._pack_compound(value, dtype)
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        return self._number(value, dtype)

    def _number(self, value: Any, dtype: np.dtype[Any]) -> bytes:
        value = bool(value) if isinstance(value, np.bool_) else value
        if not isinstance(value, _TAKEN.get(dtype.kind, _TAKEN["i"])):
            cure = "; round it with int()" if isinstance(value, numbers.Real) else ""
            raise TypeError(f"{self.label} takes one {dtype}, not {in_words(value)}{cure}.")
        try:
            if dtype.kind == "b" and value not in (0, 1):
                raise OverflowError
            if self.parameter.signless and dtype.kind == "i" and value > 0:
                dtype = np.dtype(f"u{dtype.itemsize}")
            if dtype.kind == "c":
                return struct.pack(_CODES[dtype.char], value.real, value.imag)
            return struct.pack(_CODES[dtype.char], value if dtype.kind == "f" else int(value))
        except (OverflowError, struct.error):
            shown = value if abs(value) < 10**400 else "this number"
            raise OverflowError(
                f"{self.label} is {_with_range(dtype)}, which cannot hold {shown}."
            ) from None

    def _pack_compound(self, value: Any, dtype: np.dtype[Any]) -> bytes:
        if isinstance(value, np.void | np.ndarray) and value.dtype.kind == "V" and value.size == 1:
            if not self._takes(value.dtype, dtype):
                raise TypeError(self._wrong_dtype(value.dtype))
            return np.asarray(value, value.dtype.newbyteorder("=")).tobytes()
        runs = elements.runs(dtype)
        places = [
            (r.offset + i * r.scalar.itemsize, r.scalar) for r in runs for i in range(r.length)
        ]
        given = _flattened(value)
        # A vec of three has room for four.
        is_short_vec = dtype.shape == (4,) and len(given) == 3 and self.alignment == dtype.itemsize
        if (len(given) != len(places) and not is_short_vec) or runs[0].scalar.kind == "V":
            raise TypeError(
                f"{self.label} takes {len(places)} numbers, as a tuple or as one element of dtype "
                f"{dtype}; not {in_words(value)}."
            )
        packed = bytearray(dtype.itemsize)
        for number, (offset, scalar) in zip(given, places, strict=False):
            packed[offset : offset + scalar.itemsize] = self._number(number, scalar)
        return bytes(packed)

    def shape_of(self, dtype: np.dtype[Any], shape: tuple[int, ...]) -> tuple[int, ...]:
        """The shape of such an array in the parameter's elements. Raises if it does not fit."""
        if dtype.hasobject:
            raise TypeError(self._wrong_dtype(dtype))
        if self.dtype is not None and not self._takes(dtype, self.dtype):
            scalar, axes = elements.as_plain_numbers(self.dtype) or (None, ())
            if scalar is None or not self._takes(dtype, scalar):
                raise TypeError(self._wrong_dtype(dtype))
            if shape[-len(axes) :] != axes:
                raise TypeError(
                    f"{self.label} has {math.prod(axes)} numbers to an element, so its array's "
                    f"shape must end in {axes}, which {shape} does not."
                )
            shape = shape[: -len(axes)]
        rank = self.parameter.rank
        if rank and len(shape) != rank:
            cure = ".reshape(-1)" if rank == 1 else ".reshape(...)"
            raise TypeError(
                f"{self.label} is a {rank}-dimensional view, and this array has shape {shape}. "
                f"Pass {self.parameter.name or 'array'}{cure}, or declare it as "
                f"sw::view<T, {max(len(shape), 1)}>."
            )
        return shape

    def _takes(self, given: np.dtype[Any], wanted: np.dtype[Any]) -> bool:
        if self.parameter.signless:
            given = elements.signed(given)
        if wanted.kind == "V":
            return given.kind == "V" and elements.same_layout(given, wanted)
        return given.newbyteorder("=") == wanted

    def _wrong_dtype(self, given: np.dtype[Any]) -> str:
        wanted = self.dtype
        if wanted is None:
            return f"{self.label} cannot take an array of dtype {given}."
        if wanted.names:
            return (
                f"{self.label} is a struct whose layout differs from the dtype {given}. "
                f"This dtype matches it: np.dtype({wanted})"
            )
        in_cpp = elements.CPP_NAMES.get(given.name)
        return (
            f"{self.label} takes {wanted.base}, and this array is {given}. Make it with "
            f"dtype=np.{wanted.base}" + (f", or have the kernel take {in_cpp}." if in_cpp else ".")
        )


def binders_of(signature: Signature) -> tuple[Binder, ...]:
    return tuple(Binder(signature, n) for n in range(len(signature.parameters)))


def in_words(value: object) -> str:
    shape = getattr(value, "shape", None)
    if shape:
        return f"an array of shape {tuple(shape)}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    return "None" if value is None else f"a {type(value).__name__}"


def _flattened(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, tuple | list):
        return [value]
    return [number for part in value for number in _flattened(part)]


def _with_range(dtype: np.dtype[Any]) -> str:
    if dtype.kind in "iu":
        return f"{dtype} ({np.iinfo(dtype).min} to {np.iinfo(dtype).max})"
    return str(dtype)
