"""Makes a new binary out of an old one's declarations, more of them, and new functions."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence

from sycl_widgets.compiler.spirv.functions import Function, Step
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.binary import Binary, Instruction, text_operands
from sycl_widgets.spirv.codes import BuiltIn, Capability, Decoration, Mode, Op, Storage

_IMPORTED = 1
_ALL_VARIABLES_LISTED = 0x10400  # before this version, an entry point lists only its inputs
_FOR_DEBUGGERS = {*range(Op.SOURCE_CONTINUED, Op.LINE + 1), Op.MODULE_PROCESSED}
_DECORATIONS = {
    *(Op.DECORATE, Op.MEMBER_DECORATE, Op.DECORATE_ID, Op.DECORATE_STRING),
    *(Op.MEMBER_DECORATE_STRING, Op.DECORATION_GROUP, Op.GROUP_DECORATE),
}
_MAY_POINT = {
    *(Op.VARIABLE, Op.CONSTANT_COMPOSITE, Op.SPEC_CONSTANT_COMPOSITE, Op.SPEC_CONSTANT_OP),
}
_SETTINGS = (Op.EXT_INST_IMPORT, Op.MEMORY_MODEL)
_EXTENSIONS = {
    Capability.EXPECT_ASSUME: "SPV_KHR_expect_assume",
    Capability.FUNCTION_POINTERS: "SPV_INTEL_function_pointers",
    Capability.LOOP_CONTROLS: "SPV_INTEL_unstructured_loop_controls",
    Capability.MORE_GROUP_FOLDS: "SPV_KHR_uniform_group_instructions",
}
_BUILT_IN_NAMES = {
    BuiltIn.GROUP_COUNT: "NumWorkgroups",
    BuiltIn.GROUP_SIZE: "WorkgroupSize",
    BuiltIn.GROUP_ID: "WorkgroupId",
    BuiltIn.LOCAL_ID: "LocalInvocationId",
    BuiltIn.GLOBAL_ID: "GlobalInvocationId",
    BuiltIn.GLOBAL_SIZE: "GlobalSize",
    BuiltIn.SUB_GROUP_MAX_SIZE: "SubgroupMaxSize",
    BuiltIn.SUB_GROUP_ID: "SubgroupId",
    BuiltIn.SUB_GROUP_LOCAL_ID: "SubgroupLocalInvocationId",
}


class Writer:
    def __init__(self, binary: Binary) -> None:
        self.binary = binary
        self.functions: list[Function] = []
        self.declared: dict[int, Instruction] = {}  # types, constants and variables
        self.types: dict[int, int] = {}  # of every value
        self._next_id = binary.bound
        self._capabilities = [Capability.INT8, Capability.INT64, Capability.GENERIC_POINTER]
        self._decorations: list[Instruction] = []
        self._modes: dict[tuple[int, ...], int] = {}  # by kernel and kind
        self._added: list[Instruction] = []
        self._imported: dict[str, Function] = {}
        # A binary may hold each plain type only once.
        self._known: dict[tuple[int, ...], int] = {}
        for instruction in binary.head:
            if (result := instruction.result) is not None and instruction.op != Op.STRING:
                self._note(instruction, result)
        self.bool = self.type(Op.TYPE_BOOL)
        self.byte, self.int, self.long = (self.type(Op.TYPE_INT, bits, 0) for bits in (8, 32, 64))

    def _note(self, instruction: Instruction, result: int) -> None:
        op, operands = self.declared[result] = instruction
        if op not in codes.RESULT_FIRST:
            self.types[result] = operands[0]
            if op in (Op.CONSTANT, Op.CONSTANT_NULL, Op.CONSTANT_TRUE, Op.CONSTANT_FALSE):
                self._known[op, operands[0], *operands[2:]] = result
        elif op != Op.TYPE_STRUCT:
            self._known[op, *operands[1:]] = result

    def new_id(self, kind: int = 0) -> int:
        result = self._next_id
        self._next_id += 1
        self.types[result] = kind
        return result

    def require(self, capability: Capability) -> None:
        self._capabilities.append(capability)

    def set_mode(self, kernel: Function, mode: Mode, value: int) -> None:
        self._modes[kernel.header.result, mode] = value

    def declare(self, op: Op, before: Sequence[int], after: Sequence[int] = ()) -> int:
        """Something new in the head; its id goes between those operands."""
        result = self.new_id()
        self._added.append(Instruction(op, (*before, result, *after)))
        self._note(self._added[-1], result)
        return result

    def type(self, op: Op, *details: int) -> int:
        return self._known.get((op, *details)) or self.declare(op, (), details)

    def pointer(self, storage: int, pointee: int) -> int:
        return self.type(Op.TYPE_POINTER, storage, pointee)

    def number_type(self, element: str) -> int:
        """From a NumPy code such as "f4"."""
        bits = 8 * int(element[1:])
        if element[0] != "f":
            if bits == 16:
                self.require(Capability.INT16)
            return self.type(Op.TYPE_INT, bits, 0)
        if bits == 64:
            self.require(Capability.FLOAT64)
        return self.type(Op.TYPE_FLOAT, bits)

    def constant(self, integer_type: int, value: int) -> int:
        bits = self.declared[integer_type].operands[1]
        value %= 1 << bits
        words = (value % 2**32, value >> 32) if bits == 64 else (value,)
        known = self._known.get((Op.CONSTANT, integer_type, *words))
        return known or self.declare(Op.CONSTANT, (integer_type,), words)

    def null(self, kind: int) -> int:
        return self._known.get((Op.CONSTANT_NULL, kind)) or self.declare(Op.CONSTANT_NULL, (kind,))

    def truth(self, value: bool) -> int:
        op = Op.CONSTANT_TRUE if value else Op.CONSTANT_FALSE
        return self._known.get((op, self.bool)) or self.declare(op, (self.bool,))

    def number(self, value: int) -> int | None:
        """The value of an integer constant, as a signed one. None for anything else."""
        if value not in self.declared or value not in self.types:
            return None
        op, (kind, _, *words) = self.declared[value]
        of_kind = self.declared.get(kind)
        if op not in (Op.CONSTANT, Op.CONSTANT_NULL) or not of_kind or of_kind.op != Op.TYPE_INT:
            return None
        half = 1 << of_kind.operands[1] - 1
        return (sum(word << 32 * n for n, word in enumerate(words)) + half) % (2 * half) - half

    def decorate(self, target: int, kind: Decoration, *values: int) -> None:
        self._add_decoration(Instruction(Op.DECORATE, (target, kind, *values)))

    def copy_annotations(self, source: int, target: int, without: Container[int]) -> None:
        for op, operands in self.binary.annotations.get(source, ()):
            if op == Op.NAME:
                self.binary.annotations[target].append(Instruction(op, (target, *operands[1:])))
            elif op == Op.DECORATE and operands[1] not in without:
                self._add_decoration(Instruction(op, (target, *operands[1:])))

    def _add_decoration(self, decoration: Instruction) -> None:
        self._decorations.append(decoration)
        self.binary.annotations[decoration.operands[0]].append(decoration)

    def decoration(self, target: int, kind: Decoration) -> tuple[int, ...] | None:
        return next(iter(self.binary.settings(target, Op.DECORATE, kind)), None)

    def imported_name(self, target: int) -> str:
        """The name under which a function or a variable is imported, or ""."""
        linkage = self.decoration(target, Decoration.LINKAGE)
        is_imported = linkage is not None and linkage[-1] == _IMPORTED
        return Instruction(Op.STRING, linkage or ()).text(0) if is_imported else ""

    def built_in(self, which: BuiltIn) -> int:
        """The variable that holds it."""
        for variable, (op, _) in self.declared.items():
            if op == Op.VARIABLE and self.decoration(variable, Decoration.BUILT_IN) == (which,):
                return variable
        is_scalar = which >= BuiltIn.SUB_GROUP_SIZE
        kind = self.int if is_scalar else self.type(Op.TYPE_VECTOR, self.long, 3)
        variable = self.declare(Op.VARIABLE, (self.pointer(Storage.INPUT, kind),), (Storage.INPUT,))
        self.require(Capability.LINKAGE)
        name = text_operands(f"__spirv_BuiltIn{_BUILT_IN_NAMES[which]}")
        self.decorate(variable, Decoration.BUILT_IN, which)
        self.decorate(variable, Decoration.CONSTANT)
        self.decorate(variable, Decoration.LINKAGE, *name, _IMPORTED)
        return variable

    def new_function(self, result_type: int, types: Sequence[int]) -> Function:
        signature = self.type(Op.TYPE_FUNCTION, result_type, *types)
        function = Function(Step(Op.FUNCTION, result_type, self.new_id(), [0, signature]))
        function.parameters = [Step(Op.FUNCTION_PARAMETER, t, self.new_id(t), []) for t in types]
        self.functions.append(function)
        return function

    def imported_function(self, name: str, result_type: int, types: Sequence[int]) -> int:
        if name not in self._imported:
            function = self._imported[name] = self.new_function(result_type, types)
            self.functions.remove(function)
            self.require(Capability.LINKAGE)
            link = text_operands(name)
            self.decorate(function.header.result, Decoration.LINKAGE, *link, _IMPORTED)
        return self._imported[name].header.result

    def variables_behind(self, ids: Iterable[int]) -> list[int]:
        """The variables of the head that are among these, or that their values point to."""
        seen: dict[int, None] = {}
        unread = [each for each in ids if each in self.declared]
        while unread:
            if (value := unread.pop()) not in seen:
                seen[value] = None
                instruction = self.declared[value]
                if instruction.op in _MAY_POINT:
                    unread += (each for each in instruction.ids[2:] if each in self.declared)
        return [value for value in seen if self.declared[value].op == Op.VARIABLE]

    def finish(self) -> Binary:
        """With the functions written here, in place of all that the old one defined."""
        if any(function.hints for function in self.functions):
            self.require(Capability.LOOP_CONTROLS)
        imported = (f for name, f in self.binary.functions.items() if self.imported_name(name))
        code = [i for function in imported for i in function]
        code += (i for function in self._imported.values() for i in function.instructions())
        for function in self.functions:
            function.join_edges(self.new_id)
            function.tidy()
            code += function.instructions()
        return self.binary.rewritten([*self._head(), *code], self._next_id)

    def _head(self) -> Iterator[Instruction]:
        head = self.binary.head
        capabilities = (Instruction(Op.CAPABILITY, (each,)) for each in self._capabilities)
        yield from dict.fromkeys([*self.binary.declared(Op.CAPABILITY), *capabilities])
        needed = filter(None, map(_EXTENSIONS.get, self._capabilities))
        extensions = (Instruction(Op.EXTENSION, text_operands(name)) for name in needed)
        yield from dict.fromkeys([*self.binary.declared(Op.EXTENSION), *extensions])
        yield from (i for i in head if i.op in _SETTINGS)
        yield from self._entry_points()
        modes = (i for i in head if i.op in (Op.EXECUTION_MODE, Op.EXECUTION_MODE_ID))
        yield from (i for i in modes if i.operands[:2] not in self._modes)
        yield from (Instruction(Op.EXECUTION_MODE, (*key, n)) for key, n in self._modes.items())
        yield from (Instruction(op, said[:2]) for op, said in self.binary.declared(Op.SOURCE))
        yield from (i for i in head if i.op in _DECORATIONS)
        yield from self._decorations
        done = {*_FOR_DEBUGGERS, *_DECORATIONS, *_SETTINGS, *range(Op.EXTENSION, Op.TYPE_VOID)}
        yield from (i for i in head if i.op not in done and i.op != Op.EXECUTION_MODE_ID)
        yield from self._added

    def _entry_points(self) -> Iterator[Instruction]:
        lists_all = self.binary.header[1] >= _ALL_VARIABLES_LISTED
        written = {function.header.result: function for function in self.functions}
        for entry in self.binary.declared(Op.ENTRY_POINT):
            if function := written.get(entry.operands[1]):
                used = self.variables_behind({i for s in function.steps() for i in s.ids()})
                listed = (
                    variable
                    for variable in used
                    if lists_all or self.declared[variable].operands[2] == Storage.INPUT
                )
                name = text_operands(entry.text(2))
                yield Instruction(entry.op, (*entry.operands[:2], *name, *listed))
