"""What the work-items of a work-group do together. Those that have returned are left out."""

from __future__ import annotations

import functools

from sycl_widgets.backends.cuda.nvvm import types, warps
from sycl_widgets.backends.cuda.nvvm.code import Code, Value, Variable
from sycl_widgets.backends.cuda.nvvm.folds import FOLDS, Fold
from sycl_widgets.backends.cuda.nvvm.types import BOOL, I32, I64, SHARED, VOID
from sycl_widgets.backends.cuda.nvvm.work_items import (
    WARP_SIZE,
    group_size,
    own_warp,
    place_in_group,
    warp_count,
)

# A slot for each warp, and one for a reduction's result. Only that last one is read after an
# operation's last barrier, and it is written only after the next operation's first.
_SLOTS = types.array(I64, WARP_SIZE + 1)
_RESULT = WARP_SIZE


def barrier(code: Code) -> None:
    """Unlike CUDA's usual one, it lets a warp's lanes arrive, or return, at different times."""
    code.call(VOID, "llvm.nvvm.barrier.sync", code.number(I32, 0))


def count(condition: Value) -> Value:
    """A barrier that tells for how many work-items the condition holds."""
    text = ".reg .pred p; setp.ne.u32 p, $1, 0; barrier.red.popc.u32 $0, 0, p"
    return condition.code.ptx(I32, text, condition.resized(I32))


def _slot(like: Value, position: Value | int) -> Value:
    code = like.code
    code.symbols["sw$slots"] = f"@sw$slots = internal addrspace(3) global {_SLOTS} undef, align 8"
    start = f"bitcast ({_SLOTS.address(SHARED)} @sw$slots to {types.pointer(SHARED)})"
    return Value(code, types.pointer(SHARED), start).advanced(I64, code.number(I32, 0) + position)


def _publish(name: str, members: Value, x: Value) -> None:
    """Put each warp's total in its slot."""
    code, total = x.code, warps.fold(name, warps.REDUCE, members, x)
    _slot(x, own_warp(code)).store(total)
    with code.when(count(code.number(BOOL, True)).test("ne", group_size(code))):
        with code.counting(members.like(0), warp_count(code)) as warp:  # some may be gone
            _slot(x, warp).store(FOLDS[name].neutral(x))
        barrier(code)
        _slot(x, own_warp(code)).store(total)
        barrier(code)


def _over_slots(fold: Fold, like: Value, end: Value) -> Value:
    total = Variable(fold.neutral(like))
    with like.code.counting(end.like(0), end) as warp:
        total.set(fold.combine(total.get(), _slot(like, warp).load(like.type)))
    barrier(like.code)
    return total.get()


def _reduce(name: str, x: Value) -> Value:
    """It starts as if every warp were whole, and learns at the first barrier whether they are."""
    code, fold = x.code, FOLDS[name]
    size, warp, lane = group_size(code), own_warp(code), place_in_group(code) & WARP_SIZE - 1
    _slot(x, warp).store(warps.reduce_whole(fold, x))
    with code.when(count((size & WARP_SIZE - 1).test("eq", 0)).test("eq", size)):
        with code.when(warp.test("eq", 0)):
            is_used = lane.test("ult", size / WARP_SIZE)
            part = is_used.pick(_slot(x, lane).load(x.type), fold.neutral(x))
            _slot(x, _RESULT).store(warps.reduce_whole(fold, part))
        barrier(code)
        code.leave(_slot(x, _RESULT).load(x.type))
    _publish(name, warps.living(code), x)
    return _over_slots(fold, x, warp_count(code))


def _scan(name: str, kind: int, x: Value) -> Value:
    fold, members = FOLDS[name], warps.living(x.code)
    within = warps.fold(name, kind, members, x)
    _publish(name, members, x)
    return fold.combine(_over_slots(fold, x, own_warp(x.code)), within)


def fold(name: str, kind: int, x: Value) -> Value:
    write = functools.partial(_scan, name, kind) if kind else functools.partial(_reduce, name)
    return x.code.helper(f"group{name}{kind}", write, x)


def _broadcast(x: Value, source: Value) -> Value:
    with x.code.when(place_in_group(x.code).test("eq", source)):
        _slot(x, 0).store(x)
    barrier(x.code)
    found = _slot(x, 0).load(x.type)
    barrier(x.code)
    return found


def broadcast(source: Value, x: Value) -> Value:
    return x.code.helper("broadcast", _broadcast, x, source)
