"""The tree of platforms, devices and splits as plain, JSON-able data."""

from __future__ import annotations

from collections.abc import Collection
from typing import TypedDict

from sycl_widgets import backends, hardware
from sycl_widgets.errors import PartitionError
from sycl_widgets.hardware import Device, DeviceGroup
from sycl_widgets.selection import active_device
from sycl_widgets.selectors import NEXT_LEVEL


class DeviceNode(TypedDict):
    id: str
    name: str
    device_type: str
    compute_units: int
    global_mem_size: int
    unusable_reason: str | None
    also_seen_as: list[str]
    splittable: bool
    affinity_children: int  # how many it has along the next affinity domain, made or not
    partitions: list[PartitionNode]


class PartitionNode(TypedDict):
    id: str  # the selector for all its devices
    recipe: str
    remainder: int
    devices: list[DeviceNode]


class PlatformNode(TypedDict):
    name: str
    backend: str
    hierarchy_mode: str | None
    devices: list[DeviceNode]


class TreeDescription(TypedDict):
    selector: str | None
    active: str | None
    platforms: list[PlatformNode]
    notes: list[str]  # on hardware that is here and could not be listed


def describe_tree(
    selector: DeviceGroup | Device | str | None = None,
    flat: bool = False,
    marked: Collection[Device] = (),
) -> TreeDescription:
    """The devices that `selector` matches, under their platforms, with the splits made so far.

    With `flat`, a device stays beside its tiles if it is `marked`, or is split in another way too.
    """
    sources = selector if isinstance(selector, DeviceGroup) else [selector]
    matches = dict.fromkeys(d for source in sources for d in hardware.devices(source, flat=flat))
    by_root: dict[Device, list[DeviceNode]] = {}
    wholes = {d for source in sources if flat for d in hardware.devices(source)}.difference(matches)
    for device in matches:
        if not any(ancestor in matches for ancestor in ancestors(device)):
            listed = by_root.setdefault(device.root, [])
            if (whole := device.parent_device) and whole in wholes:
                wholes.remove(whole)
                node = _without_tiles(describe_device(whole))
                listed += [node] if node["partitions"] or whole in marked else []
            listed.append(describe_device(device))
    platforms = hardware.platforms()
    nodes: list[PlatformNode] = [
        {
            "name": platform.name,
            "backend": platform.backend,
            "hierarchy_mode": platform.devices[0].hierarchy_mode,
            "devices": [node for root in platform.devices for node in by_root.get(root, ())],
        }
        for platform in platforms
    ]
    return {
        "selector": selector if isinstance(selector, str) else None,
        "active": active_device().id if platforms else None,
        "platforms": [node for node in nodes if node["devices"]],
        "notes": backends.listing_troubles(),
    }


def describe_device(device: Device) -> DeviceNode:
    return {
        "id": device.id,
        "name": device.name,
        "device_type": device.device_type,
        "compute_units": device.max_compute_units,
        "global_mem_size": device.global_mem_size,
        "unusable_reason": device.unusable_reason,
        "also_seen_as": [twin.id for twin in device.also_seen_as],
        "splittable": bool(device.split_offers),
        "affinity_children": _count_affinity_children(device),
        "partitions": [_describe_partition(device, group) for group in device.partitions],
    }


def _without_tiles(node: DeviceNode) -> DeviceNode:
    others = [split for split in node["partitions"] if split["recipe"] != str(NEXT_LEVEL)]
    return {**node, "affinity_children": 0, "partitions": others}


def _describe_partition(parent: Device, group: DeviceGroup) -> PartitionNode:
    id, units = group[0].id.removesuffix("0") + "*", group[0].max_compute_units
    by_units = group.recipe == f"units={units}"
    if by_units and len(group) < len(parent.preview_partition(units=units).counts):
        id = f"{parent.id}/parts={len(group)}/*"  # `units=` would name more slices than these
    return {
        "id": id,
        "recipe": group.recipe or "",
        "remainder": group.remainder,
        "devices": [describe_device(device) for device in group],
    }


def _count_affinity_children(device: Device) -> int:
    # Asking costs a split in the driver, so the many slices that a size makes are not asked.
    if "/" in device.id or NEXT_LEVEL.domain not in device.split_offers.affinity:
        return 0
    try:
        return len(device.preview_partition(affinity=NEXT_LEVEL.domain).counts)
    except PartitionError:
        return 0


def ancestors(device: Device) -> list[Device]:
    parent = device.parent_device
    return [] if parent is None else [parent, *ancestors(parent)]
