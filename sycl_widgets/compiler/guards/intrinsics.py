"""Calls LLVM's own functions in place of some of the CPU driver's library.

Its vectoriser masks the operands of the library's, so a loop waits for those masks at each turn. It
also takes their results to differ between lanes, so a clamped row's elements would be gathered.
"""

from __future__ import annotations

from functools import partial

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import Op

# By their numbers in the set OpenCL.std. A clamp is two, each of which takes one more operand.
_NAMES = {26: ["fma"], 149: ["smax", "smin"], 150: ["umax", "umin"]} | {
    number: [name] for number, name in enumerate(["smax", "umax", "smin", "umin"], 156)
}


def call_intrinsics(draft: Draft) -> None:
    """This comes last, as the other passes know nothing of such calls."""
    writer = draft.writer

    def call(names: list[str], cursor: Cursor, step: Step) -> None:
        value, *others = step.args[2:]
        for n, name in enumerate(names, 1):
            operands = [value, *(others if len(names) == 1 else others[n - 1 : n])]
            own = writer.imported_function(name, step.type, [step.type] * len(operands))
            result = step.result if n == len(names) else 0
            value = cursor.value(Op.FUNCTION_CALL, step.type, own, *operands, result=result)

    rewrites: dict[Step, Rewrite] = {}
    for step in draft.function.steps():
        if names := _NAMES.get(draft.library_call(step) or 0):
            op, (_, bits, *_) = writer.declared[step.type]
            if op in (Op.TYPE_FLOAT, Op.TYPE_INT) and bits >= 32:
                kind = f"{'f' if op == Op.TYPE_FLOAT else 'i'}{bits}"
                rewrites[step] = partial(call, [f"llvm.{name}.{kind}" for name in names])
    draft.rewrite(rewrites)
