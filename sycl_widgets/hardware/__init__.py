"""Devices, groups of them and their partitions, whichever back end they come from."""

from sycl_widgets.hardware.device import Device, DeviceGroup
from sycl_widgets.hardware.listing import Platform, devices, platforms
from sycl_widgets.hardware.observers import observe_partitions
from sycl_widgets.hardware.planning import SplitPlan, offered_splits

__all__ = [
    "Device",
    "DeviceGroup",
    "Platform",
    "SplitPlan",
    "devices",
    "observe_partitions",
    "offered_splits",
    "platforms",
]
