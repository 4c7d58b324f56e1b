"""What runs on an engine. Answers are plain data, as the client may have other hardware."""

from __future__ import annotations

import os
from typing import TypedDict

from IPython.core.getipython import get_ipython

from sycl_widgets import hardware, selection
from sycl_widgets.hardware import Device
from sycl_widgets.presentation import TreeDescription, describe_tree


class Offer(TypedDict):
    id: str
    hardware: str  # equal on two engines of a host just when it is the same device


class Inventory(TypedDict):
    tree: TreeDescription
    roots: list[str]  # the hardware of each
    holds: Offer | None
    offers: list[Offer]  # best first
    refusal: str  # why there are no offers


def inventory(selectors: list[str]) -> Inventory:
    """This engine's devices, and which of them could be its device under these selectors."""
    matches: list[Device] = []
    refusal = ""
    for selector in selectors:
        try:
            matches += hardware.devices(selector)
        except LookupError as error:
            refusal = str(error)
    usable = [device for device in matches if not device.unusable_reason]
    if matches and not usable:
        refusal = f"{matches[0].id} cannot run kernels: {matches[0].unusable_reason}"
    roots = hardware.devices()
    return {
        "tree": describe_tree(),
        "roots": [_hardware(root) for root in roots],
        "holds": _offer(selection.active_device()) if roots else None,
        "offers": [_offer(device) for device in sorted(usable, key=lambda d: -d.root.score)],
        "refusal": refusal,
    }


def take(id: str) -> Inventory:
    """Select a device, and load the extension so that `%px` cells wait for their kernels."""
    shell = get_ipython()
    if shell is not None and shell.extension_manager is not None:
        shell.extension_manager.load_extension("sycl_widgets")
    selection.switch_to(Device(id))
    return inventory([])


def _offer(device: Device) -> Offer:
    return {"id": device.id, "hardware": _hardware(device)}


def _hardware(device: Device) -> str:
    """Ids will not do: a batch system can give each engine its own GPU 0, or its own cores."""
    root = device.root
    facts = root.handle.facts
    identity = facts.uuid or facts.pci_address or f"{root.id} {root.name}"
    cores = sorted(os.sched_getaffinity(0)) if root.device_type == "cpu" else ""
    return f"{identity} {cores} {device.id.removeprefix(root.id)}"
