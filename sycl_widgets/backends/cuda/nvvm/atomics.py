"""Atomic operations and fences. Each operation is relaxed, and fences give it its order."""

from __future__ import annotations

import functools
from collections.abc import Callable

from sycl_widgets.backends.cuda.nvvm import types
from sycl_widgets.backends.cuda.nvvm.code import Value, Variable
from sycl_widgets.backends.cuda.nvvm.folds import FOLDS
from sycl_widgets.backends.cuda.nvvm.names import unsupported
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step
from sycl_widgets.backends.cuda.nvvm.types import BOOL, GENERIC, I32, SHARED, VOID

SYSTEM, DEVICE, WORK_GROUP, SUB_GROUP = range(4)
_ACQUIRE, _RELEASE, _BOTH, _SEQUENTIAL = 2, 4, 8, 16

# The operation's name among the folds, in NVVM IR and in PTX.
_UPDATES = {
    "AtomicIAdd": ("IAdd", "add", "add.u"),
    "AtomicSMin": ("SMin", "min", "min.s"),
    "AtomicUMin": ("UMin", "umin", "min.u"),
    "AtomicSMax": ("SMax", "max", "max.s"),
    "AtomicUMax": ("UMax", "umax", "max.u"),
    "AtomicAnd": ("BitwiseAnd", "and", "and.b"),
    "AtomicOr": ("BitwiseOr", "or", "or.b"),
    "AtomicXor": ("BitwiseXor", "xor", "xor.b"),
    "AtomicExchange": ("", "xchg", "exch.b"),
    "AtomicFAdd": ("FAdd", "", "add.f"),
    "AtomicFMin": ("FMin", "", ""),
    "AtomicFMax": ("FMax", "", ""),
}


def fence(step: Step, scope: int, order: int, wanted: int = _ACQUIRE | _RELEASE) -> None:
    if order & (wanted | _BOTH | _SEQUENTIAL):
        reach = {SYSTEM: "sys", DEVICE: "gpu"}.get(scope, "cta")
        step.code.ptx(VOID, f"fence.{'sc' if order & _SEQUENTIAL else 'acq_rel'}.{reach}")


def scope_and_order(step: Step, position: int) -> tuple[int, int]:
    """The strongest will do for one that is chosen at run time."""
    return step.known(position, SYSTEM), step.known(position + 1, _SEQUENTIAL)


def _in_ptx(operation: str, scope: int, place: Value, *given: Value) -> Value:
    """NVVM IR knows only the device's scope, and no atomics of 16 bits."""
    type, reach = given[0].type, "sys" if scope == SYSTEM else "gpu"
    operands = ", ".join(f"${2 + position}" for position in range(len(given)))
    text = f"atom.{reach}.{operation}{type.bits} $0, [$1], {operands}"
    return place.code.ptx(type, text, place.cast("addrspacecast", types.pointer(GENERIC)), *given)


def _compare_exchange(scope: int, place: Value, expected: Value, desired: Value) -> Value:
    type = expected.type
    if type.bits < 16:
        raise unsupported(f"atomics of {type.bits} bits")
    if scope == SYSTEM or type.bits == 16:
        return _in_ptx("cas.b", scope, place, expected, desired)
    text = f"cmpxchg {place.pointing_to(type)}, {expected}, {desired} monotonic monotonic"
    outcome = place.code.emit(types.record([type, BOOL], packed=False), text)
    return place.code.emit(type, f"extractvalue {outcome}, 0")


def _by_retrying(fold: str, scope: int, given: Value, place: Value) -> Value:
    seen = Variable(place.load(types.integer(given.type.bits), volatile=True))

    def attempt_fails() -> Value:
        old = seen.get()
        new = FOLDS[fold].combine(old.cast("bitcast", given.type), given) if fold else given
        seen.set(_compare_exchange(scope, place, old, new.as_bits()))
        return seen.get().test("ne", old)

    with given.code.loop(attempt_fails):
        pass
    return seen.get().cast("bitcast", given.type)


def _update(name: str, scope: int, place: Value, given: Value) -> Value:
    (fold, in_nvvm, in_ptx), code, type = _UPDATES[name], place.code, given.type
    if not in_ptx or type.bits < 32:
        retry = functools.partial(_by_retrying, fold, scope)
        return code.helper(f"{name}{scope}", retry, given, place)
    if name == "AtomicExchange":
        given = given.as_bits()
    if scope == SYSTEM:
        return _in_ptx(in_ptx, scope, place, given).cast("bitcast", type)
    typed = place.pointing_to(given.type)
    if in_nvvm:
        return code.emit(given.type, f"atomicrmw {in_nvvm} {typed}, {given} monotonic").cast(
            "bitcast", type
        )
    intrinsic = f"llvm.nvvm.atomic.load.add.f{type.bits}.p{place.type.space}f{type.bits}"
    return code.call(type, intrinsic, typed, given)


def _swap_if_equal(step: Step, scope: int, place: Value) -> Value:
    desired, expected = (each.as_bits() for each in step.values(4))
    return _compare_exchange(scope, place, expected, desired).cast("bitcast", step.type)


def _ordered(operation: Callable[[Step, int, Value], Value | None], step: Step) -> Value | None:
    place, (scope, order) = step.value(0), scope_and_order(step, 1)
    alone = place.type.space == SHARED  # no other work-group can see the operation
    scope = max(scope, WORK_GROUP) if alone else scope
    fence(step, scope, order, _RELEASE)
    found = operation(step, scope, place)
    fence(step, scope, order & ~_SEQUENTIAL | _ACQUIRE * bool(order & _SEQUENTIAL), _ACQUIRE)
    return found


def _updating(name: str, operand: Callable[[Step], Value]) -> Callable[[Step, int, Value], Value]:
    return lambda step, scope, place: _update(name, scope, place, operand(step))


_OPERATIONS: dict[str, Callable[[Step, int, Value], Value | None]] = {
    **{name: _updating(name, lambda step: step.value(3)) for name in _UPDATES},
    "AtomicISub": _updating("AtomicIAdd", lambda step: -step.value(3)),
    "AtomicIIncrement": _updating("AtomicIAdd", lambda step: step.code.number(step.type, 1)),
    "AtomicIDecrement": _updating("AtomicIAdd", lambda step: step.code.number(step.type, -1)),
    **dict.fromkeys(("AtomicCompareExchange", "AtomicCompareExchangeWeak"), _swap_if_equal),
    "AtomicLoad": lambda step, _, place: place.load(step.type, volatile=True),
    "AtomicStore": lambda step, _, place: place.store(step.value(3), volatile=True),
    "AtomicFlagClear": lambda step, _, place: place.store(step.code.number(I32, 0), volatile=True),
    "AtomicFlagTestAndSet": lambda step, scope, place: _update(
        "AtomicExchange", scope, place, step.code.number(I32, 1)
    ).test("ne", 0),
}

HANDLERS: dict[str, Handler] = {
    **{name: functools.partial(_ordered, operation) for name, operation in _OPERATIONS.items()},
    "MemoryBarrier": lambda step: fence(step, *scope_and_order(step, 0)),
}
