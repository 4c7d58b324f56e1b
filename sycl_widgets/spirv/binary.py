"""A SPIR-V module as instructions, read from bytes and written back."""

from __future__ import annotations

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from sycl_widgets.spirv import codes
from sycl_widgets.spirv.codes import Op

_HEADER_WORDS = 5


class Unreadable(Exception):
    """Says, as a predicate, what is wrong with some bytes: "is cut short"."""


class Instruction(NamedTuple):
    op: int
    operands: tuple[int, ...]

    @property
    def result(self) -> int | None:
        position = 0 if self.op in codes.RESULT_FIRST else 1
        has_one = self.op not in codes.NO_RESULT and position < len(self.operands)
        return self.operands[position] if has_one else None

    @property
    def ids(self) -> list[int]:
        """Every id that it mentions, its result included."""
        found = list(self.operands)
        if self.op == Op.EXT_INST and found[3] in codes.ENDING_IN_A_LITERAL:
            del found[-1]
        del found[codes.LITERALS.get(self.op, slice(0))]
        return found

    def text(self, start: int) -> str:
        """The string that begins at that operand."""
        words = self.operands[start:]
        return struct.pack(f"<{len(words)}I", *words).partition(b"\0")[0].decode(errors="replace")


def text_operands(text: str) -> tuple[int, ...]:
    data = text.encode()
    return struct.unpack(f"<{len(data) // 4 + 1}I", data + bytes(4 - len(data) % 4))


class Binary:
    """Never changed once made. `head` is all that comes before the first function."""

    def __init__(self, header: Sequence[int], instructions: Iterable[Instruction]) -> None:
        self.header = tuple(header)
        self.head: list[Instruction] = []
        self.functions: dict[int, list[Instruction]] = {}
        part = self.head
        for instruction in instructions:
            if instruction.op == Op.FUNCTION:
                part = self.functions[instruction.operands[1]] = []
            part.append(instruction)

    def __iter__(self) -> Iterator[Instruction]:
        yield from self.head
        for function in self.functions.values():
            yield from function

    def __bytes__(self) -> bytes:
        words = array("I", self.header)
        for op, operands in self:
            words.extend(((len(operands) + 1) << 16 | op, *operands))
        return words.tobytes()

    @property
    def bound(self) -> int:
        """The lowest id that is free."""
        return self.header[3]

    def rewritten(self, instructions: Iterable[Instruction], bound: int = 0) -> Binary:
        return Binary((*self.header[:3], bound or self.bound, 0), instructions)

    def declared(self, op: Op) -> list[Instruction]:
        return [instruction for instruction in self.head if instruction.op == op]

    @cached_property
    def definitions(self) -> dict[int, Instruction]:
        found: dict[int, Instruction] = {}
        for instruction in self:
            if (result := instruction.result) is not None:
                found.setdefault(result, instruction)
        return found

    @cached_property
    def annotations(self) -> defaultdict[int, list[Instruction]]:
        """The names, decorations and execution modes of each id."""
        found = defaultdict(list)
        for instruction in self.head:
            if instruction.op in codes.ANNOTATIONS:
                found[instruction.operands[0]].append(instruction)
            elif instruction.op == Op.GROUP_DECORATE:
                for target in instruction.operands[1:]:
                    found[target] += found[instruction.operands[0]]
        return found

    def settings(self, target: int, op: Op, kind: int) -> list[tuple[int, ...]]:
        """The values of each decoration, or each execution mode, of one kind that an id has."""
        return [
            note.operands[2:]
            for note in self.annotations[target]
            if note.op == op and note.operands[1] == kind
        ]

    def name_of(self, target: int) -> str:
        return next((note.text(1) for note in self.annotations[target] if note.op == Op.NAME), "")

    def number(self, constant: int) -> int:
        """An integer constant's value; zero for a null or for what is no constant."""
        op, operands = self.definitions[constant]
        words = operands[2:] if op in (Op.CONSTANT, Op.SPEC_CONSTANT) else ()
        return sum(word << 32 * place for place, word in enumerate(words))

    def instruction_sets(self, *words: str) -> set[int]:
        """The imported sets whose name holds one of these words."""
        imports = self.declared(Op.EXT_INST_IMPORT)
        return {i.operands[0] for i in imports if any(word in i.text(1) for word in words)}


def parse(code: bytes) -> Binary:
    magic = struct.pack("<I", codes.MAGIC)
    if not code:
        raise Unreadable("is empty")
    if code[:4] not in (magic, magic[::-1]):
        raise Unreadable(
            "does not start as SPIR-V does. Source code is passed as a str, and SPIR-V assembly "
            "goes through spirv-as first"
        )
    if len(code) % 4 or len(code) <= 4 * _HEADER_WORDS:
        raise Unreadable("is cut short or damaged: copy it again, as a binary file")
    words = array("I", code)
    if code[:4] != magic:
        words.byteswap()
    module = Binary(words[:_HEADER_WORDS], _instructions(words))
    if any(function[-1].op != Op.FUNCTION_END for function in module.functions.values()):
        raise Unreadable("is cut short or damaged: a function in it has no end")
    return module


def _instructions(words: Sequence[int]) -> Iterator[Instruction]:
    position = _HEADER_WORDS
    while position < len(words):
        length, op = divmod(words[position], 1 << 16)
        if not 0 < length <= len(words) - position:
            raise Unreadable(f"is cut short or damaged at byte {4 * position:,}")
        yield Instruction(op, tuple(words[position + 1 : position + length]))
        position += length
