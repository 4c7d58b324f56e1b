"""SPIR-V's barriers and group instructions, in terms of warps and work-groups."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable

from sycl_widgets.backends.cuda.nvvm import atomics, memory, warps, work_groups, work_items
from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.folds import FOLDS
from sycl_widgets.backends.cuda.nvvm.integers import count_bits
from sycl_widgets.backends.cuda.nvvm.names import unsupported
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step
from sycl_widgets.backends.cuda.nvvm.types import BOOL, I8, I32, I64, SHARED, VOID
from sycl_widgets.backends.cuda.nvvm.work_items import WARP_SIZE, own_lane
from sycl_widgets.spirv.codes import Op

_CPP_SOURCE, _BALLOT_CAPABILITY = 4, 64


def _in_warp(step: Step) -> bool:
    scope = step.known(0, atomics.WORK_GROUP)
    if scope < atomics.WORK_GROUP:
        raise unsupported("a barrier or a collective over more than a work-group")
    return scope >= atomics.SUB_GROUP


def _wait(step: Step) -> None:
    if _in_warp(step):
        step.code.ptx(VOID, "bar.warp.sync -1")
    else:
        work_groups.barrier(step.code)


def _barrier(step: Step) -> None:
    scope, order = atomics.scope_and_order(step, 1)
    if scope < atomics.WORK_GROUP:
        atomics.fence(step, scope, order)
    _wait(step)


def _holds_for_any(step: Step, condition: Value) -> Value:
    if _in_warp(step):
        return warps.ballot(warps.whole(step.code), condition).test("ne", 0)
    return work_groups.count(condition).test("ne", 0)


def _broadcast(step: Step) -> Value:
    x, source = step.values(1)
    if _in_warp(step):
        return warps.shuffle(warps.whole(step.code), x, source)
    index = [axis.resized(I32) for axis in source.lanes()]
    place = work_items.place_in_group(step.code, index + [index[0].like(0)] * 2)
    return step.each_lane(functools.partial(work_groups.broadcast, place), x)


def _fold(name: str, uniform: bool, step: Step) -> Value:
    kind, x = step.operands[1], step.value(2)
    if not _in_warp(step):
        return step.each_lane(functools.partial(work_groups.fold, name, kind), x)
    members = warps.living(step.code) if uniform else warps.active(step.code)
    if kind == warps.CLUSTERED:
        size = step.value(3).resized(I32)
        return step.each_lane(functools.partial(warps.fold_clusters, name, size, members), x)
    return step.each_lane(functools.partial(warps.fold, name, kind, members), x)


def _async_copy(step: Step) -> Value:
    """It is done at once, and the wait for it is a barrier."""
    target, source, length, stride, event = step.values(1)
    item, in_warp = step.pointee(target), _in_warp(step)

    def write(target: Value, source: Value, length: Value, stride: Value) -> None:
        code = target.code
        own = own_lane(code) if in_warp else work_items.place_in_group(code)
        size = count_bits("ctpop", warps.living(code)) if in_warp else work_items.group_size(code)
        with code.counting(own.resized(I64), length, size.resized(I64)) as position:
            near, far = position * item.size, position * stride * item.size
            to, start = (near, far) if target.type.space == SHARED else (far, near)
            ends = target.advanced(I8, to), source.advanced(I8, start)
            memory.copy(*ends, position.like(item.size), item.alignment)

    name = f"copy{item.size}_{item.alignment}_{in_warp:d}"
    step.code.helper(name, write, target, source, length.resized(I64), stride.resized(I64))
    return event


def _shuffling(step: Step) -> Value:
    """The lanes of a shuffle. SYCL's sub-groups all come to it, though perhaps not yet together."""
    binary = step.module.binary
    is_sycl = any(i.operands[0] == _CPP_SOURCE for i in binary.declared(Op.SOURCE))
    may_split = any(i.operands[0] == _BALLOT_CAPABILITY for i in binary.declared(Op.CAPABILITY))
    return warps.whole(step.code) if is_sycl and not may_split else warps.active(step.code)


def _shuffle(mode: str, start: int, step: Step) -> Value:
    return warps.shuffle(_shuffling(step), step.value(start), step.value(start + 1), mode)


def _shuffle_across_two(forward: bool, step: Step) -> Value:
    lower, upper, distance = step.values()
    lane = own_lane(step.code) + (distance if forward else distance.like(WARP_SIZE) - distance)
    members = _shuffling(step)
    from_lower, from_upper = (warps.shuffle(members, each, lane) for each in (lower, upper))
    return lane.test("ult", WARP_SIZE).pick(from_lower, from_upper)


def _rotate(step: Step) -> Value:
    x, distance, *cluster = step.values(1)
    lane = own_lane(step.code)
    within = (cluster[0].resized(I32) if cluster else lane.like(WARP_SIZE)) - 1
    source = lane & ~within | lane + distance.resized(I32) & within
    return warps.shuffle(_shuffling(step), x, source)


def _block(step: Step, item_count: int) -> list[Value]:
    base, lane = step.value(0), own_lane(step.code)
    return [base.advanced(step.pointee(base), lane + WARP_SIZE * n) for n in range(item_count or 1)]


def _block_read(step: Step) -> Value:
    lanes = [place.load(step.type.scalar) for place in _block(step, step.type.length)]
    return step.code.assembled(step.type, lanes)


def _block_write(step: Step) -> None:
    data = step.value(1)
    for place, lane in zip(_block(step, data.type.length), data.lanes(), strict=True):
        place.store(lane)


def _of_first(members: Value, x: Value) -> Value:
    return warps.shuffle(members, x, count_bits("cttz", members))


def _all_equal(members: Value, x: Value) -> Value:
    predicate = "une" if x.type.scalar.kind == "float" else "ne"
    differences = (lane.test(predicate, _of_first(members, lane)) for lane in x.lanes())
    return warps.ballot(members, functools.reduce(operator.or_, differences)).test("eq", 0)


def _bits(step: Step, position: int = 1) -> Value:
    return step.value(position).lanes()[0] & work_items.existing_lanes(step.code)


def _among_active(function: Callable[..., Value]) -> Handler:
    return lambda step: function(warps.active(step.code), *step.values(1))


_NON_UNIFORM: dict[str, Handler] = {
    **{name: functools.partial(_fold, name, False) for name in FOLDS},
    "Elect": _among_active(
        lambda lanes: count_bits("cttz", lanes).test("eq", own_lane(lanes.code))
    ),
    "All": _among_active(lambda lanes, holds: warps.ballot(lanes, ~holds).test("eq", 0)),
    "Any": _among_active(lambda lanes, holds: warps.ballot(lanes, holds).test("ne", 0)),
    "AllEqual": _among_active(_all_equal),
    "Broadcast": _among_active(warps.shuffle),
    "BroadcastFirst": _among_active(_of_first),
    "Ballot": lambda step: work_items.padded(
        step.type, [warps.ballot(warps.active(step.code), step.value(1))]
    ),
    "InverseBallot": lambda step: (_bits(step) >> own_lane(step.code)).resized(BOOL),
    "BallotBitExtract": lambda step: (_bits(step) >> step.value(2).resized(I32)).resized(BOOL),
    "BallotBitCount": lambda step: count_bits(
        "ctpop", _bits(step, 2) & warps.counted(step.code, step.operands[1])
    ).resized(step.type),
    "BallotFindLSB": lambda step: count_bits("cttz", _bits(step)).resized(step.type),
    "BallotFindMSB": lambda step: (count_bits("ctlz", _bits(step)) ^ 31).resized(step.type),
    "Shuffle": functools.partial(_shuffle, "idx", 1),
    "ShuffleXor": functools.partial(_shuffle, "bfly", 1),
    "ShuffleUp": functools.partial(_shuffle, "up", 1),
    "ShuffleDown": functools.partial(_shuffle, "down", 1),
    "Rotate": _rotate,
}

HANDLERS: dict[str, Handler] = {
    **{f"Group{name}": functools.partial(_fold, name, True) for name in FOLDS},
    **{f"GroupNonUniform{name}": handler for name, handler in _NON_UNIFORM.items()},
    "ControlBarrier": _barrier,
    "GroupAny": lambda step: _holds_for_any(step, step.value(1)),
    "GroupAll": lambda step: ~_holds_for_any(step, ~step.value(1)),
    "GroupBroadcast": _broadcast,
    "GroupAsyncCopy": _async_copy,
    "GroupWaitEvents": _wait,
    "SubgroupShuffle": functools.partial(_shuffle, "idx", 0),
    "SubgroupShuffleXor": functools.partial(_shuffle, "bfly", 0),
    "SubgroupShuffleDown": functools.partial(_shuffle_across_two, True),
    "SubgroupShuffleUp": functools.partial(_shuffle_across_two, False),
    "SubgroupBlockRead": _block_read,
    "SubgroupBlockWrite": _block_write,
}
