"""Pieces that the text and HTML drawings share.

Styles are inline, since notebooks and GitHub drop style sheets from saved output. Colours are
translucent or inherited, so that they suit light and dark pages alike.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from html import escape

MUTED = "opacity:.75"
MONOSPACE = "font-family:monospace"
RIGHT = "text-align:right"
# Otherwise MathJax typesets whatever a name has between dollar signs.
_NOT_MATHS = "tex2jax_ignore mathjax_ignore"


def one_line(text: str) -> str:
    """Text from a driver, with nothing left in it that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text).strip()


def columns(lines: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """Aligns cells. Columns whose numbers are in `right` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if index in right else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    ]


def span(text: str, style: str) -> str:
    return f'<span style="{style}">{escape(text)}</span>'


def cell(markup: str, style: str = "", width: int = 1) -> str:
    spanned = f' colspan="{width}"' if width > 1 else ""
    return f'<td{spanned} style="text-align:left;padding:3px 8px;{style}">{markup}</td>'


def table_row(cells: Iterable[str], style: str = "background:none") -> str:
    return f'<tr style="{style}">{"".join(cells)}</tr>'


def table(rows: Iterable[str], css_class: str) -> str:
    style = "border-collapse:collapse;table-layout:auto;margin-left:0"
    return f'<table class="{css_class} {_NOT_MATHS}" style="{style}">{"".join(rows)}</table>'


def html_strip(start: float, length: float, pixels: int) -> str:
    """A bar that covers `length` of its track from `start`, both as fractions."""
    bar = f"margin-left:{start:.2%};width:{length:.2%};height:9px;background-color:#5b8def"
    track = f"width:{pixels}px;background-color:rgba(128,128,128,0.2)"
    return f'<div style="{track}"><div style="{bar}"></div></div>'
