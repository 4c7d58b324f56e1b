"""A kernel while it is being guarded, and the words of the pack that it is launched with."""

from __future__ import annotations

import re
from collections.abc import Mapping

from sycl_widgets.backends.interface import Target
from sycl_widgets.compiler.packing import LAUNCH_AT, Pins, packing_of
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite, rewrite
from sycl_widgets.compiler.spirv.functions import Block, Function, Line, Step
from sycl_widgets.compiler.spirv.sizes import Sizes
from sycl_widgets.compiler.spirv.writer import Writer
from sycl_widgets.reports.legend import Watched
from sycl_widgets.spirv.codes import Attribute, Decoration, Mode, Op, Storage

# Functions that nothing defines. Calling one asks something of the guards (device/sw/requests.hpp).
_REQUEST = re.compile(
    r"sw_(element|local_argument|print|fail_assertion|unshardable_pointer|contribute)"
    r"|__sycl_(allocateLocalMemory)|__ubsan_handle_(divrem|out_of_bounds)"
)
_FOUR_INTS = 4 << 16 | 2


class Draft:
    def __init__(
        self, writer: Writer, function: Function, signature: Signature, target: Target, pins: Pins
    ) -> None:
        self.writer, self.function, self.signature = writer, function, signature
        self.target, self.pins = target, pins
        self.sizes = Sizes(writer)
        self.packing = packing_of(signature)
        self.opencl = writer.binary.instruction_sets("OpenCL.std")
        # Computes what is the same for the whole launch. It goes before all else, at the end.
        self.once = Cursor(writer, function, Block(0))
        length = writer.constant(writer.long, self.packing.length)
        words = writer.type(Op.TYPE_ARRAY, writer.long, length)
        pack_type = writer.pointer(Storage.PRIVATE, writer.declare(Op.TYPE_STRUCT, (), (words,)))
        self.pack = writer.new_id(pack_type)
        writer.decorate(self.pack, Decoration.PARAMETER_ATTRIBUTE, Attribute.BY_VALUE)
        writer.decorate(self.pack, Decoration.ALIGNMENT, 8)
        self.watched = Watched()
        self.is_scalar = False
        self.has_returned = 0  # a variable, where reducers.py needs one
        self._pinned = dict(pins.words)
        self._words: dict[tuple[int, int], int] = {}
        self._requests: dict[int, str] = {}

    def word(self, place: int, kind: int = 0) -> int:
        """Or the shorter integer at its start. An index from a word cut down is a CPU's gather."""
        once, key = self.once, (place, kind := kind or self.writer.long)
        if place in self._pinned:
            return self.writer.constant(kind, self._pinned[place])
        if key not in self._words:
            self._words[key] = once.load(once.cast(self.word_pointer(once, place), kind))
        return self._words[key]

    def words(self) -> dict[int, int]:
        """The place of each word that has been loaded, by its id."""
        return {value: place for (place, _), value in self._words.items()}

    def word_pointer(self, cursor: Cursor, place: int) -> int:
        kind = self.writer.pointer(Storage.PRIVATE, self.writer.long)
        indices = cursor.u64(0), cursor.u32(0), cursor.u64(place)
        return cursor.value(Op.IN_BOUNDS_PTR_ACCESS_CHAIN, kind, self.pack, *indices)

    def opaque_zero(self) -> int:
        """A zero that no compiler can see through."""
        return self.once.compute(Op.SHIFT_RIGHT_LOGICAL, self.word(LAUNCH_AT), self.once.u64(32))

    def request(self, step: Step) -> str:
        """What a step asks of the guards; nothing, for nearly all."""
        if step.op != Op.FUNCTION_CALL:
            return ""
        callee = step.args[0]
        if callee not in self._requests:
            found = _REQUEST.search(self.writer.imported_name(callee))
            self._requests[callee] = "".join(filter(None, found.groups())) if found else ""
        return self._requests[callee]

    def library_call(self, step: Step) -> int | None:
        """The number of the instruction of OpenCL.std that it is."""
        return step.args[1] if step.op == Op.EXT_INST and step.args[0] in self.opencl else None

    def forgo_vectoriser(self) -> None:
        """A CPU's driver leaves a kernel alone that claims to compute in vectors already."""
        self.is_scalar = True
        self.writer.set_mode(self.function, Mode.VECTOR_HINT, _FOUR_INTS)

    def quoted(self, line: Line) -> tuple[str, str]:
        """The name of its file, and its text."""
        file, _, text = self.writer.binary.definitions[line.quote].text(1).partition("\n")
        return file, text

    def rewrite(self, rewrites: Mapping[Step, Rewrite]) -> None:
        rewrite(self.writer, self.function, rewrites)

    def new_cursor(self, label: int = 0) -> Cursor:
        """At the start of a new block."""
        block = self.function.add_block(label or self.writer.new_id())
        return Cursor(self.writer, self.function, block)

    def finish(self) -> None:
        self.function.first.steps[:0] = self.once.block.steps
        self.writer.functions.append(self.function)
