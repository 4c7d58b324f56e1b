"""Gives a meaning to barriers that only part of a work-group reaches: that of an NVIDIA GPU.

There a barrier waits only for the work-items that have not ended, at whichever barrier they are.
An algorithm over the whole group has no such meaning, and is a fault.
"""

from __future__ import annotations

from collections.abc import Sequence

from sycl_widgets.compiler.guards.divergence import Divergence, is_meeting
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.origins import Origins
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.demotion import demote
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.graph import Graph, reached
from sycl_widgets.spirv.codes import Capability, Op, Scope

_START, _DONE = 2**32 - 2, 2**32 - 1  # the states of a work-item that is at no meeting
_REDUCE = 0
_FULL_FENCE = 0x310  # in one order for all, over local and global memory


class Meetings:
    """The barriers and work-group algorithms of a kernel."""

    def __init__(self, draft: Draft, faults: Faults) -> None:
        self._draft, self._faults = draft, faults
        self.steps = {
            step: label
            for label, block in draft.function.blocks.items()
            for step in block.steps
            if is_meeting(draft, step)
        }
        self._algorithms = [step for step in self.steps if step.op != Op.CONTROL_BARRIER]

    def are_reached_by_all(self, origins: Origins) -> bool:
        """Tries to make them so, where that is cheap. If not, `gather` must follow."""
        draft = self._draft
        # With a reducer, a work-item that returns still has an algorithm ahead of it.
        may_end = draft.target.ends_anywhere and not draft.signature.reduces
        at_risk = self._algorithms if may_end else list(self.steps)
        if not at_risk:
            return True

        def are_safe(divergence: Divergence) -> bool:
            return divergence.blocks.isdisjoint(self.steps[step] for step in at_risk)

        graph = Graph(draft.function)
        if are_safe(divergence := Divergence(draft, graph, origins)):
            return True
        self._faults.has_ghosts = True
        self._haunt_early_returns(graph, divergence)
        return are_safe(Divergence(draft, Graph(draft.function), origins))

    def _haunt_early_returns(self, graph: Graph, divergence: Divergence) -> None:
        """After `if (i >= n) return;` a work-item goes on as a ghost, in step with the others."""
        blocks = self._draft.function.blocks
        before_barrier = reached(self.steps.values(), graph.sources)
        before_algorithm = reached((self.steps[step] for step in self._algorithms), graph.sources)
        in_loops = {label for loop in graph.loops for label in loop.blocks}

        def only_returns(label: int) -> bool:
            *steps, end = blocks[label].steps
            if label in in_loops or any(step.op != Op.PHI for step in steps):
                return False
            return end.op == Op.RETURN or (end.op == Op.BRANCH and only_returns(end.args[0]))

        def haunt(cursor: Cursor, branch: Step) -> None:
            condition, then, otherwise = branch.args[:3]
            stays_if_true = then in before_barrier
            returns = cursor.test(Op.LOGICAL_NOT, condition) if stays_if_true else condition
            self._faults.note_return(cursor, returns)
            cursor.emit(Op.BRANCH, then if stays_if_true else otherwise)

        rewrites: dict[Step, Rewrite] = {}
        for label in sorted(divergence.branches - in_loops):
            onwards, *others = sorted(graph.targets[label], key=lambda to: to not in before_barrier)
            is_simple = blocks[label].end.op == Op.BRANCH_CONDITIONAL and only_returns(others[0])
            if is_simple and onwards in before_barrier - before_algorithm:
                rewrites[blocks[label].end] = haunt
        self._draft.rewrite(rewrites)

    def gather(self, last: Step) -> Step:
        """Have all work-items meet in one place, those that are done too, and go on from there.

        That is slow, but right for any kernel. It replaces the last return with another.
        """
        draft, faults, writer = self._draft, self._faults, self._draft.writer
        writer.require(Capability.GROUPS)
        hub, state = writer.new_id(), draft.once.variable(writer.int)
        ordered = [*self._algorithms, *(s for s in self.steps if s.op == Op.CONTROL_BARRIER)]
        numbers = {step: number for number, step in enumerate(ordered)}
        resumes = {step: writer.new_id() for step in ordered}

        def arrive(cursor: Cursor, step: Step) -> None:
            if step is not last:
                cursor.require(faults.is_alive(cursor), faults.end)
            cursor.store(state, cursor.u32(numbers.get(step, _DONE)))
            if step is not last:
                cursor.emit(Op.BRANCH, resumes[step])
                arrivals.append(cursor.block.end)
                cursor.go_on_in(resumes[step])
                if step in self._algorithms:
                    cursor.put(step)
            else:
                cursor.emit(Op.BRANCH, hub)

        arrivals: list[Step] = []
        draft.new_cursor(hub).emit(Op.RETURN)
        draft.rewrite(dict.fromkeys([*ordered, last], arrive))
        draft.function.tidy()
        demote(writer, draft.function, spared=[draft.function.first.label])
        for arrival in arrivals:
            arrival.args = [hub]
        live = [step for step in ordered if resumes[step] in draft.function.blocks]
        return self._write_hub(hub, state, [(numbers[s], s, resumes[s]) for s in live])

    def _write_hub(self, hub: int, state: int, places: Sequence[tuple[int, Step, int]]) -> Step:
        """The whole kernel becomes one loop, whose turns all work-items take, each up to the hub.

        A compiler may copy a turn of a loop, barrier and all. Were those that are done to wait in a
        loop of their own, or the start to go straight to the kernel's code, they would meet apart.
        """
        draft, faults, writer = self._draft, self._faults, self._draft.writer
        agreed = draft.once.variable(writer.int)  # the place where all are, if there is one
        cursor, onwards = draft.new_cursor(), draft.function.first.end
        (body,), onwards.args = onwards.args, [cursor.block.label]
        hidden_zero = cursor.value(Op.U_CONVERT, writer.int, draft.opaque_zero())
        for variable in (state, agreed):
            cursor.store(variable, cursor.plus(hidden_zero, _START))
        cursor.jump(turn := writer.new_id())
        together, apart = [], [_START, body]
        for number, step, resume in places:
            if step.op != Op.CONTROL_BARRIER:
                together += [number, resume]
                failing = draft.new_cursor()
                faults.note(failing, faults.site("collective", step.line))
                failing.emit(Op.BRANCH, faults.end)
                resume = failing.block.label
            apart += [number, resume]
        if together:
            otherwise = writer.new_id()
            cursor.emit(Op.SWITCH, cursor.load(agreed), otherwise, *together)
            cursor.go_on_in(otherwise)
        cursor.emit(Op.SWITCH, cursor.load(state), hub, *apart)

        cursor.go_on_in(hub)
        group, own, done = cursor.u32(Scope.WORK_GROUP), cursor.load(state), cursor.u32(_DONE)
        cursor.emit(Op.CONTROL_BARRIER, group, group, cursor.u32(_FULL_FENCE))
        least = cursor.value(Op.GROUP_U_MIN, writer.int, group, _REDUCE, own)
        if together:
            most = cursor.value(Op.GROUP_U_MAX, writer.int, group, _REDUCE, own)
            cursor.store(agreed, cursor.select(cursor.test(Op.I_EQUAL, least, most), least, done))
        end = draft.new_cursor()
        end.emit(Op.RETURN)
        is_over = cursor.test(Op.I_EQUAL, least, done)
        cursor.emit(Op.BRANCH_CONDITIONAL, is_over, end.block.label, turn)
        return end.block.end

    def reserve_sites(self) -> None:
        """`Faults.finish` writes no report for a kernel that has no sites."""
        for step in self._algorithms:
            self._faults.site("collective", step.line)
