"""Our devices as dpctl's queues, and back."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from sycl_widgets.backends.bridge import BridgedDevice
from sycl_widgets.errors import DeviceNotFoundError, SyclError

Device = TypeVar("Device", bound=BridgedDevice)

_queues: dict[BridgedDevice, Any] = {}


def known_queue(device: BridgedDevice) -> Any:
    """What `to_dpctl` has given for it, or None."""
    return _queues.get(device)


def import_dpctl() -> Any:
    try:
        import dpctl.memory
    except ModuleNotFoundError as error:
        raise SyclError(f"this needs dpctl ({error}). Install it with: pip install dpctl") from None
    return dpctl


def is_sycl_device(device: BridgedDevice) -> bool:
    """Whether the SYCL runtime drives it, so that other SYCL libraries can use it too."""
    return hasattr(device.queue, "capsule")


def to_dpctl(device: BridgedDevice) -> Any:
    """The device's one `dpctl.SyclQueue`, in the context that its arrays are in.

    It is not the in-order queue of our kernels: dpnp queues tasks that need the GIL, and those
    deadlock such a queue as soon as one thread waits on it while another submits.
    """
    if device not in _queues:
        if not is_sycl_device(device):
            raise SyclError(
                f"dpctl and dpnp cannot use {device.id}, as their SYCL runtime does not drive it. "
                "Use CuPy or PyTorch there, or another device, such as sw.Device('cpu')."
            )
        native: Any = device.queue
        dpctl = import_dpctl()
        ours = dpctl.SyclQueue(native.capsule())
        # dpnp combines only arrays of one queue. For a whole device it has one already, in which
        # it puts what it takes by DLPack, and what it made before the selection.
        if device.parent_device is None:
            queue = dpctl.get_device_cached_queue(ours.sycl_device)
        else:
            queue = dpctl.SyclQueue(ours.sycl_context, ours.sycl_device)
        _queues.setdefault(device, queue)
    return _queues[device]


def from_dpctl(given: Any, find: Callable[[str], Device]) -> Device:
    """The device of a dpctl queue or device, or of a dpnp array's `.device`."""
    theirs = getattr(given, "sycl_device", given)
    for device, queue in list(_queues.items()):
        if queue.sycl_device == theirs:
            return cast(Device, device)
    if theirs.parent_device is None:
        return find(theirs.filter_string)
    parent = theirs.parent_device
    while parent.parent_device is not None:
        parent = parent.parent_device
    raise DeviceNotFoundError(
        "dpctl made this sub-device, and SYCL does not tell which part of its parent it is. Split "
        f"the device here instead, as in sw.Device('{from_dpctl(parent, find).id}/units="
        f"{theirs.max_compute_units}/0'), and give dpctl its .to_dpctl()."
    )


def wait_on(device: BridgedDevice) -> None:
    """Block until dpctl and dpnp have finished what they have in that device's queue."""
    # dpnp can reach a whole device by itself, but a slice only through us.
    if device in _queues or device.parent_device is None:
        to_dpctl(device).wait()


def is_plain_memory(value: object) -> bool:
    memory = sys.modules["dpctl.memory"]
    return isinstance(value, (memory.MemoryUSMDevice, memory.MemoryUSMShared, memory.MemoryUSMHost))
