"""Reduces debug information to the user's line behind each instruction, with that line's text.

Each line becomes an OpLine whose string is the file's name, a line break and the text. The name is
empty for the source itself, which a message calls by no name.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sycl_widgets.spirv.binary import Binary, Instruction, text_operands
from sycl_widgets.spirv.codes import Op

_LONGEST_QUOTE = 160
# Instructions of the debug sets.
_SCOPE, _INLINED_AT, _SOURCE, _LINE = 23, 25, 35, 103
_BEFORE_STRINGS = {*range(Op.EXTENSION, Op.TYPE_VOID), Op.EXECUTION_MODE_ID} - {Op.EXT_INST}

_Place = tuple[str, int]


def with_strings(binary: Binary, strings: Sequence[Instruction], bound: int) -> Binary:
    instructions = list(binary)
    place = next(n for n, i in enumerate(instructions) if i.op not in _BEFORE_STRINGS)
    instructions[place:place] = strings
    return binary.rewritten(instructions, bound)


def with_own_lines(binary: Binary, files: Mapping[str, str]) -> Binary:
    """`files` are the user's texts by path, the source first. Without any, all files count."""
    return _Lines(binary, files).rewritten()


class _Lines:
    def __init__(self, binary: Binary, files: Mapping[str, str]) -> None:
        self._binary, self._files = binary, files
        self._sets = binary.instruction_sets("DebugInfo", "SPIRV.debug", "NonSemantic.")
        self._numbers_are_ids = binary.instruction_sets("NonSemantic.")
        self._head = {i.result: i for i in binary.head}
        self._texts: dict[str, list[str]] = {}
        self._paths: dict[int, str] = {}
        self._strings: dict[_Place, Instruction] = {}

    def rewritten(self) -> Binary:
        binary = self._binary
        # A driver goes by the source's language and version, but needs none of its text.
        head = [
            Instruction(i.op, i.operands[:2]) if i.op == Op.SOURCE else i
            for i in binary.head
            if not self._is_debug(i)
        ]
        code = [i for function in binary.functions.values() for i in self._function(function)]
        strings = list(self._strings.values())
        return with_strings(binary.rewritten([*head, *code]), strings, binary.bound + len(strings))

    def _is_debug(self, instruction: Instruction) -> bool:
        op, operands = instruction
        if op in (Op.EXT_INST, Op.EXT_INST_IMPORT):
            return operands[2 if op == Op.EXT_INST else 0] in self._sets
        return op in (Op.LINE, Op.NO_LINE, Op.STRING, Op.SOURCE_CONTINUED)

    def _function(self, instructions: Sequence[Instruction]) -> Iterator[Instruction]:
        own: _Place | None = None  # where the instruction itself stands, if in the user's files
        caller: _Place | None = None  # the user's line that it was inlined into
        written: _Place | None = None
        column = 0
        for instruction in instructions:
            op, operands = instruction
            if op == Op.LINE:
                own, column = self._place(operands[0], operands[1]), operands[2]
            elif op == Op.EXT_INST and operands[2] in self._sets:
                if operands[3] == _LINE:
                    own = self._place(operands[4], self._binary.number(operands[5]))
                    column = self._binary.number(operands[7])
                elif operands[3] == _SCOPE:
                    own, caller = None, self._caller(operands[5]) if operands[5:] else None
            elif op != Op.NO_LINE:
                # What the optimiser has merged has no line, and is near the one before.
                place = own or caller or written
                is_call = op == Op.FUNCTION_CALL
                is_new = place != written and op not in (Op.FUNCTION_PARAMETER, Op.LABEL)
                if place and (is_new or is_call):
                    written, exact = place, column if own and is_call else 0
                    yield Instruction(Op.LINE, (self._string(place), place[1], exact))
                yield instruction

    def _caller(self, inlined_at: int) -> _Place | None:
        _, _, chosen, kind, line, *rest = self._head[inlined_at].operands
        if kind != _INLINED_AT or chosen not in self._numbers_are_ids:
            return None
        scope, *further = (each for each in rest if self._head[each].op == Op.EXT_INST)
        place = self._place(scope, self._binary.number(line))
        return place or (self._caller(further[0]) if further else None)

    def _place(self, where: int, line: int) -> _Place | None:
        path = self._path(where)
        return (path, line) if line and (path in self._files or not self._files) else None

    def _path(self, where: int) -> str:
        """Of a string, a source, or a scope in one."""
        if where not in self._paths:
            definition = self._head[where]
            if definition.op == Op.STRING:
                path = os.path.normpath(definition.text(1))
            elif definition.operands[3] == _SOURCE:
                path = self._path(definition.operands[4])
            else:
                path = next(map(self._path, filter(self._is_source, definition.operands[4:])), "")
            self._paths[where] = path
        return self._paths[where]

    def _is_source(self, operand: int) -> bool:
        definition = self._head.get(operand)
        return bool(
            definition and definition.op == Op.EXT_INST and definition.operands[3] == _SOURCE
        )

    def _string(self, place: _Place) -> int:
        if place not in self._strings:
            path, line = place
            if path not in self._texts:
                self._texts[path] = self._files.get(path, "").split("\n")
            text = "".join(self._texts[path][line - 1 : line])[:_LONGEST_QUOTE]
            name = "" if path == next(iter(self._files), None) else Path(path).name
            result = self._binary.bound + len(self._strings)
            self._strings[place] = Instruction(
                Op.STRING, (result, *text_operands(f"{name}\n{text}"))
            )
        return self._strings[place].operands[0]
