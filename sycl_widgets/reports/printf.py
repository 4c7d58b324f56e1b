"""Formats the printf calls that src_native/device/sw/print.hpp has recorded."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator

_VALUE = re.compile(rb"s([^\0]*)\0|([qQdf])(.{8})|\.", re.DOTALL)
# OpenCL C adds vectors, as in %v4hlf.
_CONVERSION = re.compile(
    r"%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(?:v(\d\d?))?(h[hl]?|ll?|[jztL])?([a-zA-Z%])"
)
_WIDEST = 4096

Value = str | int | float


def printed_text(records: bytes) -> str:
    return "".join(_format(str(call[0]), iter(call[1:])) for call in _calls(records))


def _calls(records: bytes) -> Iterator[list[Value]]:
    call: list[Value] = []
    position = 0
    while value := _VALUE.match(records, position):
        position = value.end()
        text, code, bits = value.groups()
        if text is not None:
            call.append(text.decode(errors="replace"))
        elif code:
            call.append(struct.unpack_from(code, bits)[0])
        else:
            yield call
            call = []


def _format(template: str, values: Iterator[Value]) -> str:
    def amount(text: str) -> int:
        return max(-_WIDEST, min(_WIDEST, int(next(values) if text == "*" else text or 0)))

    def convert(conversion: re.Match[str]) -> str:
        flags, width, precision, lanes, length, letter = conversion.groups()
        if letter == "%":
            return "%"
        try:
            layout = f"%{flags}{amount(width) or ''}"
            layout += "" if precision is None else f".{max(amount(precision), 0)}"
            parts = [next(values) for _ in range(int(lanes or 1))]
        except (StopIteration, ValueError, OverflowError):
            return conversion[0]
        return ",".join(_convert(layout, length or "", letter, part) for part in parts)

    return _CONVERSION.sub(convert, template)


def _convert(layout: str, length: str, letter: str, value: Value) -> str:
    """As C does, except that a value of the wrong type is shown as it is and not as garbage."""
    if isinstance(value, int):
        if letter in "uxXo" and value < 0:
            value %= 1 << {"": 32, "hl": 32, "h": 16, "hh": 8}.get(length, 64)
        if letter == "p":
            layout, letter, value = layout, "s", hex(value)
        elif letter == "c":
            letter, value = "s", chr(value % 256)
        elif letter in "diuxXo":
            return (layout + letter) % value
    if isinstance(value, str) or letter not in "eEfFgG":
        return (layout + "s") % (
            float(value).hex() if letter in "aA" and not isinstance(value, str) else value
        )
    return (layout + letter) % value
