"""Arithmetic on the intervals that integers lie in. All are signed, and a truth is 0 or 1."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from sycl_widgets.spirv.codes import Op

Interval = tuple[int, int]  # both ends count

# Each comparison as its relation, and whether it is signed.
RELATIONS: dict[int, tuple[str, bool]] = {
    Op.I_EQUAL: ("==", True),
    Op.I_NOT_EQUAL: ("!=", True),
    Op.U_LESS_THAN: ("<", False),
    Op.U_LESS_THAN_EQUAL: ("<=", False),
    Op.U_GREATER_THAN: (">", False),
    Op.U_GREATER_THAN_EQUAL: (">=", False),
    Op.S_LESS_THAN: ("<", True),
    Op.S_LESS_THAN_EQUAL: ("<=", True),
    Op.S_GREATER_THAN: (">", True),
    Op.S_GREATER_THAN_EQUAL: (">=", True),
}
CONVERSIONS = {Op.S_CONVERT, Op.U_CONVERT}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORED = str.maketrans("<>", "><")


def whole(bits: int) -> Interval:
    return (0, 1) if bits == 1 else (-(1 << bits - 1), (1 << bits - 1) - 1)


def is_within(one: Interval, other: Interval) -> bool:
    return other[0] <= one[0] and one[1] <= other[1]


def wrapped(exact: Interval, bits: int) -> Interval:
    """As an integer of that size holds it."""
    least, most = whole(bits)
    turns = (exact[0] - least) >> bits << bits
    return (exact[0] - turns, exact[1] - turns) if exact[1] - turns <= most else (least, most)


def unsigned(value: Interval, bits: int) -> Interval:
    if value[0] >= 0:
        return value
    return (
        (value[0] + (1 << bits), value[1] + (1 << bits)) if value[1] < 0 else (0, (1 << bits) - 1)
    )


def union(one: Interval, other: Interval) -> Interval:
    return min(one[0], other[0]), max(one[1], other[1])


def overlap(one: Interval, other: Interval) -> Interval:
    """Where there is none, the code is never reached, and any answer will do."""
    low, high = max(one[0], other[0]), min(one[1], other[1])
    return (low, high) if low <= high else one


def compared(relation: str, is_signed: bool, a: Interval, b: Interval, bits: int) -> Interval:
    if not is_signed:
        a, b = unsigned(a, bits), unsigned(b, bits)

    def is_certain(relation: str) -> bool:
        if relation in ("==", "!="):
            return a[0] == a[1] == b[0] == b[1] if relation == "==" else a[1] < b[0] or b[1] < a[0]
        low, high = (a, b) if relation[0] == "<" else (b, a)
        return low[1] < high[0] + relation.endswith("=")

    return int(is_certain(relation)), int(not is_certain(OPPOSITE[relation]))


def given(relation: str, is_signed: bool, a: Interval, b: Interval) -> Interval:
    """What is left of `a` where it stands in that relation to `b`."""
    if relation == "==":
        return overlap(a, b)
    if relation == "!=":
        is_one = b[0] == b[1]
        return overlap(a, (a[0] + (is_one and a[0] == b[0]), a[1] - (is_one and a[1] == b[0])))
    is_strict = not relation.endswith("=")
    if relation[0] == "<":
        if is_signed or b[0] >= 0:
            return overlap(a, (a[0] if is_signed else 0, b[1] - is_strict))
    elif is_signed or min(a[0], b[0]) >= 0:
        return overlap(a, (b[0] + is_strict, a[1]))
    return a


def _at_corners(operation: Callable[[int, int], int], a: Interval, b: Interval) -> Interval:
    values = [operation(x, y) for x in a for y in b]
    return min(values), max(values)


def _quotient(x: int, y: int) -> int:
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def _remainder(a: Interval, b: Interval) -> Interval:
    if a[0] == a[1] and b[0] == b[1]:
        exact = a[0] - _quotient(a[0], b[0]) * b[0]
        return exact, exact
    return max(min(a[0], 0), 1 - b[1]), min(max(a[1], 0), b[1] - 1)


def _bitwise(op: int, a: Interval, b: Interval) -> Interval | None:
    if a[0] == a[1] and b[0] == b[1]:
        exact = {Op.BITWISE_AND: a[0] & b[0], Op.BITWISE_OR: a[0] | b[0]}.get(Op(op), a[0] ^ b[0])
        return exact, exact
    if op == Op.BITWISE_AND:
        ends = [high for low, high in (a, b) if low >= 0]
        return (0, min(ends)) if ends else None
    if op == Op.BITWISE_XOR and b == (-1, -1):
        return ~a[1], ~a[0]
    if min(a[0], b[0]) < 0:
        return None
    highest = min(a[1] + b[1], (1 << max(a[1], b[1]).bit_length()) - 1)
    return max(a[0], b[0]) if op == Op.BITWISE_OR else 0, highest


_PLAIN: dict[int, Callable[[Interval, Interval], Interval]] = {
    Op.I_ADD: lambda a, b: (a[0] + b[0], a[1] + b[1]),
    Op.I_SUB: lambda a, b: (a[0] - b[1], a[1] - b[0]),
    Op.I_MUL: partial(_at_corners, operator.mul),
    Op.LOGICAL_AND: partial(_at_corners, min),
    Op.LOGICAL_OR: partial(_at_corners, max),
}
_SHIFTS = (Op.SHIFT_LEFT, Op.SHIFT_RIGHT_LOGICAL, Op.SHIFT_RIGHT_ARITHMETIC)
_BITWISE = (Op.BITWISE_AND, Op.BITWISE_OR, Op.BITWISE_XOR)
BINARY = {*_PLAIN, *_SHIFTS, *_BITWISE, Op.U_DIV, Op.S_DIV, Op.U_MOD, Op.S_REM}


def exact_result(op: int, a: Interval, b: Interval, bits: int) -> Interval | None:
    """Of one of `BINARY`, before it wraps around. None if nothing can be said."""
    if op in _PLAIN:
        return _PLAIN[op](a, b)
    if op in _BITWISE:
        return _bitwise(op, a, b)
    if op in (Op.SHIFT_RIGHT_LOGICAL, Op.U_DIV, Op.U_MOD):
        a, b = unsigned(a, bits), unsigned(b, bits)
    if op in _SHIFTS:
        shift = operator.lshift if op == Op.SHIFT_LEFT else operator.rshift
        return _at_corners(shift, a, b) if is_within(b, (0, bits - 1)) else None
    if b[0] <= 0:
        return None
    return _at_corners(_quotient, a, b) if op in (Op.U_DIV, Op.S_DIV) else _remainder(a, b)


# Instructions of the set OpenCL.std.
_S_ABS, _S_CLAMP, _U_CLAMP, _S_MAX, _U_MAX, _S_MIN, _U_MIN = 141, 149, 150, 156, 157, 158, 159
LIBRARY = {_S_ABS, _S_CLAMP, _U_CLAMP, _S_MAX, _U_MAX, _S_MIN, _U_MIN}


def library_result(called: int, operands: list[Interval], bits: int) -> Interval:
    """Of one of `LIBRARY`, before it wraps around."""
    if called in (_U_CLAMP, _U_MAX, _U_MIN):
        operands = [unsigned(operand, bits) for operand in operands]
    a = operands[0]
    if called == _S_ABS:
        return max(a[0], -a[1], 0), max(-a[0], a[1])
    if called in (_S_CLAMP, _U_CLAMP):
        if operands[1][1] > operands[2][0]:  # then its result is undefined
            return whole(bits)
        return _at_corners(min, _at_corners(max, a, operands[1]), operands[2])
    return _at_corners(max if called in (_S_MAX, _U_MAX) else min, a, operands[1])
