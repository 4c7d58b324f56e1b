"""Which memory each kind of instruction touches."""

from __future__ import annotations

from typing import NamedTuple

from sycl_widgets.compiler.demangling import demangled
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.sizes import CHAINS, POINTER_CASTS, Offset
from sycl_widgets.compiler.spirv.uses import quote
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.codes import Access, BuiltIn, Op

ATOMICS = {
    *range(Op.ATOMIC_LOAD, Op.ATOMIC_XOR + 1),
    *(Op.ATOMIC_FLAG_TEST_AND_SET, Op.ATOMIC_FLAG_CLEAR),
    *(Op.ATOMIC_F_MIN, Op.ATOMIC_F_MAX, Op.ATOMIC_F_ADD),
}
# These take a pointer, and do not follow it.
_HARMLESS = {
    *CHAINS,
    *POINTER_CASTS,
    *(Op.PHI, Op.SELECT, Op.CONVERT_PTR_TO_U, Op.COMPOSITE_CONSTRUCT, Op.COMPOSITE_INSERT),
    *(Op.PTR_EQUAL, Op.PTR_NOT_EQUAL, Op.PTR_DIFF, Op.GENERIC_PTR_MEM_SEMANTICS),
    Op.GROUP_WAIT_EVENTS,
}
# Of OpenCL.std: fract, frexp, lgamma_r, modf, remquo and sincos, and the vector loads and stores.
_WITH_SECOND_RESULT = {30, 31, 36, 45, 52, 58}
_VECTOR_LOADS, _VECTOR_STORES = {171, 173, 174, 179}, {172, 175, 176, 177, 178, 180, 181}
_ALIGNED_VECTORS = {179, 180, 181}


class Touch(NamedTuple):
    pointer: int
    writes: bool
    size: int  # in bytes
    alignment: int
    beyond: Offset = Offset()  # what is added to the pointer first
    times: int = 0  # the id of a number that multiplies `size`, if there is one
    stride: int = 0  # the id of the distance between those elements, if it is not 1


def touches(draft: Draft, step: Step) -> list[Touch]:
    """Raises if it follows a pointer in a way that is not known here."""
    op, args, sizes = step.op, step.args, draft.sizes
    if op in (Op.LOAD, Op.STORE):
        return [_whole(draft, args[0], op == Op.STORE, _stated(args[1 + (op == Op.STORE) :]))]
    if op in ATOMICS:
        return [_whole(draft, args[0], op != Op.ATOMIC_LOAD)]
    if op == Op.COPY_MEMORY:
        return [_whole(draft, args[n], not n, _stated(args[2:], n)) for n in (1, 0)]
    if op == Op.COPY_MEMORY_SIZED:
        size = draft.writer.number(args[2])
        length, count = (1, args[2]) if size is None or size < 0 else (size, 0)
        return [
            Touch(args[n], not n, length, _stated(args[3:], n) or 1, times=count) for n in (1, 0)
        ]
    if op == Op.GROUP_ASYNC_COPY:
        _, target, source, count, stride, _ = args
        return [
            _whole(draft, pointer, pointer == target)._replace(
                size=sizes.layout(sizes.pointee(pointer)).size,
                times=count,
                stride=0 if sizes.storage(pointer) == codes.Storage.LOCAL else stride,
            )
            for pointer in (source, target)
        ]
    if op in (Op.SUB_GROUP_BLOCK_READ, Op.SUB_GROUP_BLOCK_WRITE):
        kind = step.type or draft.writer.types[args[1]]
        lanes = draft.once.load(draft.writer.built_in(BuiltIn.SUB_GROUP_MAX_SIZE))
        return [
            _whole(draft, args[0], not step.type)._replace(size=sizes.touched(kind), times=lanes)
        ]
    called = draft.library_call(step)
    if called in _WITH_SECOND_RESULT:
        return [_whole(draft, args[-1], True)]
    if called in _VECTOR_LOADS or called in _VECTOR_STORES:
        return [_vector(draft, step, called in _VECTOR_STORES)]
    if op in _HARMLESS or called == codes.PRINTF or draft.request(step):
        return []
    if any(map(sizes.is_pointer, step.ids())):
        is_virtual = op == Op.FUNCTION_POINTER_CALL
        unnamed = "a virtual function" if is_virtual else f"SPIR-V's instruction {op}"
        name = demangled(draft.writer.imported_name(args[0])) or unnamed
        raise CompileError(
            f"{draft.signature.name} hands a pointer to {name}, whose accesses cannot be guarded. "
            "Do without it, or compile with --unchecked or checked=False."
            + (quote(draft.writer.binary, *step.line[:2]) if step.line else "")
        )
    return []


def _whole(draft: Draft, pointer: int, writes: bool, alignment: int = 0) -> Touch:
    kind = draft.sizes.pointee(pointer)
    size, natural = draft.sizes.touched(kind), draft.sizes.layout(kind).alignment
    return Touch(pointer, writes, size, alignment or natural)


def _stated(operands: list[int], which: int = 0) -> int:
    """The alignment in some memory operands. A copy may have a second one for its source."""
    if not operands or not operands[0] & Access.ALIGNED:
        return 0
    is_plain = operands[0] <= Access.VOLATILE | Access.ALIGNED
    return (which and is_plain and _stated(operands[2:])) or operands[1]


def _vector(draft: Draft, step: Step, writes: bool) -> Touch:
    index, pointer = step.args[2 + writes : 4 + writes]
    _, lanes = draft.sizes.lanes(draft.writer.types[step.args[2]] if writes else step.type)
    item = draft.sizes.layout(draft.sizes.pointee(pointer)).size
    is_aligned = step.args[1] in _ALIGNED_VECTORS
    stride = item * (4 if is_aligned and lanes == 3 else lanes)
    alignment = stride if is_aligned else item
    return Touch(pointer, writes, item * lanes, alignment, Offset(0, ((index, stride),)))
