"""A function as blocks of steps, in a form that can be changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sycl_widgets.spirv import codes
from sycl_widgets.spirv.binary import Instruction
from sycl_widgets.spirv.codes import Op


class Line(NamedTuple):
    quote: int  # the id of an OpString, as `lines.py` writes them
    number: int
    column: int  # of a call; 0 if it is not known


@dataclass(slots=True, eq=False)
class Step:
    """An instruction. `type` and `result` are 0 if it has none."""

    op: int
    type: int
    result: int
    args: list[int]
    line: Line | None = None
    case_words: int = 1  # the size of each of a switch's numbers

    def id_places(self) -> Sequence[int]:
        """Which of `args` are ids."""
        count = len(self.args)
        if self.op == Op.SWITCH:
            return [0, *range(1, count, self.case_words + 1)]
        literals = codes.LITERALS.get(self.op)
        if literals is None:
            return range(count)
        if self.op == Op.EXT_INST and self.args[1] in codes.ENDING_IN_A_LITERAL:
            count -= 1
        skipped = 2 if self.result else 0
        places = list(range(-skipped, count))
        del places[literals]
        return places[skipped:]

    def ids(self) -> list[int]:
        return [self.args[place] for place in self.id_places()]

    def rename(self, names: Mapping[int, int]) -> None:
        args = self.args
        for place in self.id_places():
            args[place] = names.get(args[place], args[place])

    def incoming(self) -> list[tuple[int, int]]:
        """A phi's values, each with the block that it comes from."""
        return list(zip(self.args[::2], self.args[1::2], strict=True))

    def rename_sources(self, names: Mapping[int, int]) -> None:
        """Tell a phi that the ends of some blocks now lie in others."""
        self.args[1::2] = [names.get(label, label) for label in self.args[1::2]]

    def instruction(self) -> Instruction:
        start = (self.type, self.result) if self.result else ()
        return Instruction(self.op, (*start, *self.args))


@dataclass(slots=True, eq=False)
class Block:
    label: int
    steps: list[Step] = field(default_factory=list)

    @property
    def end(self) -> Step:
        return self.steps[-1]

    @property
    def targets(self) -> list[int]:
        end = self.end
        if end.op == Op.BRANCH:
            return end.args
        return end.ids()[1:] if end.op in (Op.BRANCH_CONDITIONAL, Op.SWITCH) else []

    @property
    def phis(self) -> list[Step]:
        found = []
        for step in self.steps:
            if step.op != Op.PHI:
                break
            found.append(step)
        return found


@dataclass(eq=False)
class Function:
    """The first block is where it starts. `variables` are its private ones."""

    header: Step
    parameters: list[Step] = field(default_factory=list)
    variables: list[Step] = field(default_factory=list)
    blocks: dict[int, Block] = field(default_factory=dict)
    # What the source says of a loop's unrolling, by the branch that leads back to its start.
    hints: dict[Step, list[int]] = field(default_factory=dict)

    @property
    def first(self) -> Block:
        return next(iter(self.blocks.values()))

    def steps(self) -> Iterator[Step]:
        for block in self.blocks.values():
            yield from block.steps

    def add_block(self, label: int) -> Block:
        block = self.blocks[label] = Block(label)
        return block

    def rename(self, names: Mapping[int, int]) -> None:
        """Have every step use other values."""
        for step in self.steps():
            if not names.keys().isdisjoint(step.args):
                step.rename(names)

    def sources(self) -> dict[int, list[int]]:
        """The blocks that lead to each block."""
        found: dict[int, list[int]] = {label: [] for label in self.blocks}
        for block in self.blocks.values():
            for target in block.targets:
                found[target].append(block.label)
        return found

    def tidy(self) -> None:
        """Drop what cannot be reached, and put each block after those that it needs."""
        order = in_order(self.first.label, lambda label: self.blocks[label].targets)
        self.blocks = {label: self.blocks[label] for label in order}
        for label, sources in self.sources().items():
            for phi in self.blocks[label].phis:
                values = {source: value for value, source in phi.incoming()}
                phi.args = [word for source in sources for word in (values[source], source)]

    def join_edges(self, new_label: Callable[[], int]) -> None:
        """Let no two edges from one block reach a phi. SPIR-V would list that once, LLVM twice."""
        for block in list(self.blocks.values()):
            for target, edges in Counter(block.targets).items():
                if edges > 1 and (phis := self.blocks[target].phis):
                    between = self.add_block(new_label())
                    between.steps.append(Step(Op.BRANCH, 0, 0, [target]))
                    block.end.rename({target: between.label})
                    for phi in phis:
                        phi.rename_sources({block.label: between.label})

    def instructions(self) -> Iterator[Instruction]:
        yield from (step.instruction() for step in (self.header, *self.parameters))
        variables = self.variables
        for block in self.blocks.values():
            yield Instruction(Op.LABEL, (block.label,))
            yield from (step.instruction() for step in (*variables, *block.steps[:-1]))
            variables = []
            if block.end in self.hints:
                yield Instruction(Op.LOOP_CONTROL, tuple(self.hints[block.end]))
            yield block.end.instruction()
        yield Instruction(Op.FUNCTION_END, ())


def in_order(start: int, targets: Callable[[int], Iterable[int]]) -> list[int]:
    """What `start` leads to, each before its targets unless the way there closes a loop."""
    finished, seen = [], {start}
    stack = [(start, reversed(list(targets(start))))]
    while stack:
        node, untried = stack[-1]
        for target in untried:
            if target not in seen:
                seen.add(target)
                stack.append((target, reversed(list(targets(target)))))
                break
        else:
            finished.append(node)
            stack.pop()
    return finished[::-1]


def read_function(instructions: Sequence[Instruction], is_long: Callable[[int], bool]) -> Function:
    """`is_long` says whether a type is a 64-bit one."""
    function = Function(_step(instructions[0], None))
    steps, label = function.parameters, 0
    line: Line | None = None
    hint: list[int] = []
    unrolled: dict[int, list[int]] = {}
    types: dict[int, int] = {}
    for instruction in instructions[1:-1]:
        op, operands = instruction
        if op == Op.LABEL:
            label = operands[0]
            steps = function.add_block(label).steps
        elif op == Op.LINE:
            line = Line(*operands)
        elif op == Op.NO_LINE:
            line = None
        elif op == Op.LOOP_CONTROL:
            hint = list(operands)
        elif op == Op.LOOP_MERGE:
            if operands[2]:
                unrolled[label] = list(operands[2:])
        elif op != Op.SELECTION_MERGE:
            step = _step(instruction, line)
            types[step.result] = step.type
            (function.variables if op == Op.VARIABLE else steps).append(step)
            if op == Op.SWITCH:
                step.case_words = 1 + is_long(types.get(operands[0], operands[0]))
            elif op in (Op.BRANCH, Op.BRANCH_CONDITIONAL):
                back = next((unrolled[to] for to in step.args[-2:] if to in unrolled), None)
                if hint or back:
                    function.hints[step], hint = hint or back or [], []
    return function


def _step(instruction: Instruction, line: Line | None) -> Step:
    op, operands = instruction
    if op in codes.NO_RESULT:
        return Step(op, 0, 0, list(operands), line)
    return Step(op, operands[0], operands[1], list(operands[2:]), line)
