"""How many work-items a thread takes at once, where the kernel cannot tell the difference.

A CPU's thread takes them as the lanes of a vector. Few suit scattered accesses, and many hide the
wait for each result in a long chain. A GPU's takes neighbouring rows, which share what they read.
"""

from __future__ import annotations

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.places import is_strided
from sycl_widgets.compiler.signature import Leeway
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.codes import BuiltIn, Capability, Decoration, Mode, Op

_LANES, _ROWS = (1, 8, 16, 32), (2, 4, 8)
_WITH_OTHERS = {
    *range(Op.GROUP_ASYNC_COPY, Op.GROUP_S_MAX + 1),
    *codes.SUB_GROUP_STEPS,
    *codes.GROUP_FOLDS,
    *(Op.CONTROL_BARRIER, Op.BARRIER_ARRIVE, Op.BARRIER_WAIT),
}


def leeway_of(draft: Draft) -> Leeway:
    """Before the guards add their own questions about a work-item's place."""
    writer, signature, steps = draft.writer, draft.signature, list(draft.function.steps())
    asked = {
        which
        for step in steps
        for value in step.args[:1]
        for which in writer.decoration(value, Decoration.BUILT_IN) or ()
    }
    if (
        signature.format_1
        or signature.sub_group_size
        or signature.dimensions == 0
        or any(which >= BuiltIn.SUB_GROUP_SIZE for which in asked)
        or any(_involves_others(draft, step) for step in steps)
    ):
        return Leeway()
    regroups = signature.padded and not signature.group_size and asked <= {BuiltIn.GLOBAL_ID}
    if draft.target.cpu:
        return Leeway(regroups, _LANES)
    has_rows = regroups and is_strided(draft) and (signature.dimensions or 1) > 1
    return Leeway(regroups, _ROWS * has_rows)


def _involves_others(draft: Draft, step: Step) -> bool:
    if step.op == Op.FUNCTION_CALL:
        return not draft.request(step)
    return step.op in _WITH_OTHERS


def set_lanes(draft: Draft) -> None:
    if draft.pins.width == 1:
        draft.forgo_vectoriser()
    elif draft.pins.width:
        if draft.is_scalar:
            raise CompileError(f"{draft.signature.name} cannot be run in vectors")
        draft.writer.require(Capability.SUB_GROUP_DISPATCH)
        draft.writer.set_mode(draft.function, Mode.SUB_GROUP_SIZE, draft.pins.width)
