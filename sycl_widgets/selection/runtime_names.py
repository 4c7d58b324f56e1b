"""Name our devices the way that a fresh SYCL runtime, in another process, would number them."""

from __future__ import annotations

import functools
from typing import NamedTuple

from sycl_widgets.backends import inheritance
from sycl_widgets.errors import PartitionError
from sycl_widgets.hardware import Device
from sycl_widgets.selectors import MAX_DOTS, NEXT_LEVEL, parse


class RuntimeName(NamedTuple):
    """A value of ONEAPI_DEVICE_SELECTOR, and the one of our devices that it selects."""

    selector: str
    device: Device


def child_selector(device: Device) -> str | None:
    """The ONEAPI_DEVICE_SELECTOR value for a device, or for its nearest ancestor that has one.

    None where this process runs under a restriction that hides what the device is really called.
    """
    name = nearest_name(device)
    return None if name is None else name.selector


@functools.cache
def nearest_name(device: Device) -> RuntimeName | None:
    parent = device.parent_device
    if parent is None:
        if inheritance.start().restrictions[inheritance.SELECTOR_VARIABLE] is None:
            return RuntimeName(device.id, device)
        selector = _unrestricted_ids().get(device)
        return None if selector is None else RuntimeName(selector, device)

    above = nearest_name(parent)
    if above is None or above.device is not parent or above.selector.count(".") >= MAX_DOTS:
        return above
    number = _number_on_next_level(device, parent)
    return above if number is None else RuntimeName(f"{above.selector}.{number}", device)


def _number_on_next_level(device: Device, parent: Device) -> int | None:
    """The number after the dot. A split along a named domain is often that very same split."""
    if "/" not in device.id:
        return int(device.id.rpartition(".")[2])
    split, number = parse(device.id).path[-1]
    if split.kind != "affinity":
        return None
    try:
        named = parent.preview_partition(affinity=split.domain)
        next_level = parent.preview_partition(affinity=NEXT_LEVEL.domain)
    except PartitionError:
        return None
    # Affinity domains nest, so two splits into equally many children are one and the same.
    return number if len(named.counts) == len(next_level.counts) else None


@functools.cache
def _unrestricted_ids() -> dict[Device, str]:
    from sycl_widgets.selection.unrestricted import identify_roots

    return identify_roots()
