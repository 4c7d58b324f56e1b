"""What a work-item does about a fault: it notes the first, ends, and reports it.

An NVIDIA GPU can end a work-item anywhere. Elsewhere that would leave a barrier waiting, or make a
CPU's vector code several times slower. So there it goes on as a ghost: it keeps step with its
work-group, but changes nothing outside itself, and what it may not read is zero.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.origins import Condition, first_failing
from sycl_widgets.compiler.guards.regions import Regions
from sycl_widgets.compiler.packing import FIRST_ROW_AT, LAUNCH_AT, RANGE_AT, REPORT_AT
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Block, Line, Step
from sycl_widgets.errors import CompileError
from sycl_widgets.reports import layout
from sycl_widgets.reports.legend import REGION_SHIFT, Kind, Legend, Site
from sycl_widgets.spirv.codes import BuiltIn, Op, Scope

_RETURNED = 1  # the code of a ghost that has done nothing wrong
_RELAXED = 0


class _Guard(NamedTuple):
    """A branch around a step, for ghosts."""

    conditions: list[int]
    branch: Step
    refusal: Block
    is_seen: bool


class Faults:
    def __init__(self, draft: Draft, regions: Regions) -> None:
        self._draft, self._regions, self._writer = draft, regions, draft.writer
        writer = draft.writer
        self.has_ghosts = False
        self.end = writer.new_id()  # the block in which every work-item ends
        self.conditions: set[int] = set()  # all that a guard requires
        self._guards: list[_Guard] = []
        self._sites: dict[Site, int] = {}
        self._code, self._value = map(draft.once.variable, (writer.int, writer.long))

    def place(self, kind: Kind, line: Line | None, **details: int | str) -> Site:
        file, text = self._draft.quoted(line) if line else ("", "")
        return Site(kind, file, line.number if line else 0, text, **details)  # type: ignore[arg-type]

    def site(self, kind: Kind, line: Line | None, **details: int | str) -> int:
        """The constant that stands for that place in a fault's code."""
        site = self.place(kind, line, **details)
        number = self._sites.setdefault(site, _RETURNED + 1 + len(self._sites))
        if number >> REGION_SHIFT:
            raise CompileError(
                f"{self._draft.signature.name} has over {1 << REGION_SHIFT:,} lines that can "
                "fault, which is the limit. Split it."
            )
        return self._draft.once.u32(number)

    def legend(self) -> Legend:
        signature = self._draft.signature
        unused = (Site("undefined"),) * (_RETURNED + 1)
        regions = tuple(memory.region for memory in self._regions.numbers)
        return Legend(
            signature.name,
            signature.first_axis_fastest,
            regions,
            (*unused, *self._sites),
            self._draft.watched,
            self._guards_left(),
            self._draft.pins,
        )

    def _guards_left(self) -> tuple[Site, ...]:
        self._draft.function.tidy()
        lines = {
            condition: step.line
            for step in reversed(list(self._draft.function.steps()))
            if not self.conditions.isdisjoint(step.args)
            for condition in self.conditions.intersection(step.ids())
        }
        return tuple(self.place("read", line) for line in lines.values())

    def begin(self, cursor: Cursor) -> None:
        cursor.store(self._code, cursor.u32(0))
        cursor.store(self._value, cursor.u64(0))

    def is_alive(self, cursor: Cursor) -> int:
        return cursor.is_zero(cursor.load(self._code))

    def has_faulted(self, cursor: Cursor) -> int:
        return cursor.test(Op.U_GREATER_THAN, cursor.load(self._code), cursor.u32(_RETURNED))

    def note(self, cursor: Cursor, code: int, value: int = 0) -> None:
        is_first = self.is_alive(cursor) if self.has_ghosts else 0
        for variable, new in ((self._code, code), (self._value, value)):
            if new:
                old = cursor.load(variable)
                cursor.store(variable, cursor.select(is_first, new, old) if is_first else new)

    def note_return(self, cursor: Cursor, has_returned: int) -> None:
        self.note(cursor, cursor.select(has_returned, cursor.u32(_RETURNED), cursor.u32(0)))

    def fail(self, cursor: Cursor, code: int, value: int = 0) -> None:
        self.note(cursor, code, value)
        if not self.has_ghosts:
            cursor.emit(Op.BRANCH, self.end)
            cursor.go_on_in(self._writer.new_id())

    def require(self, cursor: Cursor, conditions: Sequence[Condition]) -> None:
        self.conditions.update(condition.holds for condition in conditions)
        holds = cursor.all_of(*(condition.holds for condition in conditions))
        with cursor.rarely(cursor.test(Op.LOGICAL_NOT, holds)):
            self.fail(cursor, *first_failing(cursor, conditions)[1:])

    def guard(
        self,
        cursor: Cursor,
        step: Step,
        conditions: Sequence[Condition],
        *,
        is_seen: bool,
        is_own: bool,
    ) -> None:
        """Take the step only if the conditions hold.

        A ghost skips one that others can see, and one whose address is its own. It still reads what
        all work-items read alike, as that may decide on their barriers.
        """
        if not self.has_ghosts or not (conditions or is_seen):
            if conditions:
                self.require(cursor, conditions)
            cursor.put(step)
            return
        self.conditions.update(condition.holds for condition in conditions)
        writer, result = self._writer, step.result
        refused, after = writer.new_id(), writer.new_id()
        tests, before = [condition.holds for condition in conditions], cursor.block
        is_alive = [self.is_alive(cursor)] if is_seen or is_own else []
        cursor.require(cursor.all_of(*tests, *is_alive), refused)
        has_value = bool(result) and writer.declared[step.type].op != Op.TYPE_VOID
        if has_value:
            step.result = writer.new_id(step.type)
        taken = cursor.block.label
        cursor.put(step)
        cursor.emit(Op.BRANCH, after)
        cursor.go_on_in(refused)
        self._guards.append(_Guard(tests, before.end, cursor.block, is_seen))
        if conditions:
            self.note(cursor, *first_failing(cursor, conditions)[1:])
        cursor.jump(after)
        if has_value:
            null = writer.null(step.type)
            cursor.value(Op.PHI, step.type, step.result, taken, null, refused, result=result)

    def forget(self, true: Collection[int]) -> None:
        """These conditions always hold, so their guards are left only to keep ghosts unseen."""
        for conditions, branch, refusal, is_seen in self._guards:
            if all(condition in true for condition in conditions):
                del refusal.steps[:-1]
                if not is_seen:
                    branch.args[0] = self._writer.truth(True)

    def stop_flag(self, cursor: Cursor, turn: int = 0, *, volatile: bool) -> int:
        """Whether the host wants the launch to end. `turn` keeps the look inside its loop."""
        address = self._draft.word(self._draft.packing.stop_at)
        if turn:
            zero = cursor.compute(Op.BITWISE_AND, cursor.as_long(turn), self._draft.opaque_zero())
            address = cursor.compute(Op.I_ADD, address, zero)
        return cursor.is_set(cursor.load(cursor.at(address, self._writer.int), volatile=volatile))

    def repeat_stop(self, cursor: Cursor) -> None:
        flag = cursor.at(self._draft.word(self._draft.packing.stop_at), self._writer.int)
        cursor.store(flag, cursor.u32(1))

    def fetch_stop(self, cursor: Cursor) -> None:
        """From the host's memory, for when the driver holds back the copy that sets the flag."""
        wanted = cursor.at(self._draft.word(REPORT_AT), self._writer.int, layout.STOP_AT)
        with cursor.rarely(cursor.is_set(cursor.load(wanted, volatile=True))):
            self.repeat_stop(cursor)

    def raise_alarm(self, cursor: Cursor) -> None:
        """Have the host stop the launch, should a ghost be held in a loop."""
        with cursor.rarely(self.has_faulted(cursor)):
            alarm = cursor.at(self._draft.word(REPORT_AT), self._writer.int, layout.ALARM_AT)
            cursor.store(alarm, cursor.u32(1))

    def finish(self) -> Step:
        """Send every way out through `end`. Returns the one return that is left."""
        draft = self._draft
        for block in draft.function.blocks.values():
            if block.end.op == Op.RETURN:
                block.steps[-1] = Step(Op.BRANCH, 0, 0, [self.end])
        cursor = draft.new_cursor(self.end)
        if self._sites:
            self.report(cursor)
        cursor.emit(Op.RETURN)
        return cursor.block.end

    def report(self, cursor: Cursor) -> None:
        draft, writer = self._draft, self._writer
        with cursor.rarely(self.has_faulted(cursor)) as after:
            if not draft.target.cpu:
                self._write_report(cursor, draft.word(REPORT_AT))
                return
            # The CPU's vectoriser runs both sides of an `if` for every work-item, but it does
            # skip a loop that no work-item enters. So this is a loop of one turn.
            before, start, turn = cursor.block.label, writer.new_id(), writer.new_id(writer.long)
            cursor.jump(start)
            cursor.value(Op.PHI, writer.long, cursor.u64(0), before, result=turn)
            phi = cursor.block.end
            self._write_report(cursor, cursor.compute(Op.I_ADD, draft.word(REPORT_AT), turn))
            own = cursor.built_in(BuiltIn.GLOBAL_ID, 0)
            turns = cursor.compute(Op.BITWISE_AND, draft.opaque_zero(), own)
            phi.args += [cursor.plus(turn, 1), cursor.block.label]
            cursor.emit(
                Op.BRANCH_CONDITIONAL, cursor.test(Op.U_LESS_THAN, turn, turns), start, after
            )
            cursor.go_on_in(writer.new_id())

    def _write_report(self, cursor: Cursor, report: int) -> None:
        draft, writer = self._draft, self._writer
        counter, done = cursor.at(report, writer.int), writer.new_id()
        # Looking first keeps billions of faults from wrapping the counter.
        cursor.require(cursor.is_zero(cursor.load(counter, volatile=not draft.target.cpu)), done)
        order = cursor.u32(Scope.DEVICE), cursor.u32(_RELAXED)
        earlier = cursor.value(Op.ATOMIC_I_ADD, writer.int, counter, *order, cursor.u32(1))
        cursor.require(cursor.is_zero(earlier), done)
        ids = [cursor.built_in(BuiltIn.GLOBAL_ID, axis) for axis in range(3)]
        if draft.signature.sharded:
            rows = (draft.signature.dimensions or 1) - 1
            ids[rows] = cursor.compute(Op.I_ADD, ids[rows], draft.word(FIRST_ROW_AT))
        code = cursor.as_long(cursor.load(self._code), Op.U_CONVERT)
        fields = [
            draft.word(LAUNCH_AT),
            cursor.u64(layout.FROM_GUARD),
            code,
            cursor.load(self._value),
        ]
        written = {layout.FAULT_AT + 8 * n: field for n, field in enumerate(fields)}
        written |= {layout.WORK_ITEM_AT + 8 * n: each for n, each in enumerate(ids)}
        written |= {layout.RANGE_AT + 8 * n: draft.word(RANGE_AT + n) for n in (1, 2)}
        places = [place for memory in self._regions.arguments for place in memory.region.places]
        written |= {layout.PACK_AT + 8 * place: draft.word(place) for place in places}
        for offset, value in written.items():
            cursor.store(cursor.at(report, writer.long, offset), value)
        cursor.jump(done)
