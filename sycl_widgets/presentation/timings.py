"""Timings as a line, or as a table with a bar chart, in text and HTML."""

from __future__ import annotations

import statistics
from collections.abc import Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING

from sycl_widgets.presentation import markup
from sycl_widgets.presentation.bars import Chart, html_bars, text_bars
from sycl_widgets.presentation.units import readable_seconds
from sycl_widgets.wording import counted

if TYPE_CHECKING:
    from sycl_widgets.kernels.timing import Timing

_HEADINGS = ("Device", "Name", "Units", "Host time", "Device time", "Speed-up", "Runs × loops")  # noqa: RUF001
_FIGURES = range(2, len(_HEADINGS))


def timing_line(timing: Timing) -> str:
    runs = f"{counted(len(timing.host_times), 'run')} of {counted(timing.loops, 'loop')}"
    device = f"device {_spread(timing.device_times)}" if timing.device_times else "no kernel ran"
    return f"host {_spread(timing.host_times)}, {device} (per loop on {timing.device.id}; {runs})"


def timings_text(timings: Sequence[Timing], notes: Mapping[str, str]) -> str:
    """`notes` say, by id, why a device has no timing."""
    parts = ["\n".join(_note_lines(notes))] if notes else []
    if timings:
        table = markup.columns([_HEADINGS, *_rows(timings)], right=_FIGURES)
        parts[:0] = ["\n".join(table), text_bars(_chart(timings))]
    return "\n\n".join(parts)


def timings_html(timings: Sequence[Timing], notes: Mapping[str, str]) -> str:
    rows = [
        markup.table_row(
            markup.cell(escape(text), markup.RIGHT if column in _FIGURES else "")
            for column, text in enumerate(row)
        )
        for row in _rows(timings)
    ]
    headings = markup.table_row(
        markup.cell(f"<b>{text}</b>", markup.RIGHT if column in _FIGURES else "")
        for column, text in enumerate(_HEADINGS)
    )
    lines = [markup.table_row([markup.cell(escape(line))]) for line in _note_lines(notes)]
    drawn = markup.table([headings, *rows], "sw-timings") + html_bars(_chart(timings))
    return drawn * bool(timings) + markup.table(lines, "sw-timing-notes") * bool(notes)


def _rows(timings: Sequence[Timing]) -> list[tuple[str, ...]]:
    slowest = max((timing.host_time for timing in timings), default=0)
    return [
        (
            timing.device.id,
            timing.device.name,
            str(timing.device.max_compute_units),
            _spread(timing.host_times),
            _spread(timing.device_times) if timing.device_times else "no kernel ran",
            f"{slowest / timing.host_time:,.2f}x",
            f"{len(timing.host_times)} × {timing.loops:,}",  # noqa: RUF001
        )
        for timing in timings
    ]


def _chart(timings: Sequence[Timing]) -> Chart:
    return {
        "title": "Host time per loop",
        "note": "shorter is better",
        "bars": [
            {"label": t.device.id, "value": t.host_time, "text": readable_seconds(t.host_time)}
            for t in timings
        ],
    }


def _note_lines(notes: Mapping[str, str]) -> list[str]:
    return [f"{id}: {markup.one_line(note)}" for id, note in notes.items()]


def _spread(seconds: Sequence[float]) -> str:
    """The median, and the median distance from it."""
    middle = statistics.median(seconds)
    if len(seconds) == 1:
        return readable_seconds(middle)
    distance = statistics.median(abs(each - middle) for each in seconds)
    return f"{readable_seconds(middle)} ± {readable_seconds(distance)}"
