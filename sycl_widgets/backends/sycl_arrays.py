"""The bridge to dpnp, dpctl and all that has `__sycl_usm_array_interface__`."""

from __future__ import annotations

import sys
from collections.abc import Collection
from dataclasses import dataclass
from types import ModuleType
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sycl_widgets.backends import dpctl_queues, dpnp_order
from sycl_widgets.backends.bridge import BridgedDevice, Finder, Foreign, not_installed
from sycl_widgets.errors import DeviceNotFoundError

IS_SYCL_MEMORY = True

_DL_ONEAPI = 14


@dataclass
class UsmArray(Foreign):
    queue: Any  # dpctl's

    @property
    def is_untyped(self) -> bool:
        return dpctl_queues.is_plain_memory(self.owner)

    def place(self, find: Finder) -> str:
        try:
            device = dpctl_queues.from_dpctl(self.queue, find)
        except DeviceNotFoundError:
            return "on a sub-device that dpctl made"
        if device.unusable_reason or self.is_reachable_from(device):
            return f"on {device.id}"
        return f"in a SYCL context of its own on {device.id}"

    def is_reachable_from(self, device: BridgedDevice) -> bool:
        if dpctl_queues.known_queue(device) is self.queue:
            return True
        if not dpctl_queues.is_sycl_device(device):
            return False
        ours = dpctl_queues.to_dpctl(device)
        return bool(ours.sycl_device == self.queue.sycl_device) and (
            device.queue.shares_host_memory or ours.sycl_context == self.queue.sycl_context
        )

    def wait(self) -> None:
        self.queue.wait()

    def to_host(self) -> NDArray[Any]:
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        memory = dpctl_queues.import_dpctl().memory.as_usm_memory(self.owner)
        start = memory.__sycl_usm_array_interface__["data"][0]
        contents = memory.copy_to_host()
        return np.ndarray(self.shape, self.dtype, contents, self.address - start, self.strides)


def borrow(value: Any) -> Foreign:
    described = value.__sycl_usm_array_interface__
    dtype = np.dtype(described["typestr"])
    start, is_read_only = described["data"]
    strides, queue = described.get("strides"), described["syclobj"]
    dpctl = dpctl_queues.import_dpctl()
    if not isinstance(queue, dpctl.SyclQueue):
        queue = dpctl.memory.as_usm_memory(value).sycl_queue
    dpnp_order.meet(type(value))
    return UsmArray(
        value,
        # Unlike NumPy's, this interface counts its offset and strides in elements.
        (start or 0) + described.get("offset", 0) * dtype.itemsize,
        tuple(described["shape"]),
        None if strides is None else tuple([stride * dtype.itemsize for stride in strides]),
        dtype,
        # dpctl's memory sets the flag to mean the opposite, and is always writable.
        not is_read_only or dpctl_queues.is_plain_memory(value),
        queue,
    )


def namespace(device: BridgedDevice) -> ModuleType:
    """It follows the selection by itself."""
    try:
        import dpnp
    except ModuleNotFoundError:
        raise not_installed("dpnp", "dpnp", device) from None
    return cast(ModuleType, dpnp)


def dlpack_device(device: BridgedDevice) -> tuple[int, int]:
    if device.parent_device is not None:
        raise BufferError(
            f"DLPack cannot name a slice such as {device.id}. Share the array with "
            "dpnp.asarray(dpnp.tensor.asarray(array)), or copy it with dpnp.asarray(array)."
        )
    return _DL_ONEAPI, dpctl_queues.to_dpctl(device).sycl_device.get_device_id()


def wait_for_consumers(device: BridgedDevice, streams: Collection[Any]) -> None:
    if dpctl := sys.modules.get("dpctl"):
        dpctl_queues.wait_on(device)
        for stream in streams:
            if isinstance(stream, dpctl.SyclQueue):
                stream.wait()
