"""Dot and cross products, lengths and directions."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence

from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.maths import is_infinite, libdevice
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step
from sycl_widgets.backends.cuda.nvvm.types import DOUBLE, FLOAT, HALF


def _dot(a: Sequence[Value], b: Sequence[Value]) -> Value:
    total: Value = functools.reduce(operator.add, map(operator.mul, a, b))
    return total


def _cross(step: Step) -> Value:
    a, b = (each.lanes() for each in step.values())
    lanes = [a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return step.code.assembled(step.type, [*lanes, a[0].like(0)][: len(a)])


def _point(step: Step) -> list[Value]:
    """The only operand, or the difference of the two."""
    wide = FLOAT if step.type.scalar == HALF else step.type.scalar
    points = [[lane.resized(wide) for lane in each.lanes()] for each in step.values()]
    return list(map(operator.sub, *points)) if len(points) == 2 else points[0]


def _rescaled(point: Sequence[Value]) -> tuple[list[Value], Value]:
    """A multiple whose squares neither overflow nor vanish, and the factor that undoes that."""
    squares = _dot(point, point)
    tiny, large = (2.0**-960, 2.0**600) if squares.type == DOUBLE else (2.0**-100, 2.0**100)
    small, huge = squares.test("olt", tiny), is_infinite(squares)
    factor = squares.like(1).unless(small, large).unless(huge, 1 / large)
    inverse = squares.like(1).unless(small, 1 / large).unless(huge, large)
    return [lane * factor for lane in point], inverse


def _length(careful: bool, step: Step) -> Value:
    point = _point(step)
    point, factor = _rescaled(point) if careful else (point, point[0].like(1))
    return (libdevice("sqrt", _dot(point, point)) * factor).resized(step.type)


def _normalize(careful: bool, step: Step) -> Value:
    point = _point(step)
    if careful:
        endless = functools.reduce(operator.or_, map(is_infinite, point))
        signs = [is_infinite(x).pick(libdevice("copysign", x.like(1), x), x * 0) for x in point]
        point, _ = _rescaled(list(map(endless.pick, signs, point)))
    squares = _dot(point, point)
    factor = libdevice("rsqrt", squares).unless(squares.test("oeq", 0), 1)
    return step.code.assembled(step.type, [(x * factor).resized(step.type.scalar) for x in point])


HANDLERS: dict[str, Handler] = {
    "Dot": lambda step: _dot(step.value(0).lanes(), step.value(1).lanes()),
    "cross": _cross,
    **{
        prefix + name: functools.partial(function, not prefix)
        for name, function in (
            ("length", _length),
            ("distance", _length),
            ("normalize", _normalize),
        )
        for prefix in ("", "fast_")
    },
}
