"""Finds, as the kernel runs, the region of a pointer that it has kept in memory or in an integer.

One that was stored in private memory has its region's number in bits that no address needs. Any
other belongs to the region that it points into, or else to the one that it ends.
"""

from __future__ import annotations

from collections.abc import Sequence

from sycl_widgets.compiler.guards.regions import Memory, Regions
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.reports.legend import REGION_SHIFT
from sycl_widgets.spirv.codes import Op

LAST_TAG = 0xFE  # some drivers' addresses have all of these bits set
_TAG_SHIFT = 48
_TAG_BITS = 0xFF << _TAG_SHIFT


def tagged(cursor: Cursor, pointer: int, code: int) -> int:
    writer = cursor.writer
    address = cursor.value(Op.CONVERT_PTR_TO_U, writer.long, pointer)
    tag = cursor.compute(
        Op.SHIFT_LEFT, cursor.as_long(code, Op.U_CONVERT), cursor.u64(_TAG_SHIFT - REGION_SHIFT)
    )
    bare = cursor.compute(Op.BITWISE_AND, address, cursor.u64(~_TAG_BITS))
    both = cursor.compute(Op.BITWISE_OR, bare, tag)
    return cursor.value(Op.CONVERT_U_TO_PTR, writer.types[pointer], both)


def find(
    cursor: Cursor, regions: Regions, step: Step, memories: Sequence[Memory], storage: int
) -> tuple[int, int]:
    """Write the step, and take any tag off the pointer that it gives. Returns code and offset."""
    writer, pointer = cursor.writer, step.result
    step.result = writer.new_id(step.type)
    cursor.put(step)
    address = cursor.value(Op.CONVERT_PTR_TO_U, writer.long, step.result)
    bits = cursor.compute(Op.BITWISE_AND, address, cursor.u64(_TAG_BITS))
    real = [memory for memory in memories if memory.base]
    starts = [regions.address(memory, storage) for memory in real]
    offsets = [cursor.compute(Op.I_SUB, address, start) for start in starts]
    code = cursor.u32(0)
    # Later tests outrank earlier ones.
    for test in (Op.I_EQUAL, Op.U_LESS_THAN):
        for memory, offset in zip(real, offsets, strict=True):
            is_it = cursor.test(test, offset, regions.count(memory))
            code = cursor.select(is_it, regions.code(memory), code)
    for memory in real:
        is_it = cursor.test(Op.I_EQUAL, bits, cursor.u64(regions.number(memory) << _TAG_SHIFT))
        code = cursor.select(is_it, regions.code(memory), code)
    start = cursor.u64(0)
    for memory, its_start in zip(real, starts, strict=True):
        start = cursor.select(cursor.test(Op.I_EQUAL, code, regions.code(memory)), its_start, start)
    spare = cursor.u64(64 - _TAG_SHIFT)
    high = cursor.compute(Op.SHIFT_LEFT, cursor.compute(Op.I_SUB, address, start), spare)
    offset = cursor.compute(Op.SHIFT_RIGHT_ARITHMETIC, high, spare)
    bare = cursor.compute(Op.I_ADD, start, offset)
    cursor.value(Op.CONVERT_U_TO_PTR, step.type, bare, result=pointer)
    return code, offset
