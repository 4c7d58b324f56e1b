"""Draws the work-items that touch one element, with an arrow from each."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator

from sycl_widgets.kernels.checking.findings import (
    READS,
    WRITES,
    Finding,
    Grid,
    Touchers,
    group_of,
)
from sycl_widgets.kernels.checking.spaces import Element
from sycl_widgets.kernels.drawing import Drawing, drawing, text
from sycl_widgets.wording import counted

_MOST_ITEMS, _NEIGHBOURS = 8, 3
_READ, _WRITE, _GREY = "#3b82f6", "#e5484d", "#888"
_ITEMS_AT, _ARRAY_AT, _BOX, _GAP, _MARGIN, _LETTER = 24, 116, 26, 8, 84, 7


def picture(finding: Finding, touchers: Touchers, grid: Grid, *, has_groups: bool) -> Drawing:
    racing = {
        party.who: touchers.get(party.who) or (WRITES if party.site.kind == "write" else READS)
        for party in (finding.first, finding.second)
    }
    touchers = {**touchers, **racing}
    others = heapq.nsmallest(_MOST_ITEMS - len(racing), touchers.keys() - racing.keys())
    shown = sorted([*racing, *others])
    element = finding.first.element
    labels = [grid.item_name(who) for who in shown]
    longest = max(*labels, element.index_at(element.flat), key=len)
    box = max(42, _LETTER * len(longest) + 14)
    step = box + _GAP
    row = max(len(shown) * step - _GAP, (2 * _NEIGHBOURS + 1) * box)
    middle = _MARGIN + row / 2
    left = middle - (len(shown) * step - _GAP) / 2

    parts = [text(0, _ITEMS_AT + 17, "work-items", anchor="start")]
    for n, (who, label) in enumerate(zip(shown, labels, strict=True)):
        x, landing = left + n * step, middle + (box - 10) * ((n + 0.5) / len(shown) - 0.5)
        arrows = "".join(_arrows(x + box / 2, landing, touchers[who]))
        drawn = _box(x, _ITEMS_AT, box, label, is_marked=who in racing) + arrows
        parts.append(f'<g opacity="{1 if who in racing else 0.45}">{drawn}</g>')
    if more := len(touchers) - len(shown):
        x = left + len(shown) * step
        parts.append(text(x, _ITEMS_AT + 17, f"and {more:,} more", anchor="start"))
    if has_groups:
        parts += _brackets(shown, grid, left, step)
    parts += _array(element, middle, box)
    parts += _key(_MARGIN + row + 16)
    title = f"{counted(len(touchers), 'work-item')} touch {element}"
    return drawing(parts, _MARGIN + row + 130, _ARRAY_AT + _BOX, title)


def _box(x: float, y: float, width: float, label: str, *, is_marked: bool) -> str:
    style = 'stroke="#000" stroke-width="1.5"' if is_marked else f'stroke="{_GREY}"'
    return (
        f'<rect x="{x:.0f}" y="{y}" width="{width}" height="{_BOX}" rx="3" fill="{_GREY}" '
        f'fill-opacity="{0.25 if is_marked else 0.08}" {style}/>'
    ) + text(x + width / 2, y + 17, label, style='font-weight="bold"' * is_marked)


def _arrow(start: complex, end: complex, colour: str) -> str:
    back = 7 * (start - end) / abs(start - end)
    head = (end, end + back * (1 + 0.45j), end + back * (1 - 0.45j))
    corners = " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in head)
    return (
        f'<path d="M{start.real:.1f} {start.imag:.1f}L{(end + back).real:.1f} '
        f'{(end + back).imag:.1f}" stroke="{colour}" stroke-width="1.5"/>'
        f'<polygon points="{corners}" fill="{colour}"/>'
    )


def _arrows(x: float, landing: float, does: int) -> Iterator[str]:
    """They point the way that the value goes."""
    item, element = complex(x, _ITEMS_AT + _BOX + 2), complex(landing, _ARRAY_AT - 2)
    apart = 7 if does & READS and does & WRITES else 0
    if does & READS:
        yield _arrow(element, item - apart, _READ)
    if does & WRITES:
        yield _arrow(item + apart, element, _WRITE)


def _brackets(shown: list[int], grid: Grid, left: float, step: float) -> Iterator[str]:
    for _, members in itertools.groupby(shown, group_of):
        first, *rest = members
        width, name = (1 + len(rest)) * step - _GAP, grid.group_name(first)
        yield f'<path d="M{left:.0f} 21v-4h{width:.0f}v4" fill="none" stroke="{_GREY}"/>'
        label = f"{'work-' * bool(rest)}group {name}"
        fitting = label if (_LETTER - 1) * len(label) <= width + _GAP else name
        yield text(left + width / 2, 12, fitting, style='font-size="11" opacity=".75"')
        left += width + _GAP


def _array(element: Element, middle: float, box: float) -> Iterator[str]:
    name = element.array.strip("'") if element.array[0] == "'" else "array"
    fitting = name if len(name) <= 11 else f"{name[:10]}…"
    yield text(0, _ARRAY_AT + 17, fitting, anchor="start", style='font-family="monospace"')
    for away in sorted(range(-_NEIGHBOURS, _NEIGHBOURS + 1), key=abs, reverse=True):
        if 0 <= element.flat + away < element.count:
            x, label = middle + (away - 0.5) * box, element.index_at(element.flat + away)
            drawn = _box(x, _ARRAY_AT, box, label, is_marked=not away)
            yield f'<g opacity="{0.6 if away else 1}">{drawn}</g>'


def _key(x: float) -> Iterator[str]:
    for y, colour, meaning in ((_ARRAY_AT + 4, _READ, "reads"), (_ARRAY_AT + 20, _WRITE, "writes")):
        yield _arrow(complex(x, y), complex(x + 24, y), colour)
        yield text(x + 30, y + 4, meaning, anchor="start")
