"""Has a kernel on the CPU call the race finder (src_native/races.pyx) at each event.

The kernel's last argument is the address of two words: the function, and its first argument.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property, partial, reduce

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.origins import Origins
from sycl_widgets.compiler.guards.regions import Regions
from sycl_widgets.compiler.guards.touches import ATOMICS, Touch
from sycl_widgets.compiler.guards.watching.reading import Reading, Use
from sycl_widgets.compiler.guards.watching.watch import Watch
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Function, Step
from sycl_widgets.reports import events
from sycl_widgets.reports.events import Event
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.codes import BuiltIn, Capability, Op, Scope, Storage

_ARGUMENTS, _NEVER_INLINE = 8, 2
_ONLY_WRITE = (Op.ATOMIC_STORE, Op.ATOMIC_FLAG_CLEAR)
_LOCAL_AND_GLOBAL = events.LOCAL_FENCE | events.GLOBAL_FENCE
_ORDERED = events.ACQUIRE | events.RELEASE | events.ACQUIRE_AND_RELEASE


class Events(Watch):
    def __init__(self, draft: Draft, regions: Regions, origins: Origins, faults: Faults) -> None:
        super().__init__(draft, regions, origins, faults)
        self._body = draft.function.blocks[draft.function.first.targets[0]]
        reading = Reading(draft, origins, self._orders)
        self._heeded = set(filter(reading.is_heeded, self._touches))
        self._uses = {
            load: uses
            for load in self._touches
            if load.op == Op.LOAD and (uses := reading.uses_of(load)) is not None
        }

    def insert(self, last: Step) -> None:
        draft, once = self._draft, self._draft.once
        self._writer.require(Capability.FUNCTION_POINTERS)
        late: defaultdict[Step, list[tuple[Step, Use]]] = defaultdict(list)
        for load, uses in self._uses.items():
            for use in uses:
                late[use.step].append((load, use))
        draft.rewrite({step: partial(self._use, reads) for step, reads in late.items()})
        rewrites: dict[Step, Rewrite] = {}
        for step in self._steps:
            if step in self._touches and step not in self._uses:
                rewrites[step] = self._atomic if step.op in ATOMICS else self._access
            elif step.op == Op.MEMORY_BARRIER:
                rewrites[step] = self._fence
            elif self._scope_of_meeting(step):
                rewrites[step] = self._meet
        has_begun = once.variable(self._writer.int)
        once.store(has_begun, once.u32(0))
        self._body.steps.insert(0, Step(Op.STORE, 0, 0, [has_begun, once.u32(1)]))
        draft.rewrite(rewrites | {last: partial(self._end, has_begun)})

    def _orders(self, step: Step) -> bool:
        is_atomic = step.op in ATOMICS or step.op == Op.MEMORY_BARRIER
        return (is_atomic and self._has_ordering) or bool(self._scope_of_meeting(step))

    @cached_property
    def _has_ordering(self) -> bool:
        """Whether atomics may order other accesses."""
        orders = [step.args[2] for step in self._touches if step.op in ATOMICS]
        orders += [step.args[1] for step in self._steps if step.op == Op.MEMORY_BARRIER]
        orders += [
            step.args[2]
            for step in self._steps
            if step.op == Op.CONTROL_BARRIER and not self._fences_just_its_group(step)
        ]
        return any(n is None or n & _ORDERED for n in map(self._writer.number, orders))

    def _fences_just_its_group(self, barrier: Step) -> bool:
        return (self._writer.number(barrier.args[1]) or 0) >= Scope.WORK_GROUP

    @cached_property
    def _finder(self) -> tuple[int, int, int]:
        """The function, its first argument, and this work-item's name."""
        once, writer = self._draft.once, self._writer
        function, finder = (once.load(once.at(self._address, writer.long, n)) for n in (0, 8))
        group = once.linear(BuiltIn.GROUP_ID, BuiltIn.GROUP_COUNT)
        parts = [
            once.times(group, 1 << events.GROUP_SHIFT),
            once.linear(BuiltIn.LOCAL_ID, BuiltIn.GROUP_SIZE),
        ]
        if self._has_sub_groups:
            sub_group = self._scalar(once, BuiltIn.SUB_GROUP_ID)
            parts.append(once.times(sub_group, 1 << events.SUB_GROUP_SHIFT))
        return function, finder, reduce(partial(once.compute, Op.I_ADD), parts)

    def _tell(self, cursor: Cursor, event: int, detail: int, *pieces: int) -> None:
        pieces = pieces or (cursor.u64(0),) * 4
        caller = self._caller.header
        cursor.value(
            Op.FUNCTION_CALL, caller.type, caller.result, *self._finder, event, detail, *pieces
        )

    @cached_property
    def _caller(self) -> Function:
        """The driver crashes on a call by pointer in the very kernel that has sub-groups."""
        writer, void = self._writer, self._writer.type(Op.TYPE_VOID)
        caller = writer.new_function(void, [writer.long] * (1 + _ARGUMENTS))
        caller.header.args[0] = _NEVER_INLINE
        cursor = Cursor(writer, caller)
        address, *arguments = (parameter.result for parameter in caller.parameters)
        kind = writer.type(Op.TYPE_FUNCTION, void, *[writer.long] * _ARGUMENTS)
        function = cursor.value(Op.CONVERT_U_TO_PTR, writer.pointer(Storage.PRIVATE, kind), address)
        cursor.value(Op.FUNCTION_POINTER_CALL, void, function, *arguments)
        cursor.emit(Op.RETURN)
        return caller

    def _tell_touch(
        self, cursor: Cursor, event: Event, detail: int, step: Step, number: int, touch: Touch
    ) -> None:
        region = cursor.times(self._region(cursor, touch), 1 << events.REGION_SHIFT)
        code = cursor.plus(region, event | number << events.ACCESS_SHIFT)
        self._tell(cursor, code, detail, *self._pieces(cursor, step, touch))

    def _access(self, cursor: Cursor, step: Step) -> None:
        for number, touch in self._touches[step]:
            event = Event.WRITE if touch.writes else Event.READ
            value = self._value(cursor, step) if touch.writes else cursor.u64(0)
            self._tell_touch(cursor, event, value, step, number, touch)
        cursor.put(step)

    def _use(self, reads: list[tuple[Step, Use]], cursor: Cursor, step: Step) -> None:
        for load, (_, condition, wanted) in reads:
            ((number, touch),) = self._touches[load]
            counts = condition or self._writer.truth(True)
            with cursor.rarely(counts if wanted else cursor.test(Op.LOGICAL_NOT, counts)):
                self._tell_touch(cursor, Event.READ, cursor.u64(0), load, number, touch)
        cursor.put(step)

    def _value(self, cursor: Cursor, step: Step) -> int:
        """The address of the bytes that it is about to write; 0 if they are not at hand."""
        writer = self._writer
        if step.op in (Op.COPY_MEMORY, Op.COPY_MEMORY_SIZED):
            return cursor.value(Op.CONVERT_PTR_TO_U, writer.long, step.args[1])
        if step.op != Op.STORE and self._draft.library_call(step) != codes.STORE_VECTOR:
            return cursor.u64(0)
        value = step.args[1 if step.op == Op.STORE else 2]
        copy = cursor.variable(writer.types[value])
        cursor.store(copy, value)
        return cursor.value(Op.CONVERT_PTR_TO_U, writer.long, copy)

    def _order(self, cursor: Cursor, scope: int, semantics: int) -> int:
        scope, semantics = (cursor.as_long(each, Op.U_CONVERT) for each in (scope, semantics))
        return cursor.compute(Op.I_ADD, cursor.times(scope, 1 << events.SCOPE_SHIFT), semantics)

    def _atomic(self, cursor: Cursor, step: Step) -> None:
        """It releases before and acquires after, so no other thread's can slip in unseen."""
        ((number, touch),) = self._touches[step]
        tell = partial(self._tell_touch, cursor, step=step, number=number, touch=touch)
        scope, semantics = step.args[1:3]
        # OpenCL C's older atomics come with a work-group's scope, and reach all of the device.
        if self._writer.number(scope) == Scope.WORK_GROUP and not self._draft.signature.packed:
            scope = cursor.u32(Scope.DEVICE)
        order = self._order(cursor, scope, semantics)
        if touch.writes and self._has_ordering:
            tell(Event.RELEASE, order)
        cursor.put(step)
        # One that ignores what it read might as well have come first, so it learns nothing.
        is_heeded = step in self._heeded
        if is_heeded and self._has_ordering:
            tell(Event.ACQUIRE, order)
        if step.op in _ONLY_WRITE or (step.op == Op.ATOMIC_EXCHANGE and not is_heeded):
            tell(Event.ATOMIC_WRITE, order)
        else:
            tell(Event.ATOMIC_UPDATE if touch.writes else Event.ATOMIC_READ, order)

    def _fence(self, cursor: Cursor, step: Step) -> None:
        self._tell(cursor, cursor.u64(Event.FENCE), self._order(cursor, *step.args))
        cursor.put(step)

    def _meet(self, cursor: Cursor, step: Step) -> None:
        is_barrier = step.op == Op.CONTROL_BARRIER
        fences = step.args[2] if is_barrier else cursor.u32(_LOCAL_AND_GLOBAL)
        order = self._order(cursor, cursor.u32(self._scope_of_meeting(step)), fences)
        is_fence = is_barrier and self._has_ordering and not self._fences_just_its_group(step)
        fence = [(Event.FENCE, self._order(cursor, *step.args[1:]))] if is_fence else []
        for event, detail in [*fence, (Event.ARRIVE, order)]:
            self._tell(cursor, cursor.u64(event), detail)
        cursor.put(step)
        for event, detail in [(Event.LEAVE, order), *fence]:
            self._tell(cursor, cursor.u64(event), detail)

    def _end(self, has_begun: int, cursor: Cursor, last: Step) -> None:
        """What is left of a launch that has been stopped should pass quickly."""
        with cursor.rarely(cursor.is_set(cursor.load(has_begun))):
            sizes = [cursor.built_in(BuiltIn.GROUP_SIZE, axis) for axis in range(3)]
            count = reduce(partial(cursor.compute, Op.I_MUL), sizes)
            self._tell(cursor, cursor.u64(Event.END), count)
        cursor.put(last)
