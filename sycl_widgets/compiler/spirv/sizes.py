"""Where things lie in memory: the sizes of types, and the offsets that access chains add."""

from __future__ import annotations

from math import gcd
from typing import NamedTuple

from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.writer import Writer
from sycl_widgets.spirv.codes import Decoration, Op

# Those whose first index steps over whole elements, and then all of them.
_STEPPING = (Op.PTR_ACCESS_CHAIN, Op.IN_BOUNDS_PTR_ACCESS_CHAIN)
CHAINS = {*_STEPPING, Op.ACCESS_CHAIN, Op.IN_BOUNDS_ACCESS_CHAIN}
POINTER_CASTS = {
    *(Op.BITCAST, Op.COPY_OBJECT, Op.PTR_CAST_TO_GENERIC, Op.GENERIC_CAST_TO_PTR),
    Op.GENERIC_CAST_TO_PTR_EXPLICIT,
}


class Offset(NamedTuple):
    """A number of bytes: a constant, plus some signed integers of the code's, each scaled."""

    constant: int = 0
    terms: tuple[tuple[int, int], ...] = ()

    def plus(self, other: Offset) -> Offset:
        return Offset(self.constant + other.constant, self.terms + other.terms)

    @property
    def unit(self) -> int:
        """What it is always a multiple of; 0 if it is always zero."""
        return gcd(self.constant, *(scale for _, scale in self.terms))


class Layout(NamedTuple):
    size: int
    alignment: int
    members: tuple[int, ...] = ()  # a struct's offsets


class Sizes:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._declared = writer, writer.declared
        self._layouts: dict[int, Layout] = {}

    def is_pointer(self, value: int) -> bool:
        kind = self._declared.get(self._writer.types.get(value, 0))
        return kind is not None and kind.op == Op.TYPE_POINTER

    def storage(self, pointer: int) -> int:
        return self._declared[self._writer.types[pointer]].operands[1]

    def pointee(self, pointer: int) -> int:
        return self._declared[self._writer.types[pointer]].operands[2]

    def layout(self, kind: int) -> Layout:
        if kind not in self._layouts:
            self._layouts[kind] = self._lay_out(kind)
        return self._layouts[kind]

    def lanes(self, kind: int) -> tuple[int, int]:
        """The type and the number of a vector's parts. Any other type is its own one part."""
        op, operands = self._declared[kind]
        return (operands[1], operands[2]) if op == Op.TYPE_VECTOR else (kind, 1)

    def touched(self, kind: int) -> int:
        """The bytes that a load or store of it touches. A vector of three has room for four."""
        part, count = self.lanes(kind)
        return self.layout(part).size * count

    def item(self, kind: int) -> int:
        """The size of the elements of an array, which may be nested or wrapped in a struct."""
        op, operands = self._declared[kind]
        is_wrapper = op == Op.TYPE_ARRAY or (op == Op.TYPE_STRUCT and len(operands) == 2)
        return self.item(operands[1]) if is_wrapper else self.layout(kind).size

    def _lay_out(self, kind: int) -> Layout:
        op, (_, *details) = self._declared[kind]
        if op == Op.TYPE_ARRAY:
            size, alignment, _ = self.layout(details[0])
            length = self._writer.number(details[1]) or self._writer.binary.number(details[1])
            return Layout(size * length, alignment)
        if op == Op.TYPE_STRUCT:
            is_packed = self._writer.decoration(kind, Decoration.PACKED) is not None
            offsets, end, strictest = [], 0, 1
            for size, alignment, _ in map(self.layout, details):
                alignment = 1 if is_packed else alignment
                offsets.append(end + -end % alignment)
                end, strictest = offsets[-1] + size, max(strictest, alignment)
            return Layout(end + -end % strictest, strictest, tuple(offsets))
        if op == Op.TYPE_VECTOR:
            size = self.layout(details[0]).size << (details[1] - 1).bit_length()
        elif op in (Op.TYPE_INT, Op.TYPE_FLOAT):
            size = 1 << max(details[0] - 1 >> 3, 0).bit_length()
        else:
            size = 1 if op in (Op.TYPE_BOOL, Op.TYPE_VOID) else 8
        return Layout(size, size)

    def offset(self, chain: Step) -> Offset:
        """What an access chain adds to its pointer."""
        base, *indices = chain.args
        kind = self.pointee(base)
        constant, terms = 0, []
        for place, index in enumerate(indices):
            number = self._writer.number(index)
            if place or chain.op not in _STEPPING:
                op, (_, *details) = self._declared[kind]
                if op == Op.TYPE_STRUCT:
                    assert number is not None
                    constant, kind = constant + self.layout(kind).members[number], details[number]
                    continue
                kind = details[0]
            if number is None:
                terms.append((index, self.layout(kind).size))
            else:
                constant += number * self.layout(kind).size
        return Offset(constant, tuple(terms))
