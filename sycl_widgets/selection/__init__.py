"""The active device: who chose it, who is told, and how child processes come to share it."""

from sycl_widgets.selection.active import (
    active_device,
    chosen,
    observe,
    select,
    selected,
    swapped,
    switch_to,
    using,
)
from sycl_widgets.selection.children import take_caveat
from sycl_widgets.selection.clicks import follow_cells, pending, request, stop_following_cells
from sycl_widgets.selection.runtime_names import child_selector

__all__ = [
    "active_device",
    "child_selector",
    "chosen",
    "follow_cells",
    "observe",
    "pending",
    "request",
    "select",
    "selected",
    "stop_following_cells",
    "swapped",
    "switch_to",
    "take_caveat",
    "using",
]
