"""Recognises loops that count towards a fixed bound. A short one need not watch the stop flag."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.relations import MIRRORED, OPPOSITE, RELATIONS
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.graph import Loop
from sycl_widgets.compiler.spirv.writer import Writer
from sycl_widgets.spirv.codes import Op

_LONGEST_STEP = 1 << 30


class Counted(NamedTuple):
    start: int
    bound: int
    step: int  # a number; the two above are ids
    lead: int  # what is added to the counter before it is tested
    is_signed: bool
    can_wrap: bool  # whether it can step over a bound that lies at the end of its type

    def turns(self, writer: Writer) -> float:
        """No fewer than it takes. Infinite unless both of its ends are constants."""
        start, bound = writer.number(self.start), writer.number(self.bound)
        if start is None or bound is None or max(abs(start), abs(bound)) > _LONGEST_STEP // 2:
            return math.inf
        steps = (bound - start - self.lead) / self.step
        is_sure = steps >= 0 and (self.is_signed or min(start, bound + min(self.step, 0)) >= 0)
        return steps + 2 if is_sure else math.inf

    def may_exceed(self, cursor: Cursor, turns: int) -> int:
        """The same for every turn, and a constant where the bound is one."""
        start, kind = self.start, cursor.writer.types[self.bound]
        if cursor.writer.types[start] != kind:
            start = cursor.value(Op.U_CONVERT, kind, start)
        low, high = (start, self.bound) if self.step > 0 else (self.bound, start)
        distance = cursor.plus(cursor.compute(Op.I_SUB, high, low), -1)
        most = cursor.writer.constant(kind, min(turns * abs(self.step), _LONGEST_STEP))
        is_long = cursor.test(Op.U_GREATER_THAN_EQUAL, distance, most)
        if not self.can_wrap:
            return is_long
        pair = (cursor.plus(self.bound, self.step), self.bound)[:: 1 if self.step > 0 else -1]
        wraps = cursor.test(Op.S_LESS_THAN if self.is_signed else Op.U_LESS_THAN, *pair)
        return cursor.test(Op.LOGICAL_OR, is_long, wraps)


def counted(
    draft: Draft, loop: Loop, branch: Step, definitions: Mapping[int, tuple[Step, int]]
) -> Counted | None:
    """`branch` can leave the loop at each turn. `definitions` has each value's step and block."""

    def inside(value: int) -> Step | None:
        step, label = definitions.get(value, (None, 0))
        return step if label in loop.blocks else None

    test = inside(branch.args[0])
    if test is None or test.op not in RELATIONS:
        return None
    relation, is_signed = RELATIONS[test.op]
    if branch.args[1] not in loop.blocks:
        relation = OPPOSITE[relation]
    tested, bound = test.args
    if inside(bound):
        tested, bound, relation = bound, tested, relation.translate(MIRRORED)
    writer = draft.writer
    if inside(bound) or writer.types[bound] not in (writer.int, writer.long):
        return None
    # A compiler makes a counter 64 bits wide, and goes on testing it as an int.
    if (
        (cut := inside(tested))
        and cut.op == Op.U_CONVERT
        and writer.types[cut.args[0]] == writer.long
    ):
        tested = cut.args[0]
    for phi in draft.function.blocks[loop.header].phis:
        starts = {value for value, label in phi.incoming() if label not in loop.blocks}
        nexts = {value for value, label in phi.incoming() if label in loop.blocks}
        if len(starts) != 1 or len(nexts) != 1 or tested not in (phi.result, *nexts):
            continue
        addition = inside(nexts.pop())
        if addition is None or addition.op != Op.I_ADD or addition.args[0] != phi.result:
            continue
        step = writer.number(addition.args[1]) or 0
        is_towards = relation[0] == "><"[step > 0] or (relation == "!=" and abs(step) == 1)
        if is_towards and 0 < abs(step) <= _LONGEST_STEP:
            can_wrap = relation != "!=" and (abs(step) > 1 or relation.endswith("="))
            return Counted(
                starts.pop(), bound, step, step * (tested != phi.result), is_signed, can_wrap
            )
    return None
