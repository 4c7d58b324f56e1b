"""What the work-items of a sub-group, which is a warp, do together.

`members` has a bit for each lane that takes part. The GPU waits for none that has returned.
"""

from __future__ import annotations

import functools

from sycl_widgets.backends.cuda.nvvm import types
from sycl_widgets.backends.cuda.nvvm.code import Code, Value, Variable
from sycl_widgets.backends.cuda.nvvm.folds import FOLDS, Fold
from sycl_widgets.backends.cuda.nvvm.integers import count_bits
from sycl_widgets.backends.cuda.nvvm.types import BOOL, I32, I64
from sycl_widgets.backends.cuda.nvvm.work_items import lanes, own_lane

REDUCE, INCLUSIVE, EXCLUSIVE, CLUSTERED = range(4)
_DISTANCES = (1, 2, 4, 8, 16)


def whole(code: Code) -> Value:
    return code.number(I32, -1)


def ballot(members: Value, condition: Value) -> Value:
    text = ".reg .pred p; setp.ne.u32 p, $1, 0; vote.sync.ballot.b32 $0, p, $2"
    return members.code.ptx(I32, text, condition.resized(I32), members)


def living(code: Code) -> Value:
    """Waits for the lanes that exist and have not returned, and tells which they are."""
    return ballot(whole(code), code.number(BOOL, True))


def active(code: Code) -> Value:
    """The lanes that took the same branches to get here."""
    return code.ptx(I32, "activemask.b32 $0")


def shuffle(members: Value, x: Value, lane: Value | int, mode: str = "idx") -> Value:
    """Another lane's x. In the modes "up", "down" and "bfly", `lane` is relative to this one."""
    code, type, lane = x.code, x.type, members.like(lane).resized(I32)
    if type.kind == "vector":
        return code.assembled(type, [shuffle(members, each, lane, mode) for each in x.lanes()])
    if type.kind == "pointer":
        return shuffle(members, x.cast("ptrtoint", I64), lane, mode).cast("inttoptr", type)
    if type.bits == 64:
        halves = x.cast("bitcast", types.vector(I32, 2))
        return shuffle(members, halves, lane, mode).cast("bitcast", type)
    bits = x.as_bits()
    text = f"shfl.sync.{mode}.b32 $0, $1, $2, {0 if mode == 'up' else 31}, $3"
    moved = code.ptx(I32, text, bits.resized(I32), lane, members)
    return moved.resized(bits.type).cast("bitcast", type)


def reduce_whole(fold: Fold, x: Value) -> Value:
    for distance in reversed(_DISTANCES):
        x = fold.combine(x, shuffle(whole(x.code), x, distance, "bfly"))
    return x


def _scan_whole(fold: Fold, kind: int, x: Value) -> Value:
    members, lane = whole(x.code), own_lane(x.code)
    for distance in _DISTANCES:
        earlier = shuffle(members, x, distance, "up")
        x = x.unless(lane.test("uge", distance), fold.combine(earlier, x))
    if kind == INCLUSIVE:
        return x
    return shuffle(members, x, 1, "up").unless(lane.test("eq", 0), fold.neutral(x))


def counted(code: Code, kind: int) -> Value:
    """The lanes whose values go into this one's result."""
    return whole(code) if kind == REDUCE else lanes(code, "le" if kind == INCLUSIVE else "lt")


def _one_by_one(fold: Fold, x: Value, members: Value, wanted: Value) -> Value:
    total, left = Variable(fold.neutral(x)), Variable(members)
    with x.code.loop(lambda: left.get().test("ne", 0)):
        lane = count_bits("cttz", left.get())
        more = fold.combine(total.get(), shuffle(members, x, lane))
        total.set((wanted >> lane).resized(BOOL).pick(more, total.get()))
        left.set(left.get() & left.get() - 1)
    return total.get()


def _fold(fold: Fold, kind: int, x: Value, members: Value) -> Value:
    with x.code.when(members.test("eq", -1)):
        x.code.leave(reduce_whole(fold, x) if kind == REDUCE else _scan_whole(fold, kind, x))
    return _one_by_one(fold, x, members, counted(x.code, kind))


def fold(name: str, kind: int, members: Value, x: Value) -> Value:
    return x.code.helper(
        f"warp{name}{kind}", functools.partial(_fold, FOLDS[name], kind), x, members
    )


def fold_clusters(name: str, size: Value, members: Value, x: Value) -> Value:
    code = x.code
    cluster = whole(code) >> (-size & 31) << (own_lane(code) & -size)
    write = functools.partial(_one_by_one, FOLDS[name])
    return code.helper(f"cluster{name}", write, x, members, cluster)
