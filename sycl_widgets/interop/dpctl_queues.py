"""Our devices as dpctl's queues, and back."""

from __future__ import annotations

import math
from typing import Any

from sycl_widgets.errors import DeviceNotFoundError, SyclError
from sycl_widgets.hardware import Device

_queues: dict[Device, Any] = {}


def import_dpctl() -> Any:
    try:
        import dpctl.memory
    except ModuleNotFoundError as error:
        raise SyclError(f"this needs dpctl ({error}). Install it with: pip install dpctl") from None
    return dpctl


def is_sycl_device(device: Device) -> bool:
    """Whether the SYCL runtime drives it, so that other SYCL libraries can use it too."""
    return hasattr(device.queue, "capsule")


def to_dpctl(device: Device) -> Any:
    """The queue that the device's kernels run in, as a `dpctl.SyclQueue`."""
    if device not in _queues:
        if not is_sycl_device(device):
            raise SyclError(
                f"dpctl and dpnp cannot use {device.id}, as their SYCL runtime does not drive it. "
                "Use CuPy or PyTorch there, or another device, such as sw.Device('cpu')."
            )
        native: Any = device.queue
        _queues.setdefault(device, import_dpctl().SyclQueue(native.capsule()))
    return _queues[device]


def from_dpctl(given: Any) -> Device:
    """The device of a dpctl queue or device, or of a dpnp array's `.device`."""
    theirs = getattr(given, "sycl_device", given)
    for device, queue in list(_queues.items()):
        if queue.sycl_device == theirs:
            return device
    if theirs.parent_device is None:
        return Device(theirs.filter_string)
    parent = theirs.parent_device
    while parent.parent_device is not None:
        parent = parent.parent_device
    raise DeviceNotFoundError(
        "dpctl made this sub-device, and SYCL does not tell which part of its parent it is. Split "
        f"the device here instead, as in sw.Device('{from_dpctl(parent).id}/units="
        f"{theirs.max_compute_units}/0'), and give dpctl its .to_dpctl()."
    )


def array_queue(device: Device) -> Any:
    """The queue for dpnp's arrays on that device.

    dpnp combines only arrays of one queue. On a whole device it has one of its own, in which it
    puts what it takes by DLPack and what it made before the selection, so the rest go there too.
    """
    ours = to_dpctl(device)
    if device.parent_device is not None:
        return ours
    return import_dpctl().get_device_cached_queue(ours.sycl_device)


def wait_for(queue: Any) -> None:
    """Block until a dpctl queue is idle."""
    for device, ours in list(_queues.items()):
        if ours == queue:
            return _wait_for_own(device)
    queue.wait()


def wait_for_shared_queues(device: Device) -> None:
    """Block until dpctl and dpnp are idle in the queues that they get for that device."""
    _wait_for_own(device)
    if device.parent_device is None:
        array_queue(device).wait()


def _wait_for_own(device: Device) -> None:
    """Unlike dpctl's wait, ours can be interrupted, and pins no thread to a NUMA node."""
    from sycl_widgets._native.stream import stream_of

    stream = stream_of(device)
    if not stream.interrupted:
        stream.drain()
        # The stream keeps account of our work alone.
        device.queue.wait(math.inf)
