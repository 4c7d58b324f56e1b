"""A sharded array's segments as a list with a proportional bar, in text and in HTML."""

from __future__ import annotations

from html import escape

from sycl_widgets.presentation import markup
from sycl_widgets.sharding.segment import Segment
from sycl_widgets.sharding.shards import Shards
from sycl_widgets.wording import counted

_HEADS = ("Rank", "Size", "Rows", "Device")
_FIGURES = {0, 1, 2}
_TEXT_WIDTH = 32
_PIXELS = 240
_MOST_LISTED = 32


def as_text(array: Shards) -> str:
    listed, rest = _listed(array)
    cells = [(*_HEADS, ""), *((*_cells(s), _text_strip(s.rows, len(array))) for s in listed)]
    lines = [*markup.columns(cells, right=_FIGURES), *filter(None, [rest])]
    return "\n  ".join([_heading(array), *lines])


def as_html(array: Shards) -> str:
    listed, rest = _listed(array)
    styles = [markup.RIGHT if n in _FIGURES else markup.MONOSPACE for n in range(len(_HEADS))]
    heads = [markup.cell(head, markup.RIGHT * (n in _FIGURES)) for n, head in enumerate(_HEADS)]
    rows = [
        markup.table_row([markup.cell(f"<b>{escape(_heading(array))}</b>", width=5)]),
        markup.table_row(heads, f"background:none;{markup.MUTED}"),
    ]
    total = len(array) or 1
    for segment in listed:
        cells = map(markup.cell, map(escape, _cells(segment)), styles)
        strip = markup.html_strip(segment.rows.start / total, len(segment.rows) / total, _PIXELS)
        rows.append(markup.table_row([*cells, markup.cell(strip)]))
    if rest:
        rows.append(markup.table_row([markup.cell(rest, markup.MUTED, width=5)]))
    return markup.table(rows, "sw-static-shards")


def _heading(array: Shards) -> str:
    halo = f", with a halo of {counted(array.halo, 'row')}" if array.halo else ""
    segments = counted(len(array.segments), "segment")
    return f"ShardedArray {array.shape} {array.dtype} in {segments}{halo}"


def _listed(array: Shards) -> tuple[tuple[Segment, ...], str]:
    more = len(array.segments) - _MOST_LISTED
    return array.segments[:_MOST_LISTED], f"... and {more:,} more" if more > 0 else ""


def _cells(segment: Segment) -> tuple[str, ...]:
    rows = f"{segment.rows.start}:{segment.rows.stop}" if segment.rows else "none"
    return str(segment.rank), f"{segment.size:,}", rows, segment.device.id


def _text_strip(rows: range, total: int) -> str:
    if not rows:
        return "·" * _TEXT_WIDTH
    start = min(round(rows.start * _TEXT_WIDTH / total), _TEXT_WIDTH - 1)
    length = round(rows.stop * _TEXT_WIDTH / total) - start
    return ("·" * start + ("█" * length or "▏")).ljust(_TEXT_WIDTH, "·")
