"""Works out what follows from pinned values alone, so that the guards see it as constants."""

from __future__ import annotations

from sycl_widgets.compiler.guards import intervals
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.spirv.codes import Decoration, Op


def fold_constants(draft: Draft) -> None:
    writer = draft.writer
    sizes = {writer.int: 32, writer.long: 64}
    folded: dict[int, int] = {}
    for step in draft.function.steps():
        step.rename(folded)
        is_conversion = step.op in intervals.CONVERSIONS
        if step.type not in sizes or not (is_conversion or step.op in intervals.BINARY):
            continue
        operands = [(n, n) for value in step.args if (n := writer.number(value)) is not None]
        bits = sizes.get(writer.types[step.args[0]])
        if len(operands) < len(step.args) or not bits:
            continue
        if not is_conversion:
            exact = intervals.exact_result(step.op, operands[0], operands[1], bits)
        elif writer.decoration(step.result, Decoration.SATURATED) is not None:
            continue
        else:
            exact = (
                intervals.unsigned(operands[0], bits) if step.op == Op.U_CONVERT else operands[0]
            )
        if exact:
            folded[step.result] = writer.constant(step.type, exact[0])
    draft.function.rename(folded)
