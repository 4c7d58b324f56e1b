"""Gives the work-items away from the ends of a row their own copy of a kernel, on a CPU.

A stencil tests or clamps its index at the edges, so the driver masks or gathers all its accesses.
In this copy the proofs decide those tests, and whole vectors are read and written.
"""

from __future__ import annotations

from collections.abc import Callable

from sycl_widgets.compiler.guards.claiming import Knowledge
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import BuiltIn, Capability, Op

_MARGIN = 16


def has_interior(pins: Pins) -> bool:
    """Only in a build of a set width is it known how far a vector reaches."""
    return pins.width >= _MARGIN and pins.global_size[0] > 4 * _MARGIN


def write_interior(
    signature: Signature, pins: Pins, cursor: Cursor, write_copy: Callable[[], object]
) -> None:
    """Its test goes by the first lane's place, so that the driver sees that all lanes agree."""
    writer = cursor.writer
    # A range may have been rounded up by almost a work-group.
    end = pins.global_size[0] - max(_MARGIN, 0 if signature.padded else pins.local_size[0])
    lane = cursor.as_long(cursor.load(writer.built_in(BuiltIn.SUB_GROUP_LOCAL_ID)))
    first = cursor.compute(Op.I_SUB, cursor.built_in(BuiltIn.GLOBAL_ID, 0), lane)
    is_inside = cursor.all_of(
        cursor.test(Op.S_GREATER_THAN_EQUAL, first, cursor.u64(_MARGIN)),
        cursor.test(Op.S_LESS_THAN_EQUAL, first, cursor.u64(end - pins.width)),
    )
    cursor.require(is_inside, at_an_end := writer.new_id())
    write_copy()
    # Were both copies to end alike, the driver would join their last stores into a scatter.
    writer.require(Capability.EXPECT_ASSUME)
    cursor.emit(Op.ASSUME_TRUE, cursor.test(Op.U_LESS_THAN, lane, cursor.u64(pins.width)))
    cursor.emit(Op.RETURN)
    cursor.go_on_in(at_an_end)


def drop_clamps(draft: Draft, known: Knowledge) -> None:
    """Those that change nothing, and remainders whose quotient is known."""
    same: dict[int, int] = {}
    for step in draft.function.steps():
        if step.type in (draft.writer.int, draft.writer.long):
            if kept := _kept_operand(step, known):
                same[step.result] = same.get(kept, kept)
            elif step.op in (Op.S_REM, Op.U_MOD):
                (low, high), divisor = (
                    known.interval(step.args[0]),
                    draft.writer.number(step.args[1]),
                )
                if divisor and min(low, divisor) >= 0 and low // divisor == high // divisor:
                    taken = draft.writer.constant(step.type, low - low % divisor)
                    step.op, step.args[1] = Op.I_SUB, taken
    draft.function.rename(same)


def _kept_operand(step: Step, known: Knowledge) -> int:
    form = known.form(step.result)
    if form.removeprefix("u") not in ("min", "max", "clamp"):
        return 0
    operands = step.args[2:]
    first, second, *third = intervals = list(map(known.interval, operands))
    if form[0] == "u" and min(intervals)[0] < 0:
        return 0
    if third:
        return operands[0] * (second[1] <= first[0] and first[1] <= third[0][0])
    if first[1] <= second[0] or second[1] <= first[0]:
        return operands[(first[1] <= second[0]) == form.endswith("max")]
    return 0
