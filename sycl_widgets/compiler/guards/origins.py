"""Follows each pointer back to the region that it came from, and keeps its offset from there.

Most pointers come from one region, which is known here. Where a kernel chooses between some, code
is added that makes the same choice between their numbers and offsets. A pointer that comes out of
memory or out of an integer is looked up (`lookup.py`).
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from sycl_widgets.compiler.guards import lookup
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.regions import Memory, Regions, is_reachable
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.sizes import CHAINS, POINTER_CASTS, Offset
from sycl_widgets.reports.legend import AXIS_SHIFT
from sycl_widgets.spirv.codes import Op, Storage

_INTEGER_STEPS = {Op.CONVERT_PTR_TO_U, Op.I_ADD, Op.I_SUB, Op.BITWISE_AND, Op.BITWISE_OR}
_HIDING = {Op.CONVERT_PTR_TO_U, Op.COMPOSITE_CONSTRUCT, Op.COMPOSITE_INSERT, Op.BITCAST, Op.STORE}

# None among them stands for any region whose address the kernel has hidden.
_Sources = frozenset[Memory | None]
_NONE: _Sources = frozenset()
_UNKNOWN: _Sources = frozenset([None])


class Condition(NamedTuple):
    """What must hold, and the code and the value of the fault if it does not. All are ids."""

    holds: int
    code: int
    value: int


class Origin(NamedTuple):
    memories: tuple[Memory, ...]  # those that it may point into
    code: int  # says which, if there are several
    offset: Offset
    axes: tuple[Condition, ...] = ()  # if it points into an element of a view
    inner: int = 0  # how far into that element
    axes_suffice: bool = False  # whether that element is in the region if they hold


class Origins:
    """Making this adds the code that it needs to the kernel."""

    def __init__(self, draft: Draft, regions: Regions) -> None:
        self._draft, self._regions = draft, regions
        self._writer, self._sizes = draft.writer, draft.sizes
        self._sources: dict[int, _Sources] = {
            value: frozenset([memory])
            for value, memory in (*regions.by_pointer.items(), *regions.by_address.items())
        }
        self._origins: dict[int, Origin] = {}
        self._open_phis: list[tuple[Step, list[Step]]] = []
        self._hidden = self._trace()
        for block in draft.function.blocks.values():
            phis = block.phis
            rest, block.steps = block.steps[len(phis) :], phis.copy()
            cursor = Cursor(self._writer, draft.function, block)
            for step in phis:
                if self._sizes.is_pointer(step.result):
                    self._follow_phi(cursor, step)
            for step in rest:
                cursor.line = step.line
                self._follow(cursor, step)
        self._close_phis()

    def __getitem__(self, pointer: int) -> Origin:
        if pointer in self._origins:
            return self._origins[pointer]
        return Origin((self._regions.by_pointer.get(pointer, self._regions.nowhere),), 0, Offset())

    def mixes_private(self) -> bool:
        """Whether a private variable's address is ever a number, or one of several to choose."""
        choices = (origin.memories for origin in self._origins.values() if origin.code)
        return any(m.storage == Storage.PRIVATE for each in (self._hidden, *choices) for m in each)

    def code(self, origin: Origin) -> int:
        return origin.code or self._regions.code(origin.memories[0])

    def _trace(self) -> list[Memory]:
        """Find each pointer's sources. Returns the regions that a lookup must consider."""
        is_pointer, sources = self._sizes.is_pointer, self._sources
        steps = [
            step
            for step in self._draft.function.steps()
            if step.op in _INTEGER_STEPS or is_pointer(step.result)
        ]
        is_settled = False
        while not is_settled:
            is_settled = True
            for step in steps:
                known = sources.get(step.result, _NONE)
                if not (found := self._sources_of(step)) <= known:
                    sources[step.result], is_settled = known | found, False
        hidden: set[Memory | None] = {self._regions.nowhere, *self._regions.arguments}
        for step in self._draft.function.steps():
            if step.op in _HIDING and not is_pointer(step.result):
                for value in step.ids()[step.op == Op.STORE :]:
                    hidden |= sources.get(value, _NONE) if is_pointer(value) else _NONE
        everything = [self._regions.nowhere, *self._regions.by_pointer.values()]
        # The values of constants and of other variables may point to those of the head.
        in_head = self._writer.declared
        return [m for m in everything if m in hidden or (m.base in in_head and m.built_in is None)]

    def _sources_of(self, step: Step) -> _Sources:
        op, args = step.op, step.args
        if op in _INTEGER_STEPS:
            return self._union(args[:1] if op == Op.I_SUB else args)
        if op == Op.CONVERT_U_TO_PTR:
            found = self._sources.get(args[0], _NONE)
            return found if len(found) == 1 else _UNKNOWN
        if op in CHAINS or (op in POINTER_CASTS and self._sizes.is_pointer(args[0])):
            return self._union(args[:1])
        if op in (Op.PHI, Op.SELECT):
            return self._union(args[::2] if op == Op.PHI else args[1:])
        return self._union(args[1:2]) if self._draft.request(step) == "element" else _UNKNOWN

    def _union(self, values: Iterable[int]) -> _Sources:
        found = _NONE
        for value in values:
            if value in self._sources:
                found |= self._sources[value]
            elif value in self._writer.declared and self._sizes.is_pointer(value):
                found |= {self._regions.nowhere}
        return found

    def _memories(self, pointer: int) -> tuple[Memory, ...]:
        sources = self._sources.get(pointer, _NONE)
        found = {memory for memory in sources if memory}
        if None in sources:
            found.update(self._hidden)
        return tuple(sorted(found, key=lambda memory: memory.base)) or (self._regions.nowhere,)

    def _follow(self, cursor: Cursor, step: Step) -> None:
        op, args, result = step.op, step.args, step.result
        if op == Op.STORE and self._sizes.is_pointer(args[1]):
            self._mark_stored(cursor, step)
        if not self._sizes.is_pointer(result):
            cursor.put(step)
            return
        if op in CHAINS:
            origin = self._moved(self[args[0]], step)
        elif op in POINTER_CASTS and self._sizes.is_pointer(args[0]):
            origin = self[args[0]]
        elif op == Op.SELECT:
            origin = self._chosen(cursor, step)
        elif self._draft.request(step) == "element":
            origin = self._element(cursor, step)
        elif None not in self._sources[result]:
            origin = self._from_integer(cursor, step)
        else:
            storage = self._sizes.storage(result)
            memories = tuple(memory for memory in self._hidden if is_reachable(memory, storage))
            code, offset = lookup.find(cursor, self._regions, step, memories, storage)
            self._origins[result] = Origin(memories, code, Offset(0, ((offset, 1),)))
            return
        cursor.put(step)
        self._origins[result] = origin

    def _moved(self, base: Origin, chain: Step) -> Origin:
        added = self._sizes.offset(chain)
        moved = Origin(base.memories, base.code, base.offset.plus(added))
        inner = base.inner + added.constant
        item = min((m.region.item for m in base.memories if m.region.rank), default=0)
        if base.axes and 0 <= inner < item and all(scale < item for _, scale in added.terms):
            suffice = base.axes_suffice and not added.terms
            return moved._replace(axes=base.axes, inner=inner, axes_suffice=suffice)
        return moved

    def _element(self, cursor: Cursor, call: Step) -> Origin:
        """The call's arguments are the element's address, its indices, and the axes' extents."""
        _, pointer, *bounds = call.args
        indices, extents = bounds[: len(bounds) // 2], bounds[len(bounds) // 2 :]
        call.op, call.args = Op.BITCAST, [pointer]
        axes = tuple(
            Condition(cursor.test(Op.U_LESS_THAN, *pair), cursor.u32(axis << AXIS_SHIFT), pair[0])
            for axis, pair in enumerate(zip(indices, extents, strict=True), 1)
        )
        origin = self[pointer]
        is_own_shape = [memory.extents for memory in origin.memories] == [tuple(extents)]
        return origin._replace(axes=axes, inner=0, axes_suffice=is_own_shape)

    def _from_integer(self, cursor: Cursor, step: Step) -> Origin:
        (memory,), (integer,) = self._memories(step.result), step.args
        if integer in self._regions.by_address:
            return Origin((memory,), 0, Offset())
        storage = self._sizes.storage(step.result)
        if not is_reachable(memory, storage):
            return Origin((self._regions.nowhere,), 0, Offset())
        start = self._regions.address(memory, storage)
        offset = cursor.compute(Op.I_SUB, cursor.as_long(integer, Op.U_CONVERT), start)
        return Origin((memory,), 0, Offset(0, ((offset, 1),)))

    def _mark_stored(self, cursor: Cursor, store: Step) -> None:
        """In private memory a pointer carries its region with it. Nobody else can see it there."""
        origin, place = self[store.args[1]], self[store.args[0]]
        is_private = all(m.storage in (Storage.PRIVATE, Storage.GENERIC) for m in place.memories)
        if is_private and max(map(self._regions.number, origin.memories)) <= lookup.LAST_TAG:
            store.args[1] = lookup.tagged(cursor, store.args[1], self.code(origin))

    def _parts(self, cursor: Cursor, pointer: int, has_code: bool, has_axes: bool) -> list[int]:
        """An origin as values that can be chosen between: offset, code and first failing axis."""
        origin = self[pointer]
        parts = [in_units(cursor, origin.offset, 1)]
        if has_code:
            parts.append(self.code(origin))
        if not has_axes:
            return parts
        if not origin.axes:
            return [*parts, self._writer.truth(True), cursor.u32(0), cursor.u64(0)]
        return [*parts, *first_failing(cursor, origin.axes)]

    def _from_parts(self, pointer: int, parts: list[int]) -> Origin:
        memories = self._memories(pointer)
        axes = (Condition(*parts[-3:]),) if len(parts) > 2 else ()
        code = parts[1] if len(memories) > 1 else 0
        return Origin(memories, code, Offset(0, ((parts[0], 1),)), axes)

    def _chosen(self, cursor: Cursor, select: Step) -> Origin:
        condition, *pointers = select.args
        has_code = len(self._memories(select.result)) > 1
        has_axes = any(self[pointer].axes for pointer in pointers)
        one, other = (self._parts(cursor, pointer, has_code, has_axes) for pointer in pointers)
        parts = [cursor.select(condition, *pair) for pair in zip(one, other, strict=True)]
        return self._from_parts(select.result, parts)

    def _follow_phi(self, cursor: Cursor, phi: Step) -> None:
        writer = self._writer
        has_code = len(self._memories(phi.result)) > 1
        has_axes = any(self[pointer].axes for pointer in phi.args[::2])
        kinds = [writer.long, *[writer.int] * has_code]
        kinds += [writer.bool, writer.int, writer.long] * has_axes
        parts = [cursor.value(Op.PHI, kind) for kind in kinds]
        self._open_phis.append((phi, cursor.block.steps[-len(parts) :]))
        self._origins[phi.result] = self._from_parts(phi.result, parts)

    def _close_phis(self) -> None:
        function = self._draft.function
        for phi, parts in self._open_phis:
            for pointer, label in phi.incoming():
                cursor = Cursor(self._writer, function, function.blocks[label])
                end = cursor.block.steps.pop()
                values = self._parts(cursor, pointer, len(parts) in (2, 5), len(parts) > 2)
                cursor.put(end)
                for part, value in zip(parts, values, strict=True):
                    part.args += [value, label]


def in_units(cursor: Cursor, offset: Offset, unit: int) -> int:
    """The offset as a number of units, of which it must be a multiple."""
    terms = [cursor.times(cursor.as_long(value), scale // unit) for value, scale in offset.terms]
    if not terms:
        return cursor.u64(offset.constant // unit)
    for term in terms[1:]:
        terms[0] = cursor.compute(Op.I_ADD, terms[0], term)
    return cursor.plus(terms[0], offset.constant // unit)


def first_failing(cursor: Cursor, conditions: Iterable[Condition]) -> Condition:
    """One that holds if all do, and else has the fault of the first that does not."""
    joined, *rest = conditions
    for holds, code, value in rest:
        joined = Condition(
            cursor.all_of(joined.holds, holds),
            cursor.select(joined.holds, code, joined.code),
            cursor.select(joined.holds, value, joined.value),
        )
    return joined
