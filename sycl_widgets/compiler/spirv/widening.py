"""C passes a float to printf as a double. Undone here, so that printing one needs no fp64."""

from __future__ import annotations

from collections import Counter

from sycl_widgets.spirv import codes
from sycl_widgets.spirv.binary import Binary, Instruction
from sycl_widgets.spirv.codes import Op


def print_floats_as_they_are(binary: Binary) -> Binary:
    sets = binary.instruction_sets("OpenCL.std")
    widened: set[int] = set()

    def before_widening(value: int) -> int:
        op, operands = binary.definitions[value]
        if op != Op.F_CONVERT or binary.definitions[operands[0]].operands[1:] != (64,):
            return value
        widened.add(value)
        return operands[2]

    def narrowed(instruction: Instruction) -> Instruction:
        op, operands = instruction
        if op != Op.EXT_INST or operands[2] not in sets or operands[3] != codes.PRINTF:
            return instruction
        return Instruction(op, (*operands[:4], *map(before_widening, operands[4:])))

    changed = list(map(narrowed, binary))
    if not widened:
        return binary
    mentions = Counter(word for i in changed if i.op not in codes.ANNOTATIONS for word in i.ids)
    return binary.rewritten(
        i for i in changed if i.result not in widened or mentions[i.operands[1]] > 1
    )
