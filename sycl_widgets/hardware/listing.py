"""Lists of devices and of platforms."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from sycl_widgets.hardware.device import Device, DeviceGroup, roots
from sycl_widgets.hardware.lookup import expand, find_all
from sycl_widgets.hardware.tables import device_table
from sycl_widgets.selectors import NEXT_LEVEL


class Platform(NamedTuple):
    """One driver and its root devices."""

    name: str
    backend: str
    devices: DeviceGroup

    def __repr__(self) -> str:
        return f"Platform {self.name} ({self.backend}):\n{device_table(self.devices)}"


def devices(
    selector: DeviceGroup | Device | str | None = None, *, flat: bool = False
) -> DeviceGroup:
    """All devices that `selector` matches, in the runtime's order; by default every root.

    With `flat`, a device that has affinity children, such as tiles, gives way to them.
    """
    if selector is None:
        found = list(roots())
    elif isinstance(selector, str):
        found = find_all(selector, roots())
    elif isinstance(selector, DeviceGroup):
        found = list(selector)
    else:
        found = [Device(selector)]
    return DeviceGroup(dict.fromkeys(expand(found, NEXT_LEVEL.domain)) if flat else found)


def platforms() -> list[Platform]:
    """The platforms that have a device, in the runtime's order."""
    groups = [
        (name, DeviceGroup(members))
        for (_, name), members in itertools.groupby(roots(), lambda root: root._platform)
    ]
    return [Platform(name, group[0].backend, group) for name, group in groups]
