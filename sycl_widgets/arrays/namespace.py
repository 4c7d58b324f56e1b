"""`sw.array_namespace`: the library that does arithmetic on the active device."""

from __future__ import annotations

from types import ModuleType

from sycl_widgets.selection import active_device


def array_namespace() -> ModuleType:
    """dpnp or CuPy, whichever serves the active device. Call it again after choosing another."""
    device = active_device()
    return device.handle.bridge.namespace(device)
