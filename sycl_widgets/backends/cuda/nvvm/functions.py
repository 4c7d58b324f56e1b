"""Translates a function: its blocks, the branches between them, and its calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from sycl_widgets.backends.cuda.nvvm import instructions, work_items
from sycl_widgets.backends.cuda.nvvm.code import Code, Value
from sycl_widgets.backends.cuda.nvvm.declarations import Declarations
from sycl_widgets.backends.cuda.nvvm.types import I32, VOID
from sycl_widgets.spirv.binary import Instruction
from sycl_widgets.spirv.codes import Op

_BUILT_IN = 11
_BLOCK_ENDS = range(Op.BRANCH, Op.UNREACHABLE + 1)
_UNROLL, _DO_NOT_UNROLL, _PARTIAL_COUNT = 1, 2, 0x100
_WITH_A_NUMBER = 0xF8  # the loop controls whose numbers come before the partial count


def parameters(module: Declarations, code: Code, function: int) -> dict[int, Value]:
    return {
        operands[1]: Value(code, module.type(operands[0]), f"%v{operands[1]}")
        for op, operands in module.binary.functions[function]
        if op == Op.FUNCTION_PARAMETER
    }


def call(module: Declarations, code: Code, function: int, arguments: Sequence[Value]) -> Value:
    """Translates the function too, the first time."""
    name = f"sw$function{function}"
    if name not in module.symbols:
        module.require_defined(function)
        _Function(module, function).define(name)
    result = module.type(module.binary.functions[function][0].operands[0])
    return code.call(result, name, *arguments, Value(code, I32, work_items.RANK))


class _Function:
    def __init__(self, module: Declarations, function: int) -> None:
        self.module, self.code = module, Code(module.symbols)
        self.body = module.binary.functions[function]
        self.values = parameters(module, self.code, function)
        self.blocks: dict[int, list[Instruction]] = {}
        block: list[Instruction] = []
        for instruction in self.body[:-1]:
            if instruction.op == Op.LABEL:
                block = self.blocks[instruction.operands[0]] = []
                continue
            block.append(instruction)
            if instruction.op in _BLOCK_ENDS:
                block = []  # only debug information may follow
        self.order = self._in_order()
        self.sources: defaultdict[int, list[int]] = defaultdict(list)  # one for each edge
        self.phis: list[tuple[int, int, Instruction]] = []  # its line, its block and itself
        self.unrolling: dict[int, str] = {}  # by the first block of the loop

    def define(self, name: str) -> None:
        taken = list(map(str, self.values.values()))
        self.code.lines.append(f"br label %b{self.order[0]}")
        for label in self.order:
            self.code.lines.append(f"b{label}:")
            for instruction in self.blocks[label]:
                self._translate(label, instruction)
        for line, label, (_, (_, _, *pairs)) in self.phis:
            given = dict(zip(pairs[1::2], pairs[::2], strict=True))
            edges = (f"[{self._value(given[at]).text}, %b{at}]" for at in self.sources[label])
            self.code.lines[line] += ", ".join(edges)
        taken.append(f"i32 {work_items.RANK}")
        result = self.module.type(self.body[0].operands[0])
        self.code.define(name, f"internal {result} @{name}({', '.join(taken)}) convergent")

    def _in_order(self) -> list[int]:
        """The blocks that can be reached, each after those whose values it may use."""
        first = next(iter(self.blocks))
        finished, seen, path = [], {first}, [(first, self._targets(first))]
        while path:
            _, left = path[-1]
            if not left:
                finished.append(path.pop()[0])
            elif (target := left.pop()) not in seen:
                seen.add(target)
                path.append((target, self._targets(target)))
        return finished[::-1]

    def _targets(self, label: int) -> list[int]:
        op, operands = self.blocks[label][-1]
        if op == Op.SWITCH:
            return [operands[1], *(target for _, target in self._cases(operands))]
        if op == Op.BRANCH_CONDITIONAL:
            return list(operands[1:3])
        return list(operands) if op == Op.BRANCH else []

    def _cases(self, operands: Sequence[int]) -> list[tuple[int, int]]:
        selector = self.module.type(self.module.binary.definitions[operands[0]].operands[0])
        if selector.bits <= 32:
            return list(zip(operands[2::2], operands[3::2], strict=True))
        triples = zip(operands[2::3], operands[3::3], operands[4::3], strict=True)
        return [(high << 32 | low, target) for low, high, target in triples]

    def _value(self, target: int) -> Value:
        if target not in self.values:
            module = self.module
            if (number := module.setting(target, _BUILT_IN)) is None:
                found = module.constant(target)
                type = found.type
            else:
                type = module.type(module.binary.definitions[target].operands[0])
                found = work_items.built_in(self.code, number, module.type(type.pointee))
            self.values[target] = Value(self.code, type, found.text)
        return self.values[target]

    def _translate(self, label: int, instruction: Instruction) -> None:
        op, operands = instruction
        if op == Op.PHI:
            self.phis.append((len(self.code.lines), label, instruction))
            type = self.module.type(operands[0])
            self.values[operands[1]] = self.code.emit(type, f"phi {type} ")
        elif op == Op.FUNCTION_CALL:
            arguments = list(map(self._value, operands[3:]))
            self.values[operands[1]] = call(self.module, self.code, operands[2], arguments)
        elif op == Op.LOOP_MERGE:
            self._note_unrolling(label, *operands[2:])
        elif op == Op.LOOP_CONTROL:  # it stands before the branch back to the first block
            self._note_unrolling(min(self._targets(label), key=self.order.index), *operands)
        elif op in _BLOCK_ENDS:
            targets = self._targets(label)
            hint = next((self.unrolling[at] for at in targets if at in self.unrolling), "")
            self.code.emit(VOID, self._last(instruction) + hint)
            for target in targets:
                self.sources[target].append(label)
        elif found := instructions.translate(self.module, self.code, self._value, instruction):
            self.values[instruction.result or 0] = found

    def _note_unrolling(self, label: int, controls: int, *numbers: int) -> None:
        if controls & _DO_NOT_UNROLL:
            self.unrolling[label] = self.code.unrolling("disable")
        elif controls & _PARTIAL_COUNT:
            count = numbers[(controls & _WITH_A_NUMBER).bit_count()]
            self.unrolling[label] = self.code.unrolling("count", count)
        elif controls & _UNROLL:
            self.unrolling[label] = self.code.unrolling("enable")

    def _last(self, instruction: Instruction) -> str:
        op, operands = instruction
        if op == Op.BRANCH:
            return f"br label %b{operands[0]}"
        if op == Op.BRANCH_CONDITIONAL:
            return f"br {self._value(operands[0])}, label %b{operands[1]}, label %b{operands[2]}"
        if op == Op.SWITCH:
            selector = self._value(operands[0])
            cases = (f"{selector.like(n)}, label %b{to}" for n, to in self._cases(operands))
            return f"switch {selector}, label %b{operands[1]} [{' '.join(cases)}]"
        if op == Op.RETURN_VALUE:
            return f"ret {self._value(operands[0])}"
        return "ret void" if op == Op.RETURN else "unreachable"
