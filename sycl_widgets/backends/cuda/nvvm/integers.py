"""The integer functions of OpenCL.std, and SPIR-V's bit fields, carries and dot products."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable

from sycl_widgets.backends.cuda.nvvm import types
from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step, by_lane, lanewise
from sycl_widgets.backends.cuda.nvvm.types import BOOL, I8, Type


def minimum(a: Value, b: Value | int, signed: bool) -> Value:
    return a.test("slt" if signed else "ult", b).pick(a, b)


def maximum(a: Value, b: Value | int, signed: bool) -> Value:
    return a.test("sgt" if signed else "ugt", b).pick(a, b)


def saturated(x: Value, signed: bool, to: Type, to_signed: bool) -> Value:
    lowest, highest = -(1 << to.bits - 1) * to_signed, (1 << to.bits - to_signed) - 1
    if signed and lowest > -(1 << x.type.bits - 1):
        x = maximum(x, lowest, signed)
    if highest < (1 << x.type.bits - signed) - 1:
        x = minimum(x, highest, signed)
    return x.resized(to, signed=signed)


def count_bits(which: str, x: Value) -> Value:
    """`which` is ctpop, ctlz or cttz."""
    zero_is_undefined = [] if which == "ctpop" else [x.code.number(BOOL, False)]
    return x.code.call(x.type, f"llvm.{which}.{x.type}", x, *zero_is_undefined)


def _wide(x: Value, signed: bool) -> Value:
    return x.resized(types.integer(2 * x.type.bits), signed=signed)


def _high_product(a: Value, b: Value, signed: bool) -> Value:
    return (_wide(a, signed) * _wide(b, signed) >> a.type.bits).resized(a.type)


def _with_sign(signed: bool) -> dict[str, Callable[..., Value]]:
    def wide(x: Value) -> Value:
        return _wide(x, signed)

    def halved(x: Value) -> Value:
        return x.code.binary("ashr" if signed else "lshr", x, x.like(1))

    return {
        "abs": lambda x: maximum(x, -x, True) if signed else x,
        "abs_diff": lambda a, b: maximum(a, b, signed) - minimum(a, b, signed),
        "add_sat": lambda a, b: saturated(wide(a) + wide(b), True, a.type, signed),
        "sub_sat": lambda a, b: saturated(wide(a) - wide(b), True, a.type, signed),
        "mad_sat": lambda a, b, c: saturated(wide(a) * wide(b) + wide(c), signed, a.type, signed),
        "hadd": lambda a, b: (a & b) + halved(a ^ b),
        "rhadd": lambda a, b: (a | b) - halved(a ^ b),
        "min": lambda a, b: minimum(a, b, signed),
        "max": lambda a, b: maximum(a, b, signed),
        "clamp": lambda x, low, high: minimum(maximum(x, low, signed), high, signed),
        "mul_hi": lambda a, b: _high_product(a, b, signed),
        "mad_hi": lambda a, b, c: _high_product(a, b, signed) + c,
        "mul24": lambda a, b: a * b,
        "mad24": lambda a, b, c: a * b + c,
        "upsample": lambda high, low: wide(high) << low.type.bits | _wide(low, False),
    }


def _bitselect(a: Value, b: Value, mask: Value) -> Value:
    chosen = mask.as_bits()
    return (a.as_bits() & ~chosen | b.as_bits() & chosen).cast("bitcast", a.type)


def _field_mask(x: Value, count: Value) -> Value:
    count = count.resized(x.type)
    return (~(x.like(-1) << count)).unless(count.test("uge", x.type.bits), -1)


def _insert_field(x: Value, field: Value, offset: Value, count: Value) -> Value:
    offset = offset.resized(x.type) & x.type.bits - 1
    return _bitselect(x, field << offset, _field_mask(x, count) << offset)


def _field(x: Value, offset: Value, count: Value, signed: bool) -> Value:
    mask = _field_mask(x, count)
    field = x >> (offset.resized(x.type) & x.type.bits - 1) & mask
    sign = mask ^ mask >> 1
    return (field ^ sign) - sign if signed else field


def _pair(low: Callable[..., Value], high: Callable[..., Value]) -> Handler:
    def handle(step: Step) -> Value:
        rows = by_lane(step.values())
        halves = [[half(*row) for row in rows] for half in (low, high)]
        parts = [step.code.assembled(step.type.members[0], lanes) for lanes in halves]
        return step.code.assembled(step.type, parts)

    return handle


def _dot(signs: tuple[bool, bool], accumulates: bool, step: Step) -> Value:
    wide = types.integer(2 * step.type.bits) if accumulates else step.type
    factors = []
    for given, signed in zip(step.values(0, 2), signs, strict=True):
        unpacked = given if given.type.length else given.cast("bitcast", types.vector(I8, 4))
        factors.append([lane.resized(wide, signed=signed) for lane in unpacked.lanes()])
    total: Value = functools.reduce(operator.add, map(operator.mul, *factors))
    if not accumulates:
        return total
    return saturated(total + _wide(step.value(2), signs[0]), signs[0], step.type, signs[0])


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{f"s_{name}": function for name, function in _with_sign(True).items()},
    **{f"u_{name}": function for name, function in _with_sign(False).items()},
    "clz": functools.partial(count_bits, "ctlz"),
    "ctz": functools.partial(count_bits, "cttz"),
    "popcount": functools.partial(count_bits, "ctpop"),
    "rotate": lambda x, n: x << (n & x.type.bits - 1) | x >> (-n & x.type.bits - 1),
    "bitselect": _bitselect,
    "BitReverse": lambda x: x.code.call(x.type, f"llvm.bitreverse.{x.type}", x),
    "BitFieldInsert": _insert_field,
    "BitFieldSExtract": functools.partial(_field, signed=True),
    "BitFieldUExtract": functools.partial(_field, signed=False),
}
_DOT_SIGNS = {"S": (True, True), "U": (False, False), "SU": (True, False)}

HANDLERS: dict[str, Handler] = {
    **{name: lanewise(function) for name, function in _FUNCTIONS.items()},
    "BitCount": lambda step: step.each_lane(
        lambda x: count_bits("ctpop", x).resized(step.type.scalar), step.value(0)
    ),
    "IAddCarry": _pair(operator.add, lambda a, b: (a + b).test("ult", a).resized(a.type)),
    "ISubBorrow": _pair(operator.sub, lambda a, b: a.test("ult", b).resized(a.type)),
    "UMulExtended": _pair(operator.mul, functools.partial(_high_product, signed=False)),
    "SMulExtended": _pair(operator.mul, functools.partial(_high_product, signed=True)),
    **{
        f"{prefix}Dot{'AccSat' * accumulates}": functools.partial(_dot, signs, accumulates)
        for prefix, signs in _DOT_SIGNS.items()
        for accumulates in (False, True)
    },
}
