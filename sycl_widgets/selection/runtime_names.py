"""Name our devices the way a fresh SYCL runtime, in another process, would number them."""

from __future__ import annotations

import functools
import re

from sycl_widgets.backends import inheritance
from sycl_widgets.hardware import Device

# ONEAPI_DEVICE_SELECTOR reaches two affinity splits deep, and no other kind of split.
_NAMEABLE = re.compile(r"\w+:\d+(?:\.\d+){0,2}")


def child_selector(device: Device) -> str | None:
    """The ONEAPI_DEVICE_SELECTOR value for a device, or for its nearest ancestor that has one.

    None where this process runs under a restriction that hides what the device is really called.
    """
    name = unrestricted_id(device)
    nameable = None if name is None else _NAMEABLE.match(name)
    return nameable and nameable[0]


def unrestricted_id(device: Device) -> str | None:
    """The id that a device would have if this process had started with no selector set."""
    if inheritance.start().restrictions[inheritance.SELECTOR_VARIABLE] is None:
        return device.id
    root_id = _unrestricted_root_ids().get(device.root)
    return root_id and root_id + device.id.removeprefix(device.root.id)


@functools.cache
def _unrestricted_root_ids() -> dict[Device, str]:
    from sycl_widgets.selection import unrestricted

    return unrestricted.identify_roots()
