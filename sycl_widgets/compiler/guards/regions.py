"""The regions of memory that a kernel may touch: its arguments and its variables."""

from __future__ import annotations

from dataclasses import dataclass

from sycl_widgets.compiler.demangling import demangled
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.reports.legend import AXIS_SHIFT, REGION_SHIFT, Region
from sycl_widgets.spirv.codes import Decoration, Op, Storage

_UNNAMED: dict[int, str] = {
    Storage.PRIVATE: "a private array",
    Storage.LOCAL: "an array in local memory",
    Storage.CONSTANT: "a constant array",
}


@dataclass(eq=False)
class Memory:
    """A region as the code has it. `base` and `count` are ids."""

    region: Region
    storage: int
    base: int  # a pointer to its start
    count: int  # of units
    unit: int = 1  # in bytes
    alignment: int = 1
    extents: tuple[int, ...] = ()  # a view's, as far as this launch holds it
    built_in: int | None = None


class Regions:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._once = draft, draft.once
        nowhere = Region("a pointer that is null or unset")
        self.nowhere = Memory(nowhere, Storage.GENERIC, 0, self._once.u64(0))
        self.arguments: list[Memory] = []
        self.by_pointer: dict[int, Memory] = {}
        self.by_address: dict[int, Memory] = {}  # by the word of the pack that holds it
        self.numbers: dict[Memory, int] = {self.nowhere: 0}  # only those that a fault may name
        self._addresses: dict[tuple[Memory, int], int] = {}
        self._counts: dict[tuple[Memory, int], int] = {}

    def number(self, memory: Memory) -> int:
        return self.numbers.setdefault(memory, len(self.numbers))

    def code(self, memory: Memory) -> int:
        """The constant that stands for it in a fault's code."""
        return self._once.u32((self.number(memory) << REGION_SHIFT) % (1 << AXIS_SHIFT))

    def add_variable(self, variable: int) -> Memory:
        writer, sizes = self._draft.writer, self._draft.sizes
        kind, storage = sizes.pointee(variable), sizes.storage(variable)
        size, alignment, _ = sizes.layout(kind)
        is_constant = writer.decoration(variable, Decoration.CONSTANT) is not None
        name = demangled(writer.binary.name_of(variable)).rpartition("::")[2].rpartition(".")[2]
        is_named = name.isidentifier() and not name.startswith(("_", "str", "sw_"))
        unnamed = _UNNAMED.get(Storage.CONSTANT if is_constant else storage, "a global array")
        writable = not is_constant and storage not in (Storage.CONSTANT, Storage.INPUT)
        region = Region(
            f"'{name}'" if is_named else unnamed, sizes.item(kind) or 1, size, writable=writable
        )
        (alignment,) = writer.decoration(variable, Decoration.ALIGNMENT) or (alignment,)
        memory = Memory(region, storage, variable, self._once.u64(size), 1, alignment)
        (memory.built_in,) = writer.decoration(variable, Decoration.BUILT_IN) or (None,)
        self.by_pointer[variable] = memory
        return memory

    def address(self, memory: Memory, storage: int) -> int:
        """Where it starts, as the number that a pointer of that storage class would give."""
        if (memory, storage) not in self._addresses:
            once, writer, pointer = self._once, self._draft.writer, memory.base
            if pointer and storage == Storage.GENERIC:
                generic = writer.pointer(storage, self._draft.sizes.pointee(pointer))
                pointer = once.value(Op.PTR_CAST_TO_GENERIC, generic, pointer)
            self._addresses[memory, storage] = (
                once.value(Op.CONVERT_PTR_TO_U, writer.long, pointer) if pointer else once.u64(0)
            )
        return self._addresses[memory, storage]

    def count(self, memory: Memory, unit: int = 1) -> int:
        """How many whole units of that many bytes it holds."""
        if (memory, unit) not in self._counts:
            once = self._once
            if (known := self._draft.writer.number(memory.count)) is not None:
                count = once.u64(known * memory.unit // unit)
            elif memory.unit % unit == 0:
                count = once.times(memory.count, memory.unit // unit)
            else:
                size = once.times(memory.count, memory.unit)
                count = once.compute(Op.U_DIV, size, once.u64(unit))
            self._counts[memory, unit] = count
        return self._counts[memory, unit]


def is_reachable(memory: Memory, storage: int) -> bool:
    """Whether a pointer of that storage class can point into it."""
    if storage == Storage.GENERIC:
        return memory.storage not in (Storage.CONSTANT, Storage.INPUT)
    return memory.storage in (storage, Storage.GENERIC)
