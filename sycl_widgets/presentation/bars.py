"""Bar charts of a few figures, as plain data and drawn in text or HTML."""

from __future__ import annotations

from html import escape
from typing import TypedDict

from sycl_widgets.presentation import markup

_TEXT_WIDTH = 30


class Bar(TypedDict):
    label: str
    value: float
    text: str


class Chart(TypedDict):
    title: str
    note: str
    bars: list[Bar]


def text_bars(chart: Chart) -> str:
    lines = [
        (markup.one_line(bar["label"]), "█" * round(share * _TEXT_WIDTH) or "▏", bar["text"])
        for bar, share in _shares(chart)
    ]
    heading = f"{chart['title']} ({chart['note']})" if chart["note"] else chart["title"]
    return "\n".join([heading, *(f"  {line}" for line in markup.columns(lines, right={2}))])


def html_bars(chart: Chart) -> str:
    heading = f"<b>{escape(chart['title'])}</b> {markup.span(chart['note'], markup.MUTED)}"
    rows = [markup.table_row([markup.cell(heading, width=3)])]
    for bar, share in _shares(chart):
        label = markup.cell(escape(bar["label"]), markup.MONOSPACE)
        figure = markup.cell(escape(bar["text"]), markup.RIGHT)
        rows.append(
            markup.table_row([label, markup.cell(markup.html_strip(0, share, 240)), figure])
        )
    return markup.table(rows, "sw-static-bars")


def _shares(chart: Chart) -> list[tuple[Bar, float]]:
    longest = max((bar["value"] for bar in chart["bars"]), default=0) or 1
    return [(bar, bar["value"] / longest) for bar in chart["bars"]]
