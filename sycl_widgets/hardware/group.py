"""Stored pickles of groups look for their class here."""

from sycl_widgets.hardware.device import DeviceGroup

__all__ = ["DeviceGroup"]
