"""Works out in 64 bits the `int` indices that are known never to wrap around.

A CPU's driver loads a whole vector at once only if it sees the work-item's id in the address, and
it loses sight of an id that has been cut to 32 bits and widened again.
"""

from __future__ import annotations

from sycl_widgets.compiler.guards.claiming import Knowledge
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.relations import CONVERSIONS
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import Op

_LOW_HALF = 2**32 - 1
_EXACT = (Op.I_ADD, Op.I_SUB, Op.I_MUL, Op.SHIFT_LEFT)


def lengthen_indices(draft: Draft, known: Knowledge) -> None:
    writer = draft.writer
    steps = {step.result: step for step in draft.function.steps()}
    longs: dict[int, int] = {}  # the 64-bit twin of each int that has one
    twinned: list[Step] = []
    for step in steps.values():
        if step.type != writer.int:
            continue
        if step.op in CONVERSIONS and writer.types[step.args[0]] == writer.long:
            if known.never_wraps(step.result):
                longs[step.result] = step.args[0]
        elif longs.keys() & step.args and (
            step.op == Op.PHI or (step.op in _EXACT and known.never_wraps(step.result))
        ):
            longs[step.result] = writer.new_id(writer.long)
            twinned.append(step)

    def long(cursor: Cursor, value: int) -> int:
        return longs.get(value) or cursor.as_long(value)

    arriving: dict[Step, list[int]] = {}
    for phi in (step for step in twinned if step.op == Op.PHI):
        for value, label in phi.incoming():
            cursor = Cursor(writer, draft.function, draft.function.blocks[label])
            end = cursor.block.steps.pop()
            arriving.setdefault(phi, []).extend((long(cursor, value), label))
            cursor.put(end)

    def twin(cursor: Cursor, step: Step) -> None:
        operands = arriving.get(step) or [long(cursor, operand) for operand in step.args]
        cursor.put(step)
        cursor.value(step.op, writer.long, *operands, result=longs[step.result])

    def uncut(step: Step) -> int | None:
        """The value that a step cuts and widens again with no change, if it does just that."""
        if step.op in CONVERSIONS and step.args[0] in longs:
            is_same = step.op == Op.S_CONVERT or known.lies_within(step.args[0], 0, _LOW_HALF)
            return longs[step.args[0]] if is_same else None
        if step.op == Op.BITWISE_AND and writer.number(step.args[1]) == _LOW_HALF:
            return step.args[0] if known.lies_within(step.args[0], 0, _LOW_HALF) else None
        if step.op == Op.SHIFT_RIGHT_ARITHMETIC and (raised := steps.get(step.args[0])):
            is_undone = raised.op == Op.SHIFT_LEFT and raised.args[1] == step.args[1]
            return raised.args[0] if is_undone and known.never_wraps(raised.result) else None
        return None

    same: dict[int, int] = {}
    for step in steps.values():
        if step.type == writer.long and (whole := uncut(step)):
            same[step.result] = same.get(whole, whole)
    draft.rewrite(dict.fromkeys(twinned, twin))
    draft.function.rename(same)
