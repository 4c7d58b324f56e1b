"""The lines of text that repeat a selection."""

from __future__ import annotations

from sycl_widgets import selection
from sycl_widgets.hardware import Device
from sycl_widgets.presentation.description import ancestors
from sycl_widgets.presentation.info import heading


def recipe_for(device: Device) -> list[dict[str, str]]:
    """Each has a `label`, and the `text` to copy or the reason that it is `absent`."""
    try:
        filter_string = {"text": device.filter_string}
    except TypeError:
        filter_string = {"absent": "none for a sub-device" if device.parent_device else "none"}

    label = "ONEAPI_DEVICE_SELECTOR"
    value = selection.child_selector(device)
    if value and value.count(".") < len(ancestors(device)):
        label += " (a parent)"
    return [
        {
            "label": f"Active: {heading(device)['name']}. To repeat this in a cell:",
            "text": f"%sycl_select {device.id}",
        },
        {"label": "Filter string", **filter_string},
        {"label": label, **({"text": value} if value else {"absent": "hidden by its own setting"})},
    ]
