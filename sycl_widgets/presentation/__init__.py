"""Devices as plain data, and that data drawn as text or HTML.

Only `description` and `info` touch devices. The drawings are pure functions, so they can draw
what another process or host described.
"""

from sycl_widgets.presentation.bars import Bar, Chart, html_bars, text_bars
from sycl_widgets.presentation.description import TreeDescription, describe_tree
from sycl_widgets.presentation.info import describe_info, info_html, info_text
from sycl_widgets.presentation.tree import html_tree, text_tree

__all__ = [
    "Bar",
    "Chart",
    "TreeDescription",
    "describe_info",
    "describe_tree",
    "html_bars",
    "html_tree",
    "info_html",
    "info_text",
    "text_bars",
    "text_tree",
]
