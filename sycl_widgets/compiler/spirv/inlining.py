"""Turns a kernel and all that it calls into one function, with ids of its own."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from sycl_widgets.compiler.demangling import demangled
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Function, Line, Step, read_function
from sycl_widgets.compiler.spirv.uses import quote
from sycl_widgets.compiler.spirv.writer import Writer
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.codes import Attribute, Decoration, Op

MOST_STEPS = 1_000_000

# What only tells the optimiser something. A false assumption would let it drop a guard.
_DROPPED = {
    *(Op.NOP, Op.LIFETIME_START, Op.LIFETIME_STOP, Op.SUB_GROUP_BLOCK_PREFETCH, Op.ASSUME_TRUE),
}
# With these, it may check an index that has overflowed as another number than it then uses.
_NO_OVERFLOW = (Decoration.NO_SIGNED_WRAP, Decoration.NO_UNSIGNED_WRAP)


class Inliner:
    def __init__(self, writer: Writer, *, keep_assumptions: bool) -> None:
        self._writer = writer
        self._dropped = _DROPPED - {Op.ASSUME_TRUE} if keep_assumptions else _DROPPED
        self._promises = () if keep_assumptions else _NO_OVERFLOW
        self._opencl = writer.binary.instruction_sets("OpenCL.std")
        self._read: dict[int, Function] = {}

    def flatten(
        self, kernel: int, before: Callable[[Cursor, Callable[[], object]], None] | None = None
    ) -> Function:
        """Its first block holds only values that the kernel took from the head as constants.

        `before` writes what is to come first, and is given what writes a copy of the kernel.
        """
        writer, original = self._writer, self._function(kernel)
        header = original.header
        self._flat = Function(Step(header.op, header.type, kernel, [0, header.args[1]]))
        self._start = Cursor(writer, self._flat)
        self._constants: dict[int, int] = {}
        self._same: dict[int, int] = {}  # values that only stand for another
        self._steps = 0
        for old in original.parameters:
            self._flat.parameters.append(Step(old.op, old.type, writer.new_id(old.type), []))
        cursor = Cursor(writer, self._flat)
        body = cursor.block.label
        arguments = [each.result for each in self._flat.parameters]
        write_copy = partial(self._call, cursor, [kernel], arguments, None)
        if before:
            before(cursor, write_copy)
        write_copy()
        cursor.emit(Op.RETURN)
        self._start.emit(Op.BRANCH, body)
        self._flat.tidy()
        self._flat.rename({value: self._original(value) for value in self._same})
        return self._flat

    def _original(self, value: int) -> int:
        while value in self._same:
            value = self._same[value]
        return value

    def _function(self, name: int) -> Function:
        if name not in self._read:
            writer = self._writer

            def is_long(kind: int) -> bool:
                return writer.long in (kind, writer.types.get(kind))

            self._read[name] = read_function(writer.binary.functions[name], is_long)
        return self._read[name]

    def _call(
        self, cursor: Cursor, stack: list[int], arguments: list[int], line: Line | None
    ) -> list[int]:
        """Write the last function of `stack` here. Returns the operands of a phi of its result."""
        writer, flat, callee = self._writer, self._flat, self._function(stack[-1])
        names = {label: writer.new_id() for label in callee.blocks}
        names.update(zip((each.result for each in callee.parameters), arguments, strict=True))
        for step in (*callee.variables, *callee.steps()):
            self._steps += 1
            if step.result:
                names[step.result] = writer.new_id(step.type)
                writer.copy_annotations(step.result, names[step.result], self._promises)
        if self._steps > MOST_STEPS:
            raise CompileError(
                f"with the functions that it calls written out, a kernel is over the limit of "
                f"{MOST_STEPS:,} instructions. Turn repeated calls into loops."
            )
        for old in callee.variables:
            flat.variables.append(Step(old.op, old.type, names[old.result], old.args[:1]))
            for initial in old.args[1:]:
                cursor.store(names[old.result], self._outer(initial))
        cursor.emit(Op.BRANCH, names[callee.first.label])
        after, returned, moved, phis = writer.new_id(), [], {}, []
        for block in callee.blocks.values():
            cursor.go_on_in(names[block.label])
            for old in block.steps:
                if old.op in self._dropped or self._is_prefetch(old):
                    continue
                step = self._copy(old, names, line)
                if step.op == Op.UNDEF:
                    self._same[step.result] = writer.null(step.type)
                elif step.op == Op.FUNCTION_CALL and not writer.imported_name(step.args[0]):
                    self._inline(cursor, stack, step)
                elif step.op in (Op.RETURN, Op.RETURN_VALUE):
                    returned += [*step.args, cursor.block.label]
                    cursor.emit(Op.BRANCH, after)
                else:
                    cursor.put(step)
                    phis += [step] * (step.op == Op.PHI)
                    if old in callee.hints:
                        flat.hints[step] = callee.hints[old]
            moved[names[block.label]] = cursor.block.label
        for phi in phis:
            phi.rename_sources(moved)
        cursor.go_on_in(after)
        return returned

    def _is_prefetch(self, step: Step) -> bool:
        args = step.args
        return step.op == Op.EXT_INST and args[0] in self._opencl and args[1] == codes.PREFETCH

    def _copy(self, old: Step, names: dict[int, int], line: Line | None) -> Step:
        args = old.args.copy()
        for place in old.id_places():
            args[place] = names.get(args[place]) or self._outer(args[place])
        result = old.result and names[old.result]
        return Step(old.op, old.type, result, args, old.line or line, old.case_words)

    def _outer(self, value: int) -> int:
        """A value from the head. A guard and its access could see an undefined one differently."""
        definition = self._writer.declared.get(value)
        if definition is None or definition.op not in (Op.UNDEF, Op.SPEC_CONSTANT_OP):
            return value
        kind, _, *rest = definition.operands
        if definition.op == Op.UNDEF:
            return self._writer.null(kind)
        if value not in self._constants:
            step = Step(rest[0], kind, self._writer.new_id(kind), rest[1:])
            step.rename({each: self._outer(each) for each in step.ids()})
            self._start.put(step)
            self._constants[value] = step.result
        return self._constants[value]

    def _inline(self, cursor: Cursor, stack: list[int], call: Step) -> None:
        writer = self._writer
        name, *arguments = call.args
        if name in stack:
            called = demangled(writer.binary.name_of(name)) or "a function"
            line = quote(writer.binary, *call.line[:2]) if call.line else ""
            raise CompileError(
                f"{called} calls itself, which no device can run. Write a loop.{line}"
            )
        cursor.line = call.line
        for place, parameter in enumerate(self._function(name).parameters):
            settings = writer.binary.settings(
                parameter.result, Op.DECORATE, Decoration.PARAMETER_ATTRIBUTE
            )
            if (Attribute.BY_VALUE,) in settings:
                copy = cursor.variable(writer.declared[parameter.type].operands[2])
                for alignment in writer.decoration(parameter.result, Decoration.ALIGNMENT) or ():
                    writer.decorate(copy, Decoration.ALIGNMENT, alignment)
                cursor.store(copy, cursor.load(arguments[place]))
                arguments[place] = copy
        returned = self._call(cursor, [*stack, name], arguments, call.line)
        if writer.declared[call.type].op != Op.TYPE_VOID:
            if len(returned) == 2:
                self._same[call.result] = returned[0]
            else:
                cursor.value(Op.PHI, call.type, *returned, result=call.result)
