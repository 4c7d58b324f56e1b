"""Takes out the guards that cannot fail, and whatever else is decided."""

from __future__ import annotations

from sycl_widgets.compiler.guards.claiming import Knowledge
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.interior import drop_clamps
from sycl_widgets.compiler.guards.long_indices import lengthen_indices
from sycl_widgets.compiler.guards.loops import Loops
from sycl_widgets.compiler.guards.sketching import Sketcher
from sycl_widgets.compiler.sketch import Claims
from sycl_widgets.spirv.codes import Decoration, Op

_WRAP_FLAGS_VERSION = 0x10400
_MAY_WRAP = (Op.I_ADD, Op.I_SUB, Op.I_MUL, Op.SHIFT_LEFT)


def prove(draft: Draft, faults: Faults, loops: Loops) -> Claims | None:
    """Returns what is left for each launch to prove."""
    writer = draft.writer
    guards = () if draft.pins.doubts is None else faults.conditions
    known = Knowledge(Sketcher(draft, loops.counters), guards, draft.pins.doubts or ())
    decided = {}
    for step in draft.function.steps():
        if step.type == writer.bool:
            if (truth := known.truth(step.result)) is not None:
                decided[step.result] = writer.truth(truth)
            elif step.result in guards and known.lies_within(step.result, 1, 1):
                decided[step.result] = writer.truth(True)
        # Told so, a CPU's driver sees that neighbouring work-items touch neighbouring elements.
        elif (
            step.op in _MAY_WRAP
            and step.type in (writer.int, writer.long)
            and writer.binary.header[1] >= _WRAP_FLAGS_VERSION
            and writer.decoration(step.result, Decoration.NO_SIGNED_WRAP) is None
            and known.never_wraps(step.result)
        ):
            writer.decorate(step.result, Decoration.NO_SIGNED_WRAP)
    if draft.target.cpu:
        drop_clamps(draft, known)
        lengthen_indices(draft, known)
    claims = known.claims()
    for step in draft.function.steps():
        if step.op != Op.ASSUME_TRUE:  # the driver may need to be told what is known here
            step.rename(decided)
    faults.forget({value for value, truth in decided.items() if truth == writer.truth(True)})
    loops.forget({value for value, truth in decided.items() if truth == writer.truth(False)})
    _drop_refusals(draft)
    return claims


def _drop_refusals(draft: Draft) -> None:
    true, false = map(draft.writer.truth, (True, False))
    for block in draft.function.blocks.values():
        end = block.end
        if end.op == Op.BRANCH_CONDITIONAL and end.args[0] in (true, false):
            end.op, end.args = Op.BRANCH, [end.args[1 if end.args[0] == true else 2]]
