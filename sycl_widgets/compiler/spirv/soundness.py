"""Finds plain damage in a module, which a driver would answer by crashing or hanging."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from sycl_widgets.spirv import codes
from sycl_widgets.spirv.binary import Binary, Instruction, Unreadable
from sycl_widgets.spirv.codes import Op

_NEWEST_VERSION = 0x10600
_LARGEST_BOUND = 1 << 22
_BLOCK_ENDS = range(Op.BRANCH, Op.UNREACHABLE + 1)
# Those of which we know which operands are ids: memory, conversions, arithmetic and branches.
_UNDERSTOOD = {
    *range(Op.TYPE_VOID, Op.TYPE_VECTOR + 1),
    *range(Op.TYPE_ARRAY, Op.TYPE_FUNCTION + 1),
    *range(Op.CONSTANT_TRUE, Op.SPEC_CONSTANT + 1),
    *range(Op.FUNCTION, Op.PTR_ACCESS_CHAIN + 1),
    *range(Op.VECTOR_SHUFFLE, Op.COMPOSITE_INSERT + 1),
    *range(Op.U_CONVERT, Op.UNREACHABLE + 1),
}


def require_sound(module: Binary) -> None:
    if not 0x10000 <= module.header[1] <= _NEWEST_VERSION:
        raise Unreadable("is damaged, or of a version of SPIR-V after 1.6")
    understood = [i for i in module if i.op in _UNDERSTOOD]
    results = Counter(result for i in understood if (result := i.result) is not None)
    if not max(results, default=0) < module.bound <= _LARGEST_BOUND:
        raise Unreadable("is damaged: its ids do not agree with its header")
    for result, count in results.most_common(1):
        if count > 1:
            raise Unreadable(f"is damaged: it defines %{result} twice")
    # Any other instruction has its result, if it has one, among its first two operands.
    others = (i for i in module if i.op not in _UNDERSTOOD and i.op not in codes.NO_RESULT)
    defined = {*results, *(word for i in others for word in i.operands[:2])}
    for instruction in understood:
        for used in instruction.ids:
            if used not in defined:
                raise Unreadable(f"is damaged or cut short: it uses %{used} and never defines it")
    for target, function in module.functions.items():
        if not _is_in_blocks(function):
            raise Unreadable(f"is damaged: the blocks of its function %{target} are out of order")


def _is_in_blocks(function: Sequence[Instruction]) -> bool:
    ops = [i.op for i in function if i.op not in codes.WITHOUT_IDS and i.op != Op.EXT_INST]
    return all(
        (before in _BLOCK_ENDS or before in (Op.FUNCTION, Op.FUNCTION_PARAMETER))
        == (op in (Op.LABEL, Op.FUNCTION_PARAMETER, Op.FUNCTION_END))
        for before, op in pairwise(ops)
    )
