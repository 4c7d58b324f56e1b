"""A guard goes only if intervals say that it cannot fail, so they must hold every real result."""

import operator
import random

import pytest

from sycl_widgets.compiler.guards import intervals
from sycl_widgets.spirv.codes import Op

BITS = 8


def signed(number):
    return (number + 128) % 256 - 128


OPERATIONS = {
    Op.I_ADD: operator.add,
    Op.I_SUB: operator.sub,
    Op.I_MUL: operator.mul,
    Op.BITWISE_AND: operator.and_,
    Op.BITWISE_OR: operator.or_,
    Op.BITWISE_XOR: operator.xor,
    Op.SHIFT_LEFT: operator.lshift,
    Op.SHIFT_RIGHT_ARITHMETIC: operator.rshift,
    Op.SHIFT_RIGHT_LOGICAL: lambda x, y: x % 256 >> y,
    Op.U_DIV: lambda x, y: (x % 256) // (y % 256),
    Op.U_MOD: lambda x, y: (x % 256) % (y % 256),
    Op.S_DIV: lambda x, y: int(x / y),
    Op.S_REM: lambda x, y: x - int(x / y) * y,
}
RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def samples():
    """Two intervals, each with a number in it."""
    rng = random.Random(0)

    def one():
        low = rng.choice([rng.randint(-128, 127), rng.randint(-2, 8), -128, 127])
        high = min(127, low + rng.choice([0, 1, 5, rng.randrange(256)]))
        return (low, high), rng.choice([low, high, rng.randint(low, high)])

    return [(*one(), *one()) for _ in range(3000)]


@pytest.mark.parametrize("op", OPERATIONS, ids=lambda op: op.name)
def test_arithmetic(op):
    known = [(intervals.exact_result(op, a, b, BITS), x, y) for a, x, b, y in samples()]
    known = [each for each in known if each[0]]
    assert len(known) > 100
    for exact, x, y in known:
        low, high = intervals.wrapped(exact, BITS)
        assert low <= signed(OPERATIONS[op](x, y)) <= high


@pytest.mark.parametrize("is_signed", [True, False])
@pytest.mark.parametrize("relation", RELATIONS)
def test_comparisons(relation, is_signed):
    for a, x, b, y in samples():
        holds = RELATIONS[relation](*((x, y) if is_signed else (x % 256, y % 256)))
        low, high = intervals.compared(relation, is_signed, a, b, BITS)
        assert low <= holds <= high
        low, high = intervals.given(relation, is_signed, a, b)
        assert not holds or low <= x <= high
