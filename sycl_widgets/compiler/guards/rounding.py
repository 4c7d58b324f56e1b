"""Has every build of a kernel round alike, where a CPU's driver would go by the code around."""

from __future__ import annotations

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import Op

_COS, _FMA, _MAD = 14, 26, 42  # of the set OpenCL.std


def settle_rounding(draft: Draft) -> None:
    def fuse(cursor: Cursor, call: Step) -> None:
        """The driver fuses a `mad` only if nothing else has a use for its product."""
        call.args[1] = _FMA
        cursor.put(call)

    def disguise(cursor: Cursor, call: Step) -> None:
        """It joins a sine and a cosine if no guard lies between, which changes the last bit."""
        part, lanes = draft.sizes.lanes(call.type)
        one = draft.once.value(Op.CONVERT_U_TO_F, part, draft.once.plus(draft.opaque_zero(), 1))
        times = Op.VECTOR_TIMES_SCALAR if lanes > 1 else Op.F_MUL
        call.args[2] = cursor.compute(times, call.args[2], one)
        cursor.put(call)

    if draft.target.cpu:
        cures: dict[int | None, Rewrite] = {_MAD: fuse, _COS: disguise}
        found = ((step, cures.get(draft.library_call(step))) for step in draft.function.steps())
        draft.rewrite({step: cure for step, cure in found if cure})
