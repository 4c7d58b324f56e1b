"""Finds the user's line that leads to a function or variable which the source does not define."""

from __future__ import annotations

from collections.abc import Collection

from sycl_widgets.spirv.binary import Binary
from sycl_widgets.spirv.codes import Decoration, Op
from sycl_widgets.wording import quoted_line


def linked_symbols(module: Binary) -> dict[str, tuple[int, int]]:
    """By name, each one's id and its kind of linkage."""
    return {
        note.text(2): (note.operands[0], note.operands[-1])
        for note in module.declared(Op.DECORATE)
        if note.operands[1] == Decoration.LINKAGE
    }


def quote_first_use(module: Binary, symbols: Collection[str]) -> str:
    """To end a message with. Nothing, if the module has no lines."""
    wanted = {id for name, (id, _) in linked_symbols(module).items() if name in symbols}
    known = 0
    while known < (known := len(wanted)):
        for function, instructions in module.functions.items():
            line = None
            for instruction in instructions[1:]:
                if instruction.op == Op.LINE:
                    line = instruction.operands
                elif not wanted.isdisjoint(instruction.ids):
                    if line:
                        return quote(module, line[0], line[1])
                    wanted.add(function)  # a library's, so look for its callers
    return ""


def quote(module: Binary, string: int, number: int) -> str:
    """A line as `lines.py` writes them."""
    file, _, text = module.definitions[string].text(1).partition("\n")
    return quoted_line(file, number, text)
