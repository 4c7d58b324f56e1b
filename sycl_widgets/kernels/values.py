"""Python's numbers as the bytes of a kernel's."""

from __future__ import annotations

import math
import numbers
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from sycl_widgets.compiler.signature import Element, size_of
from sycl_widgets.kernels.elements import BFLOAT16

# From an element's code to that of `struct`.
_FORMATS = {
    **{"b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I"},
    **{"i8": "q", "u8": "Q", "f2": "e", "f4": "f", "f8": "d", "c8": "2f", "c16": "2d"},
}
# Python's own types come first, as they are much quicker to test for.
_INTEGRAL: Any = (int, numbers.Integral)
_REAL: Any = (float, int, numbers.Real)
_COMPLEX: Any = (complex, numbers.Complex)


def places_in(element: Element, start: int = 0) -> Iterator[tuple[int, str]]:
    """The offset and code of each number that a tuple gives. Of a union, its first member's."""
    if isinstance(element, str):
        yield start, element
    elif element.get(BFLOAT16):
        yield start, BFLOAT16
    elif "row" in element:
        for offset in range(0, element["size"], size_of(element["row"]) or 1):
            yield from places_in(element["row"], start + offset)
    elif not element["members"]:
        yield start, f"V{element['size']}"
    else:
        taken: list[tuple[int, int]] = []
        for _, offset, member in element["members"]:
            stop = offset + size_of(member)
            if not any(first < stop and offset < last for first, last in taken):
                taken.append((offset, stop))
                yield from places_in(member, start + offset)


def is_number(code: str) -> bool:
    return code in _FORMATS or code == BFLOAT16


def flattened(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, tuple | list):
        return [value]
    return [number for part in value for number in flattened(part)]


def spread(given: list[Any], places: list[tuple[int, str]]) -> list[Any]:
    """With two real numbers for each complex one that meets a real place, as in a float2."""
    parts: list[Any] = []
    for number in given:
        is_complex = isinstance(number, complex | np.complexfloating)
        if is_complex and len(parts) < len(places) and places[len(parts)][1][0] != "c":
            parts += [number.real, number.imag]
        else:
            parts.append(number)
    return parts


def to_bytes(value: Any, code: str, signless: bool) -> bytes:
    """Raises a bare `TypeError` for the wrong kind of number, and `OverflowError`."""
    if isinstance(value, np.generic) and value.dtype.kind in "bV":  # ml_dtypes' floats are "V"
        value = value.item()
    kind = "f" if code == BFLOAT16 else code[0]
    if not isinstance(value, _REAL if kind == "f" else _COMPLEX if kind == "c" else _INTEGRAL):
        raise TypeError
    if code == BFLOAT16:
        return struct.pack("<f", _rounded_to_bfloat16(float(value)))[2:]
    parts = [value.real, value.imag] if kind == "c" else [value if kind == "f" else int(value)]
    if kind == "b" and value not in (0, 1):
        raise OverflowError
    if signless and kind == "i" and value > 0:
        code = f"u{code[1:]}"
    try:
        return struct.pack(f"<{_FORMATS[code]}", *parts)
    except struct.error:
        raise OverflowError from None


def _rounded_to_bfloat16(value: float) -> float:
    """To the nearest, and on a tie to the even one. Going by way of a float would round twice."""
    if not math.isfinite(value):
        return value
    step = 2.0 ** max(math.frexp(value)[1] - 8, -133)
    return math.copysign(round(value / step) * step, value)
