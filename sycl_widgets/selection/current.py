"""Where the active device is kept, so that a launch can read it without calling Python.

Only `active` writes here. A reader takes `override`, then `process_wide`, and where both are empty
asks `active_device()`.
"""

from __future__ import annotations

from contextvars import ContextVar
from typing import TypeAlias

from sycl_widgets.hardware import Device

# The innermost `using` device, linked to the blocks around it.
Override: TypeAlias = "tuple[Device, Override] | None"

override: ContextVar[Override] = ContextVar("sycl_widgets.using", default=None)
# Its one item is the selected device, or the default once that has been asked for.
process_wide: list[Device | None] = [None]
