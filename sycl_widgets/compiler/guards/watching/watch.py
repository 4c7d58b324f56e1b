"""What every watched build needs: the kernel's own accesses to global and local memory."""

from __future__ import annotations

from abc import ABC, abstractmethod

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.origins import Origins, in_units
from sycl_widgets.compiler.guards.regions import Memory, Regions
from sycl_widgets.compiler.guards.touches import ATOMICS, Touch, touches
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.errors import CompileError
from sycl_widgets.reports.legend import REGION_SHIFT, Access, Kind, Site, Watched
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.codes import BuiltIn, Op, Scope, Storage

_MOST_ACCESSES = (1 << 16) - 1
# Each of these takes its scope first, and orders all memory among those that take part.
_ALGORITHMS = {
    *range(Op.GROUP_WAIT_EVENTS, Op.GROUP_S_MAX + 1),
    *range(333, 367),  # those of a sub-group, from Elect to QuadSwap
    *codes.GROUP_FOLDS,
}
_SHUFFLES = range(5571, 5575)  # Intel's, which take no scope
_BLOCK_ACCESSES = (Op.SUB_GROUP_BLOCK_READ, Op.SUB_GROUP_BLOCK_WRITE)


class Watch(ABC):
    """Making one finds the accesses. `insert` writes the code, once the guards stand."""

    def __init__(self, draft: Draft, regions: Regions, origins: Origins, faults: Faults) -> None:
        self._draft, self._regions, self._origins, self._faults = draft, regions, origins, faults
        self._writer = draft.writer
        self._steps = list(draft.function.steps())
        self._has_sub_groups = any(map(self._is_about_sub_groups, self._steps))
        # Scalar code is the safer, but its stand-in for sub-groups gets some loops wrong.
        if draft.target.cpu and not (self._has_sub_groups or draft.signature.sub_group_size):
            draft.forgo_vectoriser()
        self._address = draft.word(draft.packing.starts[-1])
        self._touches: dict[Step, list[tuple[int, Touch]]] = {}  # each with its number
        accesses: list[Access] = []
        for step in self._steps:
            for touch in touches(draft, step):
                if shared := list(filter(_is_shared, origins[touch.pointer].memories)):
                    self._touches.setdefault(step, []).append((len(accesses), touch))
                    numbers = tuple(map(regions.number, shared))
                    accesses.append(Access(self._site(step, touch), numbers))
        if len(accesses) > _MOST_ACCESSES:
            raise CompileError(
                f"{draft.signature.name} has over {_MOST_ACCESSES:,} accesses, which is the limit "
                "for looking inside it. Split it."
            )
        local = (n for memory, n in regions.numbers.items() if memory.storage == Storage.LOCAL)
        draft.watched = Watched(tuple(accesses), frozenset(local))

    @abstractmethod
    def insert(self, last: Step) -> None:
        """`last` is the return by which every work-item ends."""

    def _scope_of_meeting(self, step: Step) -> int:
        if step.op in _SHUFFLES:
            return Scope.SUB_GROUP
        is_meeting = step.op == Op.CONTROL_BARRIER or step.op in _ALGORITHMS
        return (self._writer.number(step.args[0]) or Scope.WORK_GROUP) if is_meeting else 0

    def _is_about_sub_groups(self, step: Step) -> bool:
        if step.op == Op.LOAD:
            which = self._origins[step.args[0]].memories[0].built_in
            return (which or 0) >= BuiltIn.SUB_GROUP_SIZE
        return step.op in _BLOCK_ACCESSES or self._scope_of_meeting(step) == Scope.SUB_GROUP

    def _site(self, step: Step, touch: Touch) -> Site:
        detail = "atomic" * (step.op in ATOMICS)
        kind: Kind = "write" if touch.writes else "read"
        return self._faults.place(kind, step.line, size=touch.size, detail=detail)

    def _region(self, cursor: Cursor, touch: Touch) -> int:
        """Its number, or 0 for a work-item that only keeps step with its group."""
        code = cursor.select(
            self._faults.is_alive(cursor),
            self._origins.code(self._origins[touch.pointer]),
            cursor.u32(0),
        )
        long = cursor.as_long(code, Op.U_CONVERT)
        return cursor.compute(Op.SHIFT_RIGHT_LOGICAL, long, cursor.u64(REGION_SHIFT))

    def _pieces(self, cursor: Cursor, step: Step, touch: Touch) -> tuple[int, int, int, int]:
        """What this work-item touches: an offset, and the size, count and distance of pieces."""
        origin, size, one = self._origins[touch.pointer], cursor.u64(touch.size), cursor.u64(1)
        offset = in_units(cursor, origin.offset.plus(touch.beyond), 1)
        if not touch.times:
            return offset, size, one, size
        times = cursor.as_long(touch.times, Op.U_CONVERT)
        if step.op in _BLOCK_ACCESSES:
            sizes = self._draft.sizes
            part = sizes.layout(sizes.pointee(touch.pointer)).size
            lane = self._scalar(cursor, BuiltIn.SUB_GROUP_LOCAL_ID)
            offset = cursor.compute(Op.I_ADD, offset, cursor.times(lane, part))
            count = cursor.u64(touch.size // part)
            return offset, cursor.u64(part), count, cursor.times(times, part)
        if step.op != Op.GROUP_ASYNC_COPY:
            return offset, cursor.times(times, touch.size), one, size
        # The whole group asks for this copy, and it is made once.
        is_first = cursor.is_zero(cursor.linear(BuiltIn.LOCAL_ID, BuiltIn.GROUP_SIZE))
        stride = cursor.as_long(touch.stride, Op.U_CONVERT) if touch.stride else one
        count = cursor.select(is_first, times, cursor.u64(0))
        return offset, size, count, cursor.times(stride, touch.size)

    def _scalar(self, cursor: Cursor, which: BuiltIn) -> int:
        return cursor.as_long(cursor.load(self._writer.built_in(which)), Op.U_CONVERT)


def _is_shared(memory: Memory) -> bool:
    is_argument = memory.region.position is not None
    return is_argument or (
        memory.storage in (Storage.GLOBAL, Storage.LOCAL)
        and memory.region.writable
        and memory.base != 0
        and memory.region.size != 0
    )
