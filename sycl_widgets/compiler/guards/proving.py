"""Takes out of a pinned build the guards that cannot fail, and whatever else is decided."""

from __future__ import annotations

from collections.abc import Mapping

from sycl_widgets.compiler.guards.bounds import Bounds
from sycl_widgets.compiler.guards.counting import Counted
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.long_indices import lengthen_indices
from sycl_widgets.spirv.codes import Decoration, Op

_WRAP_FLAGS_VERSION = 0x10400
_MAY_WRAP = (Op.I_ADD, Op.I_SUB, Op.I_MUL, Op.SHIFT_LEFT)


def prove(draft: Draft, counters: Mapping[int, Counted]) -> None:
    writer, bounds = draft.writer, Bounds(draft, counters)
    decided = {}
    for step in draft.function.steps():
        low, high = bounds.known.get(step.result, (0, 1))
        if step.type == writer.bool and low == high:
            decided[step.result] = writer.truth(bool(low))
        # Told so, a CPU's driver sees that neighbouring work-items touch neighbouring elements.
        elif (
            step.op in _MAY_WRAP
            and step.result in bounds.unwrapped
            and writer.binary.header[1] >= _WRAP_FLAGS_VERSION
            and writer.decoration(step.result, Decoration.NO_SIGNED_WRAP) is None
        ):
            writer.decorate(step.result, Decoration.NO_SIGNED_WRAP)
    for step in draft.function.steps():
        if step.op != Op.ASSUME_TRUE:  # the driver may need to be told what is known here
            step.rename(decided)
    if draft.target.cpu:
        lengthen_indices(draft, bounds)
    for block in draft.function.blocks.values():
        end = block.end
        if end.op == Op.BRANCH_CONDITIONAL and end.args[0] in map(writer.truth, (True, False)):
            end.op, end.args = Op.BRANCH, [end.args[1 if end.args[0] == writer.truth(True) else 2]]
