"""Has every build of a kernel round alike."""

from __future__ import annotations

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import Op

_COS = 14  # of the set OpenCL.std


def keep_sine_from_cosine(draft: Draft) -> None:
    """A CPU's driver joins the two if no guard lies between them, which changes the last bit."""

    def disguise(cursor: Cursor, call: Step) -> None:
        part, lanes = draft.sizes.lanes(call.type)
        one = draft.once.value(Op.CONVERT_U_TO_F, part, draft.once.plus(draft.opaque_zero(), 1))
        times = Op.VECTOR_TIMES_SCALAR if lanes > 1 else Op.F_MUL
        call.args[2] = cursor.compute(times, call.args[2], one)
        cursor.put(call)

    if draft.target.cpu:
        steps = draft.function.steps()
        draft.rewrite({step: disguise for step in steps if draft.library_call(step) == _COS})
