"""Combines what work-items give to a `sw::reducer`. The host's side is src_native/partials.pyx.

This comes after all guards. So every work-item reaches the group's algorithm, wherever it returned,
and a GPU's thread does so once for all the rows that it strides over.
"""

from __future__ import annotations

import math
import struct
from functools import partial

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.scalars import converted
from sycl_widgets.compiler.packing import PARTIALS_END, PARTIALS_SOURCE, PARTIALS_TARGET
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import BuiltIn, Capability, Op, Scope

_REDUCE = 0
_PARTIAL_SIZE = 8
# By operation and kind of number: for two values, and over a group. A comparison picks one value.
_INSTRUCTIONS = {
    ("add", "f"): (Op.F_ADD, Op.GROUP_F_ADD),
    ("multiply", "f"): (Op.F_MUL, Op.GROUP_F_MUL),
    ("add", "u"): (Op.I_ADD, Op.GROUP_I_ADD),
    ("multiply", "u"): (Op.I_MUL, Op.GROUP_I_MUL),
    ("bitwise_and", "u"): (Op.BITWISE_AND, Op.GROUP_AND),
    ("bitwise_or", "u"): (Op.BITWISE_OR, Op.GROUP_OR),
    ("bitwise_xor", "u"): (Op.BITWISE_XOR, Op.GROUP_XOR),
    ("minimum", "i"): (Op.S_LESS_THAN, Op.GROUP_S_MIN),
    ("minimum", "u"): (Op.U_LESS_THAN, Op.GROUP_U_MIN),
    ("maximum", "i"): (Op.S_GREATER_THAN, Op.GROUP_S_MAX),
    ("maximum", "u"): (Op.U_GREATER_THAN, Op.GROUP_U_MAX),
}


def note_returns(draft: Draft) -> None:
    """Have only the work-items that return combine their reducers.

    One that a fault or a stop ends early would meet the others at their own barriers, and a GPU
    hangs where barriers of different kinds meet.
    """
    once = draft.once
    draft.has_returned = once.variable(draft.writer.int)
    once.store(draft.has_returned, once.u32(0))
    for block in draft.function.blocks.values():
        if block.end.op == Op.RETURN:
            block.steps.insert(-1, Step(Op.STORE, 0, 0, [draft.has_returned, once.u32(1)]))


def combine_reducers(draft: Draft) -> None:
    writer, function = draft.writer, draft.function
    writer.require(Capability.GROUPS)
    reducers = {
        position: _Reducer(draft, position)
        for position, parameter in enumerate(draft.signature.parameters)
        if parameter.reducer
    }
    rewrites: dict[Step, Rewrite] = {}
    end = writer.new_id()

    def go_to_end(cursor: Cursor, step: Step) -> None:
        if draft.has_returned:
            cursor.require(cursor.is_zero(cursor.load(draft.has_returned)), end)
            cursor.put(step)
        else:
            cursor.emit(Op.BRANCH, end)

    for step in function.steps():
        if draft.request(step) == "contribute":
            rewrites[step] = reducers[writer.binary.number(step.args[1])].contribute
        elif step.op == Op.RETURN:
            rewrites[step] = go_to_end
    if not draft.pins.are_set:  # rounds take the general build
        rewrites[function.first.end] = partial(_work_or_combine, [*reducers.values()], end)
    draft.rewrite(rewrites)

    cursor = draft.new_cursor(end)
    totals = [(reducer, reducer.over_group(cursor)) for reducer in reducers.values()]
    with cursor.rarely(cursor.is_zero(cursor.linear(BuiltIn.LOCAL_ID, BuiltIn.GROUP_SIZE))):
        for reducer, total in totals:
            reducer.leave(cursor, total)
    cursor.emit(Op.RETURN)


def _work_or_combine(reducers: list[_Reducer], end: int, cursor: Cursor, onwards: Step) -> None:
    writer, first = cursor.writer, reducers[0]
    work, start, test, turn = (writer.new_id() for _ in range(4))
    cursor.emit(Op.BRANCH_CONDITIONAL, cursor.is_zero(first.word(PARTIALS_END)), work, start)

    cursor.go_on_in(start)
    offset, size = cursor.variable(writer.long), cursor.u64(_PARTIAL_SIZE)
    own = cursor.linear(BuiltIn.GLOBAL_ID, BuiltIn.GLOBAL_SIZE)
    cursor.store(offset, cursor.compute(Op.I_MUL, own, size))
    for axis in range(3):
        size = cursor.compute(Op.I_MUL, size, cursor.built_in(BuiltIn.GLOBAL_SIZE, axis))
    length = cursor.compute(Op.I_SUB, first.word(PARTIALS_END), first.word(PARTIALS_SOURCE))
    cursor.jump(test)
    now = cursor.load(offset)
    cursor.emit(Op.BRANCH_CONDITIONAL, cursor.test(Op.U_LESS_THAN, now, length), turn, end)
    cursor.go_on_in(turn)
    for reducer in reducers:
        address = cursor.compute(Op.I_ADD, reducer.word(PARTIALS_SOURCE), now)
        reducer.add(cursor, cursor.load(cursor.at(address, reducer.kind)))
    cursor.store(offset, cursor.compute(Op.I_ADD, now, size))
    cursor.emit(Op.BRANCH, test)

    cursor.go_on_in(work)
    cursor.put(onwards)


class _Reducer:
    """A work-item contributes in at least 32 bits. Partial results may have another type still."""

    def __init__(self, draft: Draft, position: int) -> None:
        parameter = draft.signature.parameters[position]
        self._draft, self._start = draft, draft.packing.starts[position]
        self._operation, self._element = parameter.reducer, parameter.element
        kind, size = self._element[0].replace("b", "u"), max(4, int(self._element[1:]))
        self._given = f"{kind}{size}"
        self._picks = self._operation in ("minimum", "maximum")
        # As integers, floats can be ordered so that a NaN wins, as it does in NumPy.
        self._is_keyed = self._picks and kind == "f"
        if self._is_keyed:
            kind = "i"
        elif kind == "f" and draft.target.cpu:
            size = 8  # its driver adds up a group's thousands of numbers one after the other
        elif kind == "i" and not self._picks:
            kind = "u"
        self._partial, self._bits = f"{kind}{size}", 8 * size
        self.kind = draft.writer.number_type(self._partial)
        self._for_two, self._for_group = _INSTRUCTIONS[self._operation, kind]
        if self._for_group >= Op.GROUP_I_MUL:
            draft.writer.require(Capability.MORE_GROUP_FOLDS)
        self._total = draft.once.variable(self.kind)
        draft.once.store(self._total, self._identity(draft.once))

    def word(self, place: int) -> int:
        return self._draft.word(self._start + place)

    def contribute(self, cursor: Cursor, call: Step) -> None:
        self.add(cursor, self._as_partial(cursor, call.args[2]))

    def add(self, cursor: Cursor, value: int) -> None:
        old = cursor.load(self._total)
        if self._picks:
            new = cursor.select(cursor.test(self._for_two, value, old), value, old)
        else:
            new = cursor.compute(self._for_two, old, value)
        cursor.store(self._total, new)

    def over_group(self, cursor: Cursor) -> int:
        scope, own = cursor.u32(Scope.WORK_GROUP), cursor.load(self._total)
        return cursor.value(self._for_group, self.kind, scope, _REDUCE, own)

    def leave(self, cursor: Cursor, total: int) -> None:
        """As one of the next round's partial results, or as the result."""
        writer, target = cursor.writer, self.word(PARTIALS_TARGET)
        with cursor.rarely(cursor.is_set(target)):
            group = cursor.linear(BuiltIn.GROUP_ID, BuiltIn.GROUP_COUNT)
            address = cursor.compute(Op.I_ADD, target, cursor.times(group, _PARTIAL_SIZE))
            cursor.store(cursor.at(address, self.kind), total)
        with cursor.rarely(cursor.is_zero(target)):
            if self._is_keyed:
                given = writer.number_type(self._given)
                total = cursor.value(Op.BITCAST, given, self._in_order(cursor, total))
            result = converted(cursor, total, self._given, self._element)
            cursor.store(cursor.at(self.word(0), writer.types[result]), result)

    def _as_partial(self, cursor: Cursor, value: int) -> int:
        if not self._is_keyed:
            return converted(cursor, value, self._given, self._partial)
        winning_nan = -1 if self._operation == "minimum" else (1 << self._bits - 1) - 1
        bits = cursor.select(
            cursor.test(Op.IS_NAN, value),
            cursor.writer.constant(self.kind, winning_nan),
            cursor.value(Op.BITCAST, self.kind, value),
        )
        return self._in_order(cursor, bits)

    def _in_order(self, cursor: Cursor, bits: int) -> int:
        """From a float's bits to an integer that sorts as it does, and back."""
        constant = partial(cursor.writer.constant, self.kind)
        sign = cursor.compute(Op.SHIFT_RIGHT_ARITHMETIC, bits, constant(self._bits - 1))
        mask = cursor.compute(Op.SHIFT_RIGHT_LOGICAL, sign, constant(1))
        return cursor.compute(Op.BITWISE_XOR, bits, mask)

    def _identity(self, cursor: Cursor) -> int:
        writer, kind = cursor.writer, self._element[0]
        if kind == "f":
            least, most = -math.inf, math.inf
        else:
            bits = 1 if kind == "b" else 8 * int(self._element[1:])
            least = -(1 << bits - 1) if kind == "i" else 0
            most = least + (1 << bits) - 1
        identities = {"multiply": 1, "bitwise_and": -1, "minimum": most, "maximum": least}
        identity = identities.get(self._operation, 0)
        if kind != "f":
            return writer.constant(self.kind, int(identity))
        packed = struct.pack("<f" if self._given == "f4" else "<d", identity)
        value = writer.constant(writer.number_type(self._given), int.from_bytes(packed, "little"))
        return self._as_partial(cursor, value)
