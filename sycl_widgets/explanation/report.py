"""What `kernel.explain` returns, and its drawings as text and HTML."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Iterator
from functools import cached_property
from html import escape

from sycl_widgets.explanation.counting import Traffic
from sycl_widgets.explanation.figures import access_in_words, figures, in_users_order
from sycl_widgets.explanation.gathering import Facts
from sycl_widgets.explanation.reasons import reasons, verdict
from sycl_widgets.explanation.roofline import roofline
from sycl_widgets.presentation import markup
from sycl_widgets.presentation.units import readable_bytes, readable_seconds
from sycl_widgets.reports.legend import Site

_HEADS = ("Line", "Access", "Bytes", "Neighbouring work-items touch")
_SLOW = "color:#e5484d;font-weight:bold"
_WHOLE = "white-space:nowrap"
_LONGEST_QUOTE = 56


class Explanation:
    """Why a launch is as fast as it is. Display it, or print it."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.seconds = facts.seconds
        self.operations = facts.counts.operations
        self.bytes_read = facts.counts.moved("read")
        self.bytes_written = facts.counts.moved("write")
        self.distinct_bytes = facts.counts.distinct_bytes

    @cached_property
    def code(self) -> str:
        """The generated code: assembly for a CPU, and PTX for an NVIDIA GPU."""
        return self._facts.listing()

    def __repr__(self) -> str:
        facts = self._facts
        lines = [f"{facts.signature.name}{self._launch()}", *textwrap.wrap(verdict(facts), 100)]
        for reason in reasons(facts):
            lines += textwrap.wrap(reason, 100, initial_indent="- ", subsequent_indent="  ")
        lines += ["", *markup.columns(list(figures(facts)))]
        cells = [_cells(each) for each in facts.counts.traffic]
        head, *rows = markup.columns([_HEADS[1:], *cells], right={1})
        lines += ["", f"{'':10}{head}"] * bool(rows)
        for site, traffic in self._by_line():
            lines.append(f"{_number(site):>5} | {markup.one_line(site.text)}")
            lines += [f"{'':10}{rows.pop(0)}" for _ in traffic]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        facts = self._facts
        listed = "".join(f"<li>{escape(reason)}</li>" for reason in reasons(facts))
        rows = (
            markup.table_row(
                [markup.cell(name, f"{markup.MUTED};{_WHOLE}"), markup.cell(escape(figure))]
            )
            for name, figure in figures(facts)
        )
        return (
            '<div class="sw-explanation tex2jax_ignore mathjax_ignore" style="max-width:62em">'
            f"<div><b>{escape(facts.signature.name)}</b>{escape(self._launch())}</div>"
            f'<div style="margin-top:4px">{escape(verdict(facts))}</div>'
            f'<ul style="margin:4px 0">{listed}</ul>'
            '<div style="display:flex;flex-wrap:wrap;gap:0 16px;align-items:start;margin-top:8px">'
            f'<div style="flex:1 1 22em">{markup.table(rows, "sw-figures")}</div>'
            f"<div>{roofline(facts)}</div></div>"
            f"{markup.table(self._html_lines(), 'sw-lines') if facts.counts.traffic else ''}</div>"
        )

    def _launch(self) -> str:
        facts = self._facts
        device, sizes = facts.device, in_users_order(facts, facts.sizes)
        over = "" if facts.signature.dimensions == 0 else f" over {sizes}"
        where = f"{device.id} ({markup.one_line(device.name)})"
        return f"{over} takes {readable_seconds(facts.seconds)} on {where}."

    def _by_line(self) -> Iterator[tuple[Site, list[Traffic]]]:
        for _, group in itertools.groupby(self._facts.counts.traffic, lambda t: _number(t.site)):
            traffic = list(group)
            yield traffic[0].site, traffic

    def _html_lines(self) -> Iterator[str]:
        line, access, nbytes, pattern = _HEADS
        heads = [markup.cell(line, width=2), markup.cell(access), markup.cell(nbytes, markup.RIGHT)]
        yield markup.table_row([*heads, markup.cell(pattern)], f"background:none;{markup.MUTED}")
        for site, traffic in self._by_line():
            text = site.text.strip()
            shown = text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1]}…"
            quote = f'<span title="{escape(text)}">{escape(shown)}</span>'
            first = [
                markup.cell(escape(_number(site)), f"{markup.RIGHT};{markup.MUTED}"),
                markup.cell(quote, markup.MONOSPACE),
            ]
            style = "background:none;border-top:1px solid rgba(128,128,128,.3)"
            for each in traffic:
                access, nbytes, pattern = map(escape, _cells(each))
                own = [
                    markup.cell(access, _WHOLE),
                    markup.cell(nbytes, f"{markup.RIGHT};{_WHOLE}"),
                    markup.cell(pattern, _SLOW * each.pattern.is_slow),
                ]
                yield markup.table_row([*first, *own], style)
                first, style = [markup.cell("", width=2)], "background:none"


def _cells(each: Traffic) -> tuple[str, str, str]:
    return access_in_words(each), readable_bytes(each.nbytes), str(each.pattern)


def _number(site: Site) -> str:
    return f"{site.file}:{site.line}" if site.file else str(site.line or "?")
