"""A guard goes only if intervals say that it cannot fail, so they must hold every real result."""

import operator
import random

import pytest

from sycl_widgets._native.bounds import Bounds

A, B, C, RESULT, A_THERE, B_THERE, DIFFERENCE, ZERO = range(1, 9)
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}


def quotient(x, y):
    return abs(x) // y * (1 if x >= 0 else -1)


OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "/": quotient,
    "%": lambda x, y: x - quotient(x, y) * y,
    "abs": lambda x, _: abs(x),
    "min": min,
    "max": max,
    "clamp": lambda x, y: min(max(x, y), 100),
}
UNSIGNED = ["u>>", "u/", "u%", "umin", "umax", "uclamp"]


def signed(number, bits):
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def samples(bits):
    """Two nodes that lie in intervals, each with a number from there."""
    rng, half = random.Random(0), 1 << bits - 1

    def one(value):
        low = rng.choice([rng.randrange(-half, half), rng.randint(-2, 8), -half, half - 1])
        high = min(half - 1, low + rng.choice([0, 1, 5, rng.randrange(2 * half)]))
        number = rng.choice([low, high, rng.randint(low, high)])
        return (value, "given", bits, 0, 0, 0, low, high), number

    return [(*one(A), *one(B)) for _ in range(800)]


@pytest.mark.parametrize("bits", [8, 64])
@pytest.mark.parametrize("form", [*OPERATIONS, *UNSIGNED])
def test_arithmetic(form, bits):
    bounded = 0
    for a, x, b, y in samples(bits):
        nodes = (a, b, (C, "given", bits, 0, 0, 0, 100, 100), (RESULT, form, bits, A, B, C, 0, 0))
        low, high, is_exact = Bounds([(nodes, 0, 0, ())]).findings()[RESULT]
        if high - low < 2**bits - 1:
            bounded += 1
            operands = (x % 2**bits, y % 2**bits) if form in UNSIGNED else (x, y)
            exact = OPERATIONS[form.removeprefix("u")](*operands)
            assert low <= signed(exact, bits) <= high
            assert not is_exact or exact == signed(exact, bits)
    assert bounded > 30


@pytest.mark.parametrize("bits", [8, 64])
@pytest.mark.parametrize("form", [*COMPARISONS, "u<", "u<="])
def test_what_a_branch_tells_of_its_operands(form, bits):
    narrowed = 0
    for a, x, b, y in samples(bits):
        operands = (x % 2**bits, y % 2**bits) if form[0] == "u" else (x, y)
        truth = int(COMPARISONS[form.removeprefix("u")](*operands))
        test = (a, b, (ZERO, "given", bits, 0, 0, 0, 0, 0), (RESULT, form, 1, A, B, 0, 0, 0))
        there = (
            (A_THERE, "+", bits, A, ZERO, 0, 0, 0),
            (B_THERE, "+", bits, B, ZERO, 0, 0, 0),
            (DIFFERENCE, "-", bits, A, B, 0, 0, 0),
        )
        found = Bounds([(test, 0, RESULT, ((1, truth, ()),)), (there, 0, 0, ())]).findings()
        real = {RESULT: truth, A_THERE: x, B_THERE: y, DIFFERENCE: signed(x - y, bits)}
        for value, number in real.items():
            assert found[value][0] <= number <= found[value][1]
        narrowed += found[A_THERE][:2] != a[-2:]
    assert narrowed


def test_a_sum_under_a_test_of_its_part():
    """`(k * a + c) + k * b` is compared with a limit where `a + b` has been."""
    rng, decided = random.Random(0), 0
    k, limit, other_limit, part, ka, kb, first, total, guard = range(10, 19)
    for _ in range(3000):
        numbers = {v: rng.randint(-20, 40) for v in (A, B, C)}
        numbers |= {
            k: rng.randint(-3, 5),
            limit: rng.randrange(60),
            other_limit: rng.randrange(127),
        }
        given = [
            (v, "given", 8, 0, 0, 0, n - rng.randrange(9) * (v < k), n + rng.randrange(9) * (v < k))
            for v, n in numbers.items()
        ]
        test = (*given, (part, "+", 8, A, B, 0, 0, 0), (RESULT, "u<", 1, part, limit, 0, 0, 0))
        steps = [(ka, "*", k, A), (kb, "*", B, k), (first, "+", ka, C), (total, "+", first, kb)]
        there = [(v, form, 8, a, b, 0, 0, 0) for v, form, a, b in steps]
        there.append((guard, "u<", 1, total, other_limit, 0, 0, 0))
        real = numbers[A] + numbers[B]
        truth = int(real % 256 < numbers[limit])
        found = Bounds([(test, 0, RESULT, ((1, truth, ()),)), (there, 0, 0, ())]).findings()
        low, high, _ = found[guard]
        assert low <= ((numbers[k] * real + numbers[C]) % 256 < numbers[other_limit]) <= high
        decided += low == 1 and found[total][1] >= numbers[other_limit]
    assert decided
