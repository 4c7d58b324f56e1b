"""C passes a float to printf as a double. Undone here, so that printing one needs no fp64."""

from __future__ import annotations

import struct
from array import array
from collections import Counter

from sycl_widgets.spirv import codes
from sycl_widgets.spirv.binary import Binary, Instruction
from sycl_widgets.spirv.codes import Op


def print_floats_as_they_are(binary: Binary) -> Binary:
    sets = binary.instruction_sets("OpenCL.std")
    floats = binary.declared(Op.TYPE_FLOAT)
    widened: set[int] = set()
    added: list[Instruction] = []

    def before_widening(value: int) -> int:
        op, operands = binary.definitions[value]
        if binary.definitions[operands[0]] != (Op.TYPE_FLOAT, (operands[0], 64)):
            return value
        if op == Op.F_CONVERT:
            widened.add(value)
            return operands[2]
        if op != Op.CONSTANT:
            return value
        (number,) = struct.unpack("<d", struct.pack("<2I", *operands[2:]))
        single = array("f", [number])
        if single[0] != number:
            return value
        types = (each.operands for each in (*floats, *added) if each.op == Op.TYPE_FLOAT)
        kind = next((operands[0] for operands in types if operands[1] == 32), None)
        if kind is None:
            added.append(Instruction(Op.TYPE_FLOAT, (kind := binary.bound + len(added), 32)))
        bits = int.from_bytes(single.tobytes(), "little")
        added.append(Instruction(Op.CONSTANT, (kind, binary.bound + len(added), bits)))
        return added[-1].operands[1]

    def narrowed(instruction: Instruction) -> Instruction:
        op, operands = instruction
        if op != Op.EXT_INST or operands[2] not in sets or operands[3] != codes.PRINTF:
            return instruction
        return Instruction(op, (*operands[:4], *map(before_widening, operands[4:])))

    changed = list(map(narrowed, binary))
    if not widened and not added:
        return binary
    changed[len(binary.head) : len(binary.head)] = added
    mentions = Counter(word for i in changed if i.op not in codes.ANNOTATIONS for word in i.ids)
    kept = (i for i in changed if i.result not in widened or mentions[i.operands[1]] > 1)
    return binary.rewritten(kept, binary.bound + len(added))
