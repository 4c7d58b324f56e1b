"""A work-item's place in the range: what is known of it, and how a GPU comes to cover a range."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.packing import FIRST_ROW_AT, RANGE_AT, ROWS_AT
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import BuiltIn, Capability, Op

_INT_LIMIT = 1 << 31
_UNROLL, _DO_NOT_UNROLL = 1, 2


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


def once_in_a_band(draft: Draft, cursor: Cursor) -> AbstractContextManager[object]:
    """What is written inside runs for only the first of the rows that a GPU's thread takes."""
    if not (is_strided(draft) and draft.pins.width):
        return nullcontext()
    row = cursor.built_in(BuiltIn.GLOBAL_ID, (draft.signature.dimensions or 1) - 1)
    in_band = cursor.compute(Op.U_MOD, row, cursor.u64(draft.pins.width))
    return cursor.rarely(cursor.is_zero(in_band))


def stride(draft: Draft, last: Step) -> None:
    """Have each of the GPU's threads run a band of rows for every so many bands, or for none."""
    writer, once, function = draft.writer, draft.once, draft.function
    rank, width = draft.signature.dimensions or 1, draft.pins.width or 1
    own, rows = writer.built_in(BuiltIn.GLOBAL_ID), draft.word(ROWS_AT)
    band, in_band = once.variable(writer.long), once.variable(writer.long)
    (body,) = function.first.targets
    done, new_band, new_row = (draft.new_cursor() for _ in range(3))
    band_label, row_label, done_label = (each.block.label for each in (new_band, new_row, done))

    def row(cursor: Cursor) -> int:
        first = cursor.times(cursor.load(band), width)
        return cursor.compute(Op.I_ADD, first, cursor.load(in_band))

    def in_row(cursor: Cursor, load: Step) -> None:
        whole, index = cursor.load(own), row(cursor)
        cursor.value(Op.COMPOSITE_INSERT, load.type, index, whole, rank - 1, result=load.result)

    def go_to_band(cursor: Cursor, index: int) -> None:
        cursor.store(band, index)
        goes_on = cursor.test(Op.U_LESS_THAN, cursor.times(index, width), rows)
        cursor.emit(Op.BRANCH_CONDITIONAL, goes_on, band_label, done_label)

    def begin(cursor: Cursor, _: Step) -> None:
        for axis in range(rank - 1):
            index, size = cursor.built_in(BuiltIn.GLOBAL_ID, axis), RANGE_AT + rank - 1 - axis
            cursor.require(cursor.test(Op.U_LESS_THAN, index, draft.word(size)), done_label)
        go_to_band(cursor, cursor.built_in(BuiltIn.GLOBAL_ID, rank - 1))

    def end(cursor: Cursor, _: Step) -> None:
        if width > 1:
            cursor.store(in_band, taken := cursor.plus(cursor.load(in_band), 1))
            is_left = cursor.test(Op.U_LESS_THAN, taken, cursor.u64(width))
            cursor.emit(Op.BRANCH_CONDITIONAL, is_left, row_label, after := writer.new_id())
            function.hints[cursor.block.end] = [_UNROLL]
            cursor.go_on_in(after)
        bands = cursor.built_in(BuiltIn.GLOBAL_SIZE, rank - 1)
        go_to_band(cursor, cursor.compute(Op.I_ADD, cursor.load(band), bands))
        function.hints[cursor.block.end] = [_DO_NOT_UNROLL]

    done.emit(Op.RETURN)
    new_band.store(in_band, once.u64(0))
    new_band.emit(Op.BRANCH, row_label)
    if (writer.number(rows) or 1) % width:  # then the last band is short
        new_row.require(new_row.test(Op.U_LESS_THAN, row(new_row), rows), done_label)
    new_row.emit(Op.BRANCH, body)
    rewrites: dict[Step, Rewrite] = {function.first.end: begin, last: end}
    rewrites |= {s: in_row for s in function.steps() if s.op == Op.LOAD and s.args[0] == own}
    draft.rewrite(rewrites)
