"""Makes every loop end: for a ghost, and for any work-item once the host sets the stop flag."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import partial, reduce

from sycl_widgets.compiler.guards.counting import Counted, counted
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.places import once_in_a_band
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.graph import Graph, Loop, reached
from sycl_widgets.spirv.codes import BuiltIn, Op

# The turns that a loop may take without a look at the flag, by the levels of loops inside it.
# Their product is what a work-item can still do after the flag is set.
_UNWATCHED_TURNS = (1024, 16, 4, 1)
# Of a counted loop that stands alone, of a nest of them, and of any counted innermost one on a GPU.
_UNWATCHED_TURNS_ALONE = 1 << 14
_NEIGHBOUR_BITS, _GOLDEN_RATIO, _SHARE_THAT_LOOKS = 5, 0x9E3779B1, 2**32 // 32
_AXIS_WEIGHTS = (1, 8191, 524287)
# A GPU fetches the stop from the host's memory at one look in so many. Fetches cross the bus one
# after the other, so only that share of the work-items may do it often.
_OFTEN, _SELDOM = 256, 4096

_Reasons = Callable[[Cursor], list[int]]


class Loops:
    """`meetings` are the steps that a work-group must take together, with their blocks.

    A CPU takes a group's work-items from one barrier to the next in turn, and then goes where the
    last of them went. The flag is never cleared under a launch, so the last one has seen it if any
    has, and it is enough that each looks before a barrier. No such thing is known of Intel's GPUs,
    where a kernel with barriers is therefore not stopped.
    """

    def __init__(
        self, draft: Draft, faults: Faults, meetings: dict[Step, int], varying: Collection[int]
    ) -> None:
        self._draft, self._faults, self._varying = draft, faults, varying
        self._graph = graph = Graph(draft.function)
        self._meetings = meetings if faults.has_ghosts else {}
        self._before_meeting = reached(
            (label for label in self._meetings.values() if label in graph.rank), graph.sources
        )
        self.counters: dict[int, Counted] = {}  # by the value of the test that ends each
        self._counts: dict[Loop, Counted] = {}
        self._own_looks: list[int] = []  # whether it is time to look, in loops with no meeting
        self._looks_before_meetings: list[Step] = []  # as their branches
        self._can_stop = draft.target.cpu or not self._meetings
        self._definitions = {
            step.result: (step, label)
            for label, block in draft.function.blocks.items()
            for step in block.steps
        }

    def look_at_start(self, cursor: Cursor) -> None:
        """A launch that is still queued, and the rest of a large one, end here."""
        if not self._can_stop:
            return
        is_short = self._draft.signature.narrow and not self._graph.loops
        with once_in_a_band(self._draft, cursor):
            self._end_if_stopped(cursor)
            if not (is_short or self._draft.target.cpu):
                self._refresh_flag(cursor)

    def look_before(self, cursor: Cursor, step: Step) -> None:
        self.look_at_start(cursor)
        cursor.put(step)

    def rewrites(self, *, only_endless: bool) -> dict[Step, Rewrite]:
        graph, blocks = self._graph, self._draft.function.blocks
        innermost = {label: loop for loop in graph.loops for label in loop.blocks}
        found: dict[Step, Rewrite] = {}
        for loop in graph.loops:
            is_endless = all(set(graph.targets[label]) <= loop.blocks for label in loop.blocks)
            exits = (
                label
                for label in sorted(loop.blocks, key=graph.rank.__getitem__, reverse=True)
                if innermost[label] is loop and self._is_exit_of_each_turn(loop, label)
            )
            way_out = next(exits, 0)
            end, latch = blocks[way_out or loop.header].end, loop.latches[0]
            count = counted(self._draft, loop, end, self._definitions) if way_out else None
            test = end.args[0] if way_out else 0
            if count:
                self.counters[test] = self._counts[loop] = count
            if only_endless and not is_endless:
                continue
            watch = partial(self._watch, loop, self._new_variable(loop), test, count)
            if way_out and loop.latches == [latch] != [way_out] and innermost[latch] is loop:
                # A driver moves a loop's test to its end only if little comes before that test,
                # and the CPU's vectoriser can crash on a loop whose test has stayed at its start.
                must_leave = self._new_variable(loop)
                found[blocks[latch].end] = partial(_note_reasons, must_leave, watch)
                watch = partial(_noted_reasons, must_leave)
            found[end] = partial(_leave, loop, watch)
        return found

    def looks_before_meetings(self) -> dict[Step, Rewrite]:
        """For where a work-item may have left a loop of its own because of the flag."""
        has_own_loop = any(
            loop.header in self._before_meeting and not self._is_shared(loop)
            for loop in self._graph.loops
        )

        def look(cursor: Cursor, step: Step) -> None:
            before = cursor.block
            self._end_if_stopped(cursor)
            self._looks_before_meetings.append(before.end)
            cursor.put(step)

        return dict.fromkeys(self._meetings, look) if has_own_loop and self._can_stop else {}

    def forget(self, false: Collection[int]) -> None:
        """These conditions never hold. If no loop ever looks, none is left because of the flag."""
        if all(condition in false for condition in self._own_looks):
            for branch in self._looks_before_meetings:
                branch.args[0] = self._draft.writer.truth(True)

    def _end_if_stopped(self, cursor: Cursor) -> None:
        is_stopped = self._faults.stop_flag(cursor, volatile=False)
        cursor.require(cursor.test(Op.LOGICAL_NOT, is_stopped), self._faults.end)

    def _refresh_flag(self, cursor: Cursor) -> None:
        """Each unit of a GPU keeps the old flag in its cache, until a store there replaces it.

        Only a few work-items look past the cache: if all did, they would queue up for that word.
        """
        scattered = self._scattered(cursor)
        with cursor.rarely(cursor.test(Op.U_LESS_THAN, scattered, cursor.u32(_SHARE_THAT_LOOKS))):
            last_few = cursor.u32(_SHARE_THAT_LOOKS - _SHARE_THAT_LOOKS // _SELDOM)
            with cursor.rarely(cursor.test(Op.U_GREATER_THAN, scattered, last_few)):
                self._faults.fetch_stop(cursor)
            with cursor.rarely(self._faults.stop_flag(cursor, volatile=True)):
                self._faults.repeat_stop(cursor)

    def _fetch_now_and_then(self, cursor: Cursor, turn: int, period: int) -> None:
        is_keen = cursor.test(
            Op.U_LESS_THAN, self._scattered(cursor), cursor.u32(_SHARE_THAT_LOOKS)
        )
        often, seldom = (cursor.u32(period * looks - 1) for looks in (_OFTEN, _SELDOM))
        left = cursor.compute(Op.BITWISE_AND, turn, cursor.select(is_keen, often, seldom))
        with cursor.rarely(cursor.is_zero(left)):
            self._faults.fetch_stop(cursor)

    def _scattered(self, cursor: Cursor) -> int:
        """A number that neighbours share and that is otherwise spread evenly. The first has 0."""
        rank = self._draft.signature.dimensions or 3
        ids = [cursor.built_in(BuiltIn.GLOBAL_ID, axis) for axis in range(rank)]
        ids[0] = cursor.compute(Op.SHIFT_RIGHT_LOGICAL, ids[0], cursor.u64(_NEIGHBOUR_BITS))
        parts = (cursor.value(Op.U_CONVERT, self._draft.writer.int, each) for each in ids)
        place = reduce(partial(cursor.compute, Op.I_ADD), map(cursor.times, parts, _AXIS_WEIGHTS))
        return cursor.times(place, _GOLDEN_RATIO)

    def _is_exit_of_each_turn(self, loop: Loop, label: int) -> bool:
        graph = self._graph
        return (
            loop.has_one_entry
            and self._draft.function.blocks[label].end.op == Op.BRANCH_CONDITIONAL
            and not set(graph.targets[label]) <= loop.blocks
            and all(graph.dominates(label, latch) for latch in loop.latches)
        )

    def _is_shared(self, loop: Loop) -> bool:
        return not loop.blocks.isdisjoint(self._meetings.values())

    def _new_variable(self, loop: Loop) -> int:
        """It is zero whenever the loop begins."""
        once, blocks = self._draft.once, self._draft.function.blocks
        variable = once.variable(self._draft.writer.int)
        once.store(variable, once.u32(0))
        if loop.has_one_entry:
            for label in set(self._graph.sources[loop.header]) - loop.blocks:
                blocks[label].steps.insert(-1, Step(Op.STORE, 0, 0, [variable, once.u32(0)]))
        return variable

    def _watch(
        self, loop: Loop, counter: int, test: int, count: Counted | None, cursor: Cursor
    ) -> list[int]:
        """Once a turn. Returns the reasons to take the exit that `test` decides on, if any."""
        faults, is_exit = self._faults, bool(test)
        # To a vectoriser, a jump to the end from inside an `if` would make all outer loops uneven.
        uses_exit = is_exit and faults.has_ghosts and not self._is_shared(loop)
        turn = cursor.plus(cursor.load(counter), 1)
        cursor.store(counter, turn)
        may_be_long = self._may_be_long(cursor, loop, count)
        is_stopped = self._look(cursor, loop, turn, may_be_long, ends=not uses_exit)
        leaves = [is_stopped] if uses_exit else []
        is_uneven = (
            not is_exit
            or test in self._varying
            or (
                count is None
                and loop.header not in self._before_meeting
                and self._depends_on_memory(loop, test)
            )
        )
        if faults.has_ghosts and is_uneven and not self._is_shared(loop):
            if uses_exit:
                # Where it stays, the driver still sees that neighbours count in step.
                is_ghost = cursor.test(Op.LOGICAL_NOT, faults.is_alive(cursor))
                leaves.append(cursor.all_of(is_ghost, may_be_long))
            elif loop.header not in self._before_meeting:
                cursor.require(faults.is_alive(cursor), faults.end)
        return leaves

    def _may_be_long(self, cursor: Cursor, loop: Loop, count: Counted | None) -> int:
        if count is None:
            return cursor.writer.truth(True)
        if loop.inner and self._most_turns(loop) <= _UNWATCHED_TURNS_ALONE:
            return cursor.writer.truth(False)
        is_nested = sum(loop.header in other.blocks for other in self._graph.loops) > 1
        is_alone = not loop.inner and not (self._draft.target.cpu and is_nested)
        return count.may_exceed(cursor, _UNWATCHED_TURNS_ALONE if is_alone else _period(loop))

    def _most_turns(self, loop: Loop) -> float:
        """With those of the loops inside it."""
        own = self._counts[loop].turns(self._draft.writer) if loop in self._counts else math.inf
        return own * max(1, sum(map(self._most_turns, loop.inner)))

    def _look(self, cursor: Cursor, loop: Loop, turn: int, may_be_long: int, *, ends: bool) -> int:
        """Every so many turns. Returns whether the flag was seen, unless that `ends` the item."""
        faults, is_cpu = self._faults, self._draft.target.cpu
        in_period = cursor.compute(Op.BITWISE_AND, turn, cursor.u32(_period(loop) - 1))
        is_time = cursor.all_of(may_be_long, cursor.is_zero(in_period))
        if not self._is_shared(loop):
            self._own_looks.append(is_time)
        never, before = cursor.writer.truth(False), cursor.block.label
        with cursor.rarely(is_time):
            is_stopped = never
            if self._is_shared(loop):
                faults.report(cursor)
            elif faults.has_ghosts:
                faults.raise_alarm(cursor)
            if self._can_stop and not is_cpu:
                self._fetch_now_and_then(cursor, turn, _period(loop))
            if self._can_stop:
                # A CPU's driver would spell out a volatile look for each lane of a vector.
                is_stopped = faults.stop_flag(cursor, turn * is_cpu, volatile=not is_cpu)
            if ends:
                cursor.require(cursor.test(Op.LOGICAL_NOT, is_stopped), faults.end)
            else:
                faults.note_return(cursor, is_stopped)
            looked = cursor.block.label
        return cursor.value(Op.PHI, self._draft.writer.bool, never, before, is_stopped, looked)

    def _depends_on_memory(self, loop: Loop, value: int) -> bool:
        """On what the loop itself reads. A ghost reads zeros, and might never get out."""
        seen, unread = set(), [value]
        while unread:
            step, label = self._definitions.get(unread.pop(), (None, 0))
            if step and label in loop.blocks and step not in seen:
                if step.op == Op.LOAD:
                    return True
                seen.add(step)
                unread += step.ids()
        return False


def _period(loop: Loop) -> int:
    return _UNWATCHED_TURNS[min(loop.height, len(_UNWATCHED_TURNS) - 1)]


def _note_reasons(variable: int, reasons: _Reasons, cursor: Cursor, end: Step) -> None:
    for reason in reasons(cursor):
        cursor.store(variable, cursor.select(reason, cursor.u32(1), cursor.load(variable)))
    cursor.put(end)


def _noted_reasons(variable: int, cursor: Cursor) -> list[int]:
    return [cursor.is_set(cursor.load(variable))]


def _leave(loop: Loop, reasons: _Reasons, cursor: Cursor, end: Step) -> None:
    for reason in reasons(cursor):
        if end.args[1] in loop.blocks:
            stays = cursor.test(Op.LOGICAL_NOT, reason)
            end.args[0] = cursor.test(Op.LOGICAL_AND, end.args[0], stays)
        else:
            end.args[0] = cursor.test(Op.LOGICAL_OR, end.args[0], reason)
    cursor.put(end)
