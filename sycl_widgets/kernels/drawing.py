"""What the pictures of `kernel.check` and `kernel.explain` share."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

_MARGIN = 6


class Drawing(NamedTuple):
    svg: str
    html: str  # an image, since a notebook that is not trusted yet strips SVG down to its words


def drawing(parts: Iterable[str], width: float, height: float, title: str) -> Drawing:
    """On white, as an image cannot take the page's colours."""
    width, height = round(width) + 2 * _MARGIN, round(height) + 2 * _MARGIN
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'font-family="sans-serif" font-size="12"><title>{escape(title)}</title>'
        f'<rect width="{width}" height="{height}" rx="4" fill="#fff"/>'
        f'<g transform="translate({_MARGIN} {_MARGIN})">{"".join(parts)}</g></svg>'
    )
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return Drawing(svg, f'<img src="{source}" alt="{escape(title)}" style="max-width:100%"/>')


def text(x: float, y: float, words: str, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'
