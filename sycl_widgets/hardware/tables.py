"""A few devices as rows of text or HTML, for reprs and messages."""

from __future__ import annotations

from collections.abc import Sequence

from sycl_widgets.hardware.base import DeviceBase
from sycl_widgets.hardware.planning import compute_units

_ROWS_SHOWN = 32


def device_table(devices: Sequence[DeviceBase]) -> str:
    """An indented line for each device."""
    shown = devices[:_ROWS_SHOWN]
    id_width = max(len(device.id) for device in shown)
    type_width = max(len(device.device_type) for device in shown)
    lines = [
        f"  {d.id:{id_width}}   {d.device_type:{type_width}}   {d.name}"
        + (f" ({compute_units(d.max_compute_units)})" if d.parent_device else "")
        for d in shown
    ]
    return "\n".join(lines + [f"  {line}" for line in _rest(devices)])


def device_table_html(devices: Sequence[DeviceBase], heading: str = "") -> str:
    from html import escape  # listing devices should not wait for its table of entities

    left = 'style="text-align:left;padding:3px 8px"'
    rows = [f'<tr><th colspan="4" {left}>{escape(heading)}</th></tr>'] if heading else []
    for device in devices[:_ROWS_SHOWN]:
        facts = (device.device_type, device.name, compute_units(device.max_compute_units))
        cells = (f"<code>{escape(device.id)}</code>", *map(escape, facts))
        rows.append(f"<tr>{''.join(f'<td {left}>{cell}</td>' for cell in cells)}</tr>")
    rows += [f'<tr><td colspan="4" {left}>{line}</td></tr>' for line in _rest(devices)]
    # The classes keep MathJax off any dollar signs in a driver's name.
    classes = "tex2jax_ignore mathjax_ignore"
    return f'<table class="{classes}" style="table-layout:auto">{"".join(rows)}</table>'


def _rest(devices: Sequence[DeviceBase]) -> list[str]:
    hidden = len(devices) - _ROWS_SHOWN
    return [f"... and {hidden} more"] if hidden > 0 else []
