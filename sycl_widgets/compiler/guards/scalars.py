"""Has a kernel fetch the values that a launch gives it as 0-d arrays."""

from __future__ import annotations

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.spirv.codes import Op


def read_scalars(draft: Draft) -> None:
    """Each takes the place of its address in the pack, before anything else reads that."""
    once, writer = draft.once, draft.writer
    for parameter, start in zip(draft.signature.parameters, draft.packing.starts, strict=True):
        if given := parameter.read_as:
            word = draft.word_pointer(once, start)
            value = once.load(once.at(once.load(word), writer.number_type(given)))
            value = converted(once, value, given, parameter.element)
            once.store(once.cast(word, writer.types[value]), value)


def converted(cursor: Cursor, value: int, given: str, wanted: str) -> int:
    """From one NumPy code to another, but not from a float to an integer."""
    kind = cursor.writer.number_type(wanted)
    if kind == cursor.writer.types[value]:
        return value
    if given[0] == "f":
        op = Op.F_CONVERT
    elif wanted[0] == "f":
        op = Op.CONVERT_S_TO_F if given[0] == "i" else Op.CONVERT_U_TO_F
    else:
        op = Op.S_CONVERT if given[0] == "i" else Op.U_CONVERT
    return cursor.value(op, kind, value)
