"""The types of NVVM IR. A pointer is always to bytes, and is cast where it is used."""

from __future__ import annotations

import functools
import struct
from collections.abc import Sequence
from typing import Literal, NamedTuple

GENERIC, GLOBAL, SHARED = 0, 1, 3


class Type(NamedTuple):
    kind: Literal["void", "int", "float", "pointer", "vector", "array", "struct"]
    text: str
    size: int
    alignment: int
    bits: int = 0  # of a number
    members: tuple[Type, ...] = ()  # a vector or an array has one, `length` times
    length: int = 0
    space: int = GENERIC
    pointee: int = 0  # the id of its SPIR-V type, which may be defined in terms of this one

    def __str__(self) -> str:
        return self.text

    @property
    def scalar(self) -> Type:
        return self.members[0] if self.kind == "vector" else self

    def member(self, position: int) -> Type:
        return self.members[position if self.kind == "struct" else 0]

    def address(self, space: int) -> str:
        return f"{self} addrspace({space})*"

    def literal(self, number: float) -> str:
        if self.kind != "float":
            return str(int(number) % (1 << self.bits))
        packed = struct.pack({16: "<e", 32: "<f", 64: "<d"}[self.bits], number)
        return self.from_bits(int.from_bytes(packed, "little"))

    def from_bits(self, bits: int) -> str:
        bits %= 1 << self.bits
        return f"bitcast (i{self.bits} {bits} to {self})" if self.kind == "float" else str(bits)


@functools.cache
def integer(bits: int) -> Type:
    size = _power_of_two(-(-bits // 8))
    return Type("int", f"i{bits}", size, size, bits)


def real(bits: int) -> Type:
    return Type("float", {16: "half", 32: "float", 64: "double"}[bits], bits // 8, bits // 8, bits)


def pointer(space: int, pointee: int = 0) -> Type:
    return Type("pointer", I8.address(space), 8, 8, 64, space=space, pointee=pointee)


def vector(item: Type, length: int) -> Type:
    size = item.size * _power_of_two(length)
    return Type("vector", f"<{length} x {item}>", size, size, members=(item,), length=length)


def array(item: Type, length: int) -> Type:
    text = f"[{length} x {item}]"
    return Type("array", text, item.size * length, item.alignment, members=(item,), length=length)


def record(members: Sequence[Type], *, packed: bool) -> Type:
    end, strictest = 0, 1
    for member in members:
        alignment = 1 if packed else member.alignment
        end += -end % alignment + member.size
        strictest = max(strictest, alignment)
    text = ("<{%s}>" if packed else "{%s}") % ", ".join(map(str, members))
    return Type("struct", text, end + -end % strictest, strictest, members=tuple(members))


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()


VOID = Type("void", "void", 0, 1)
BOOL, I8, I16, I32, I64 = map(integer, (1, 8, 16, 32, 64))
HALF, FLOAT, DOUBLE = map(real, (16, 32, 64))
