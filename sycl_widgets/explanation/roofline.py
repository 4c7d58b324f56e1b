"""Draws a launch under its device's roof.

The launch is a stretch and not a point: the bytes that really came from memory lie between all that
it asked for and the same without repeats, and only the caches know where.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from sycl_widgets.explanation.gathering import Facts
from sycl_widgets.kernels.drawing import drawing, text
from sycl_widgets.presentation.units import readable_rate

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 440, 258, 82, 430, 8, 200
_BLUE, _GREY = "#3b82f6", "#888"


class _Axis:
    """Logarithmic, over whole powers of ten."""

    def __init__(self, values: list[float], start: float, end: float) -> None:
        self.first, self.last = math.floor(math.log10(min(values))), math.log10(max(values))
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        share = (math.log10(value) - self.first) / (self.last - self.first)
        return self._start + share * (self._end - self._start)

    def ticks(self) -> list[float]:
        step = 1 + int(self.last - self.first) // 7
        return [10.0**power for power in range(self.first, int(self.last // 1) + 1, step)]


def roofline(facts: Facts) -> str:
    """Empty for a kernel that has no place on one."""
    counts, roof = facts.counts, facts.roof
    if not (counts.operations and counts.distinct_bytes):
        return ""
    rate, ridge = counts.operations / facts.seconds, roof.operations / roof.nbytes
    least, most = (counts.operations / n for n in (counts.moved(), counts.distinct_bytes))
    x = _Axis([least / 1.5, ridge / 20, 3 * most, 20 * ridge], _LEFT, _RIGHT)
    start = 10.0**x.first
    y = _Axis([rate / 1.5, start * roof.nbytes, 3 * roof.operations, 2 * rate], _BOTTOM, _TOP)
    foot, knee = complex(_LEFT, y(start * roof.nbytes)), complex(x(ridge), y(roof.operations))
    slope, middle = knee - foot, (knee + foot) / 2
    turn = f"{math.degrees(math.atan2(slope.imag, slope.real)):.0f} {middle.real:.0f}"
    line = f"M{foot.real:.1f} {foot.imag:.1f}L{knee.real:.1f} {knee.imag:.1f}H{_RIGHT}"
    parts = [
        *_grid(x, y),
        f'<path d="{line}V{_BOTTOM}H{_LEFT}z" fill="{_GREY}" fill-opacity=".1"/>',
        f'<path d="{line}" fill="none" stroke="#000" stroke-width="2"/>',
        text(_RIGHT, knee.imag - 6, f"arithmetic: {_rate(roof.operations)}", "end"),
        f'<g transform="rotate({turn} {middle.imag:.0f})">'
        + text(middle.real, middle.imag - 6, f"memory: {readable_rate(roof.nbytes, 'B/s')}")
        + "</g>",
        f'<path d="M{x(least):.1f} {y(rate):.1f}H{x(most):.1f}" stroke="{_BLUE}" '
        'stroke-width="2"/>',
        _dot(x(least), y(rate), is_filled=False),
        _dot(x(most), y(rate), is_filled=True),
        text(
            x(most) + (-4 if most > ridge else 9),
            y(rate) + 17,
            _rate(rate),
            "end" if most > ridge else "start",
            f'fill="{_BLUE}"',
        ),
        text((_LEFT + _RIGHT) / 2, _BOTTOM + 32, "operations for each byte of global memory"),
        _dot(_LEFT + 30, _HEIGHT - 10, is_filled=False),
        text(_LEFT + 40, _HEIGHT - 6, "counting every access", "start"),
        _dot(_LEFT + 210, _HEIGHT - 10, is_filled=True),
        text(_LEFT + 220, _HEIGHT - 6, "without repeats", "start"),
    ]
    title = f"Roofline: {_rate(rate)} under a roof of {_rate(roof.operations)}"
    return drawing(parts, _WIDTH, _HEIGHT, title).html


def _rate(operations: float) -> str:
    return readable_rate(operations, "FLOP/s")


def _grid(x: _Axis, y: _Axis) -> Iterator[str]:
    faint = f'stroke="{_GREY}" stroke-opacity=".3"'
    for tick in x.ticks():
        yield f'<path d="M{x(tick):.1f} {_TOP}V{_BOTTOM}" {faint}/>'
        yield text(x(tick), _BOTTOM + 15, f"{tick:g}")
    for tick in y.ticks():
        yield f'<path d="M{_LEFT} {y(tick):.1f}H{_RIGHT}" {faint}/>'
        yield text(_LEFT - 5, y(tick) + 4, _rate(tick), "end")


def _dot(x: float, y: float, *, is_filled: bool) -> str:
    fill = _BLUE if is_filled else "#fff"
    return (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{fill}" stroke="{_BLUE}" stroke-width="2"/>'
    )
