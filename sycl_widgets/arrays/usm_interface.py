"""An array's `__sycl_usm_array_interface__`.

The protocol has no way to end an export, and `hasattr` or Tab asks for it as a consumer would. So
the description itself holds the array only while it lives, and notices what is done with it.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from sycl_widgets.arrays.exports import Exports, Lease
from sycl_widgets.arrays.residence import Resident, export
from sycl_widgets.arrays.views import runs_backwards, steps_of
from sycl_widgets.backends import dpctl_queues


def describe(array: Resident) -> dict[str, Any]:
    lease, exports = _export(array)
    queue = SharedQueue(lease, exports)
    data = Data((array._address, False))
    data.queue = queue
    return _description(array, data, queue)


def view_for_dpnp(array: Resident) -> Any:
    """What dpnp asks for first. Unlike an export through the interface, this one's end shows."""
    tensor = sys.modules.get("dpnp.tensor")
    if tensor is None or array.dtype.kind == "V":
        raise AttributeError("__usm_ndarray__ is for dpnp, which has arrays of numbers only")
    lease, _ = _export(array)
    queue = dpctl_queues.to_dpctl(array.device)
    described = _description(array, (array._address, False), queue)
    holder = SimpleNamespace(lease=lease, __sycl_usm_array_interface__=described)
    return tensor.asarray(holder)


def _export(array: Resident) -> tuple[Lease, Exports]:
    if not array.device.handle.bridge.IS_SYCL_MEMORY:
        raise AttributeError(f"an array on {array.device.id} is not SYCL memory: use DLPack")
    if runs_backwards(array):
        raise AttributeError("a slice with a negative step cannot be lent: pass its .copy()")
    return export(array)


def _description(array: Resident, data: tuple[int, bool], queue: object) -> dict[str, Any]:
    return {
        "data": data,
        "shape": array.shape,
        "strides": array.view_strides and steps_of(array),
        "offset": 0,
        "typestr": array.dtype.str,
        "version": 1,
        "syclobj": queue,
    }


def _is_held_by_dpctl(array: Any) -> bool:
    """dpctl keeps nothing of a description, so all that shows of its views is that they refer to
    the array. Unless the search finds a view that is made to test it, the array counts as held.
    """
    queue = dpctl_queues.to_dpctl(array.device)
    described = _description(array, (array._address, False), queue)
    one_byte = {"shape": (1,), "strides": None, "typestr": "|u1"}
    bait = SimpleNamespace(__sycl_usm_array_interface__=described | one_byte)
    known = dpctl_queues.import_dpctl().memory.as_usm_memory(bait)
    views = [view for view in gc.get_referrers(array, bait) if dpctl_queues.is_plain_memory(view)]
    return len(views) != 1 or views[0] is not known


class SharedQueue:
    """The `syclobj` of one description. dpctl asks it for a capsule as it takes the memory."""

    def __init__(self, lease: Lease, exports: Exports) -> None:
        self._lease, self._exports = lease, exports
        self._reader = object()
        self._is_with_dpctl = False

    def note_reader(self) -> None:
        if not self._is_with_dpctl:
            self._exports.unknown_readers.add(self._reader)

    def _get_capsule(self) -> Any:
        capsule = dpctl_queues.to_dpctl(self._exports.device)._get_capsule()
        self._exports.lend_without_lease(self._lease.array, _is_held_by_dpctl)
        self._is_with_dpctl = True
        self._exports.unknown_readers.discard(self._reader)
        return capsule


class Data(tuple[int, bool]):
    """The address and the read-only flag."""

    queue: SharedQueue

    def __getitem__(self, index: Any) -> Any:
        if index not in (1, -1):
            self.queue.note_reader()
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Any]:
        self.queue.note_reader()
        return super().__iter__()
