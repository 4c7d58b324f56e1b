"""A work-item's place in the range: what is known of it, and how a GPU comes to cover a range."""

from __future__ import annotations

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.packing import FIRST_ROW_AT, RANGE_AT, ROWS_AT
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import BuiltIn, Capability, Op

_INT_LIMIT = 1 << 31
_DO_NOT_UNROLL = 2


def is_strided(draft: Draft) -> bool:
    """A CPU is given the very range of an `id` or `item` kernel, with a short last work-group.

    A GPU is given whole work-groups, and perhaps too few of them to cover the first axis.
    """
    return draft.signature.padded and not draft.target.cpu and not draft.signature.format_1


def tell_limits(draft: Draft, cursor: Cursor) -> None:
    """What the driver can drop guards by. Without the limit of an int, x[int(i)] is a gather."""
    signature, pins = draft.signature, draft.pins

    def assume_below(value: int, limit: int) -> None:
        draft.writer.require(Capability.EXPECT_ASSUME)
        cursor.emit(Op.ASSUME_TRUE, cursor.test(Op.U_LESS_THAN, value, limit))

    rank = signature.dimensions or 0
    for axis in range(rank if signature.narrow else 0):
        index = cursor.built_in(BuiltIn.GLOBAL_ID, axis)
        assume_below(index, cursor.u64(_INT_LIMIT))
        if signature.sharded and axis == rank - 1:
            index = cursor.compute(Op.I_ADD, index, draft.word(FIRST_ROW_AT))
            assume_below(index, cursor.u64(_INT_LIMIT))
        if signature.padded:
            assume_below(index, draft.word(RANGE_AT + rank - 1 - axis))
    if is_strided(draft):
        return
    for axis, (size, group) in enumerate(zip(pins.global_size, pins.local_size, strict=True)):
        assume_below(cursor.built_in(BuiltIn.GLOBAL_ID, axis), cursor.u64(size))
        if not signature.padded:
            assume_below(cursor.built_in(BuiltIn.LOCAL_ID, axis), cursor.u64(group))
            assume_below(cursor.built_in(BuiltIn.GROUP_ID, axis), cursor.u64(size // group))


def stride(draft: Draft, last: Step) -> None:
    """Have each of the GPU's threads run a work-item for every so many rows, or for none."""
    writer, once, function = draft.writer, draft.once, draft.function
    rank = draft.signature.dimensions or 1
    own, row = writer.built_in(BuiltIn.GLOBAL_ID), once.variable(writer.long)
    (body,) = function.first.targets
    done = draft.new_cursor()
    done.emit(Op.RETURN)

    def in_row(cursor: Cursor, load: Step) -> None:
        whole, index = cursor.load(own), cursor.load(row)
        cursor.value(Op.COMPOSITE_INSERT, load.type, index, whole, rank - 1, result=load.result)

    def next_row(cursor: Cursor, index: int) -> None:
        cursor.store(row, index)
        goes_on = cursor.test(Op.U_LESS_THAN, index, draft.word(ROWS_AT))
        cursor.emit(Op.BRANCH_CONDITIONAL, goes_on, body, done.block.label)

    def begin(cursor: Cursor, _: Step) -> None:
        for axis in range(rank - 1):
            index, size = cursor.built_in(BuiltIn.GLOBAL_ID, axis), RANGE_AT + rank - 1 - axis
            cursor.require(cursor.test(Op.U_LESS_THAN, index, draft.word(size)), done.block.label)
        next_row(cursor, cursor.built_in(BuiltIn.GLOBAL_ID, rank - 1))

    def end(cursor: Cursor, _: Step) -> None:
        rows = cursor.built_in(BuiltIn.GLOBAL_SIZE, rank - 1)
        next_row(cursor, cursor.compute(Op.I_ADD, cursor.load(row), rows))
        function.hints[cursor.block.end] = [_DO_NOT_UNROLL]

    rewrites: dict[Step, Rewrite] = {function.first.end: begin, last: end}
    rewrites |= {s: in_row for s in function.steps() if s.op == Op.LOAD and s.args[0] == own}
    draft.rewrite(rewrites)
