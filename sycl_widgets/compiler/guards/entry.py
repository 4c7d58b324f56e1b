"""Has a kernel take the pack, and then perhaps local memory, whatever it took before."""

from __future__ import annotations

from functools import partial, reduce

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.regions import Memory, Regions
from sycl_widgets.compiler.packing import REPORT_AT
from sycl_widgets.compiler.signature import size_of
from sycl_widgets.compiler.spirv import layouts
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.sizes import CHAINS, POINTER_CASTS
from sycl_widgets.reports import layout
from sycl_widgets.reports.legend import Region
from sycl_widgets.spirv.codes import Access, Decoration, Op, Storage

_LOCAL_ALIGNMENT = 128


def take_pack(draft: Draft) -> Regions:
    """Returns the kernel's regions."""
    return _Entry(draft).regions


class _Entry:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._writer, self._once = draft, draft.writer, draft.once
        writer, function, signature = draft.writer, draft.function, draft.signature
        self.regions = Regions(draft)
        old, taken = function.parameters, [draft.pack]
        self._local = writer.new_id(writer.pointer(Storage.LOCAL, writer.byte))
        if any(parameter.local for parameter in signature.parameters):
            writer.decorate(self._local, Decoration.ALIGNMENT, _LOCAL_ALIGNMENT)
            taken.append(self._local)
        function.parameters = [Step(Op.FUNCTION_PARAMETER, writer.types[n], n, []) for n in taken]
        function.header.args[1] = writer.type(
            Op.TYPE_FUNCTION, function.header.type, *(writer.types[n] for n in taken)
        )
        self._own = signature.parameters[: -1 if signature.watch else None]
        self._memories = {
            position: self._argument(position, old)
            for position, parameter in enumerate(self._own)
            if parameter.kind != "value"
        }
        if signature.format_1:
            self._add_format_1_regions()
        size = 8 * draft.packing.length
        values = Region("an argument that is passed by value", 1, size, writable=False)
        pack = Memory(values, Storage.PRIVATE, draft.pack, self._once.u64(size), 1, 8)
        self.regions.by_pointer[draft.pack] = pack

        cursor = Cursor(writer, function, function.first)
        onwards = function.first.steps.pop()
        if signature.packed:
            for parameter, new in zip(old, taken, strict=False):
                cursor.value(Op.BITCAST, parameter.type, new, result=parameter.result)
        else:
            for position, parameter in enumerate(old):
                self._unpack(cursor, position, parameter)
        cursor.put(onwards)
        self._share_words()
        answers = {"local_argument": self._local_argument, "allocateLocalMemory": self._new_local}
        asked = ((step, answers.get(draft.request(step))) for step in function.steps())
        rewrites: dict[Step, Rewrite] = {step: answer for step, answer in asked if answer}
        draft.rewrite(rewrites)
        used = {value for step in function.steps() for value in step.ids()}
        for variable in (*(v.result for v in function.variables), *writer.variables_behind(used)):
            self.regions.add_variable(variable)

    def _argument(self, position: int, old: list[Step]) -> Memory:
        draft, once, writer = self._draft, self._once, self._writer
        signature = draft.signature
        parameter, start = signature.parameters[position], draft.packing.starts[position]
        rank, size_at = parameter.rank, draft.packing.sizes_at[position]
        rows_at = start + 1 + rank if signature.sharded and rank else 0
        item = size_of(parameter.element) if parameter.element else 1
        region = Region(
            f"'{parameter.name}'" if parameter.name else f"argument {position + 1}",
            item,
            size_at=size_at,
            shape_at=start + 1 if rank else 0,
            rank=rank,
            rows_at=rows_at,
            writable=not parameter.const,
            position=position,
        )
        places = [rows_at + 1 if rows_at else start + 1, *range(start + 2, start + 1 + rank)]
        extents = tuple(map(draft.word, places[:rank]))
        count = reduce(partial(once.compute, Op.I_MUL), extents) if rank else draft.word(size_at)
        address, storage = draft.word(start), Storage.GLOBAL
        if parameter.local:
            storage, alignment = Storage.LOCAL, _LOCAL_ALIGNMENT
            base = once.value(Op.PTR_ACCESS_CHAIN, writer.types[self._local], self._local, address)
        else:
            if not signature.packed:
                storage = Storage(draft.sizes.storage(old[position].result))
            alignment = layouts.alignment_of(parameter.element) if parameter.element else 1
            base = once.value(Op.CONVERT_U_TO_PTR, writer.pointer(storage, writer.byte), address)
        memory = Memory(region, storage, base, count, item if rank else 1, alignment, extents)
        self._add(memory, 0 if parameter.local else address)
        return memory

    def _add(self, memory: Memory, address: int) -> None:
        self.regions.arguments.append(memory)
        self.regions.number(memory)
        self.regions.by_pointer[memory.base] = memory
        if address:
            self.regions.by_address[address] = memory

    def _add_format_1_regions(self) -> None:
        """Such a kernel writes its own reports, and finds its local arguments by itself."""
        draft, once = self._draft, self._once
        address = draft.word(REPORT_AT)
        base, size = once.at(address, self._writer.byte), once.u64(layout.SIZE)
        report = Region("its report", size=layout.SIZE)
        self._add(Memory(report, Storage.GLOBAL, base, size, 1, 128), address)
        local = [n for n, memory in self._memories.items() if memory.storage == Storage.LOCAL]
        if local and draft.signature.packed:
            start = draft.word(draft.packing.starts[local[-1]])
            size = once.compute(Op.I_ADD, start, self.regions.count(self._memories[local[-1]]))
            whole = Region("an address outside its local arguments")
            self._add(Memory(whole, Storage.LOCAL, self._local, size, 1, 128), 0)

    def _unpack(self, cursor: Cursor, position: int, parameter: Step) -> None:
        """Define what was a parameter of its own."""
        draft, kind, result = self._draft, parameter.type, parameter.result
        if position == len(self._own):  # format 1 passed the report to print to
            cursor.value(Op.CONVERT_U_TO_PTR, kind, draft.word(REPORT_AT), result=result)
        elif position in self._memories:
            cursor.value(Op.BITCAST, kind, self._memories[position].base, result=result)
        else:
            is_copy = draft.sizes.is_pointer(result)
            stored = draft.sizes.pointee(result) if is_copy else kind
            place = cursor.cast(draft.word_pointer(cursor, draft.packing.starts[position]), stored)
            value = cursor.value(
                Op.LOAD, stored, place, Access.ALIGNED, 8, result=0 if is_copy else result
            )
            if is_copy:
                cursor.function.variables.append(Step(Op.VARIABLE, kind, result, [Storage.PRIVATE]))
                cursor.store(result, value)

    def _share_words(self) -> None:
        """Use the draft's words for the kernel's own loads, so that both know them by one id."""
        draft = self._draft
        offsets = {draft.pack: 0}
        same: dict[int, int] = {}
        for block in draft.function.blocks.values():
            kept = []
            for step in block.steps:
                start = offsets.get(step.args[0]) if step.args else None
                if start is None:
                    pass
                elif step.op in POINTER_CASTS:
                    offsets[step.result] = start
                elif step.op in CHAINS and not (added := draft.sizes.offset(step)).terms:
                    offsets[step.result] = start + added.constant
                elif step.op == Op.LOAD and self._is_word(step, start):
                    same[step.result] = draft.word(start // 8, step.type)
                    continue
                kept.append(step)
            block.steps = kept
        draft.function.rename(same)

    def _is_word(self, load: Step, offset: int) -> bool:
        is_integer = self._writer.declared[load.type].op == Op.TYPE_INT
        return is_integer and offset % 8 == 0 and 0 <= offset < 8 * self._draft.packing.stop_at

    def _local_argument(self, cursor: Cursor, call: Step) -> None:
        memory = self._memories[self._writer.binary.number(call.args[1])]
        cursor.value(Op.BITCAST, call.type, memory.base, result=call.result)

    def _new_local(self, cursor: Cursor, call: Step) -> None:
        """For `group_local_memory`. All is inlined by now, so each call has a block to itself."""
        writer = self._writer
        size, alignment = call.args[1:]
        kind = writer.pointer(Storage.LOCAL, writer.type(Op.TYPE_ARRAY, writer.byte, size))
        variable = writer.declare(Op.VARIABLE, (kind,), (Storage.LOCAL,))
        writer.decorate(variable, Decoration.ALIGNMENT, writer.binary.number(alignment))
        cursor.value(Op.BITCAST, call.type, variable, result=call.result)
