"""Which values, and which ways through a kernel, can differ between its work-items."""

from __future__ import annotations

from collections.abc import Iterator

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.origins import Origins
from sycl_widgets.compiler.guards.touches import ATOMICS
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.graph import Graph, reached
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.codes import BuiltIn, Op, Scope, Storage

_OWN_PLACE = {BuiltIn.LOCAL_ID, BuiltIn.GLOBAL_ID}
_SAME_FOR_ALL = set(BuiltIn) - _OWN_PLACE - {BuiltIn.SUB_GROUP_SIZE}
_REDUCE = 0
_VOTES = (Op.GROUP_ALL, Op.GROUP_ANY, Op.GROUP_BROADCAST)
# What each work-item of a group must reach. Each takes its scope first.
_MEETINGS = {
    *range(Op.GROUP_ASYNC_COPY, Op.GROUP_S_MAX + 1),
    *codes.GROUP_FOLDS,
    *(Op.CONTROL_BARRIER, Op.BARRIER_ARRIVE, Op.BARRIER_WAIT),
}
# Those whose result follows from their operands alone.
PURE = {*range(Op.ACCESS_CHAIN, Op.CONTROL_BARRIER), Op.PHI, Op.EXPECT, *range(401, 404)}


def is_meeting(draft: Draft, step: Step) -> bool:
    """Whether it is a barrier, or an algorithm over the whole work-group."""
    return step.op in _MEETINGS and draft.writer.number(step.args[0]) == Scope.WORK_GROUP


def varying_in_vector(draft: Draft, origins: Origins) -> set[int]:
    """What a CPU's driver cannot keep in one register for all lanes. It only guides choices."""
    found: set[int] = set()
    places: set[int] = set()
    steps = [step for step in draft.function.steps() if step.result]
    size = -1
    while size != len(found):
        size = len(found)
        for step in steps:
            if step.op == Op.LOAD:
                (first, *_) = memories = origins[step.args[0]].memories
                if first.built_in in _OWN_PLACE:
                    places.add(step.result)
                is_own = any(m.storage == Storage.PRIVATE and m.region.writable for m in memories)
                if is_own or first.built_in not in (None, *_SAME_FOR_ALL):
                    found.add(step.result)
            elif step.op in ATOMICS:
                found.add(step.result)
            is_slow_axis = (
                step.op == Op.COMPOSITE_EXTRACT and step.args[0] in places and step.args[1]
            )
            if not is_slow_axis and not found.isdisjoint(step.ids()):
                found.add(step.result)
    return found


class Divergence:
    """Within a work-group. It errs only towards finding a difference where there is none."""

    def __init__(self, draft: Draft, graph: Graph, origins: Origins) -> None:
        self._draft, self._origins = draft, origins
        self.values: set[int] = set()
        self.branches: set[int] = set()  # the blocks that end in one
        self.blocks: set[int] = set()  # those that only some work-items may reach
        blocks = draft.function.blocks
        size = -1
        while size != len(self.values) + len(self.branches):
            size = len(self.values) + len(self.branches)
            for label, block in blocks.items():
                self.values.update(self._differing(block.steps))
                is_choice = len(graph.targets[label]) > 1
                if is_choice and label not in self.branches and block.end.args[0] in self.values:
                    self.branches.add(label)
                    join = graph.joins[label]
                    apart = reached(graph.targets[label], graph.targets, short_of=join)
                    self.blocks |= apart
                    for each in filter(None, (*apart, join)):
                        self.values.update(phi.result for phi in blocks[each].phis)

    def _differing(self, steps: list[Step]) -> Iterator[int]:
        for step in steps:
            if step.result and step.result not in self.values and self._differs(step):
                yield step.result

    def _differs(self, step: Step) -> bool:
        if is_meeting(self._draft, step):
            is_reduction = step.op in codes.GROUP_FOLDS and step.args[1] == _REDUCE
            return not (is_reduction or step.op in _VOTES)
        if not self.values.isdisjoint(step.ids()):
            return True
        if step.op == Op.LOAD:
            return not all(
                memory.built_in in _SAME_FOR_ALL
                or (memory.built_in is None and not memory.region.writable)
                for memory in self._origins[step.args[0]].memories
            )
        if self._draft.library_call(step) is not None:
            return any(map(self._draft.sizes.is_pointer, step.ids()))
        return step.op not in PURE
