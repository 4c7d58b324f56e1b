"""A device or a slice of one, and the machine's list of root devices."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from sycl_widgets.errors import DeviceNotFoundError
from sycl_widgets.hardware import machine
from sycl_widgets.hardware.group import DeviceGroup
from sycl_widgets.hardware.lookup import find_best
from sycl_widgets.hardware.planning import SplitPlan, compute_units, requested_split
from sycl_widgets.hardware.splitting import Splits
from sycl_widgets.hardware.tables import device_table_html
from sycl_widgets.selectors import MAX_DOTS, NEXT_LEVEL, Split, filter_string

if TYPE_CHECKING:
    from sycl_widgets._native.queue import Queue
    from sycl_widgets.backends.interface import DeviceHandle, SplitOffers

_MAX_REMEMBERED = 8192

_lock = threading.RLock()
_roots: tuple[Device, ...] | None = None
# The devices never change during a process, so neither does what a selector means.
_remembered: dict[object, Device] = {}


class Device:
    """The best device that `selector` matches, or the default device.

    A dpctl queue or device stands for its device. There is one object for each id,
    so equal devices are the same object.
    """

    __slots__ = ("_handle", "_id", "_parent", "_platform", "_queue", "_root", "_splits")
    _handle: DeviceHandle
    _id: str
    _parent: Device | None
    _platform: tuple[int, str]  # its place in the list, and its name
    _queue: Queue | None
    _root: Device
    _splits: Splits

    def __new__(cls, selector: Device | str | None = None) -> Device:
        if isinstance(selector, Device):
            return selector
        if selector is not None and not isinstance(selector, str):
            if hasattr(getattr(selector, "sycl_device", selector), "sycl_platform"):
                from sycl_widgets.interop.dpctl_queues import from_dpctl

                return from_dpctl(selector)
            raise TypeError(
                "a device is given as a Device or a string such as 'cpu', 'gpu:1' or 'opencl:0', "
                f"not as {type(selector).__name__}"
                + "; take one of the group, as in group[0]"
                * isinstance(selector, DeviceGroup)
            )
        device = _remembered.get(selector)
        if device is None:
            if len(_remembered) >= _MAX_REMEMBERED:
                _remembered.clear()
            device = _remembered[selector] = find_best(selector, roots())
        return device

    @classmethod
    def _create(
        cls, handle: DeviceHandle, id: str, platform: tuple[int, str], parent: Device | None = None
    ) -> Device:
        self = object.__new__(cls)
        self._handle, self._id, self._platform, self._parent = handle, id, platform, parent
        self._root = parent._root if parent else self
        self._queue, self._splits = None, Splits(self)
        return self

    def _child(self, handle: DeviceHandle, split: Split, number: int) -> Device:
        dotted = split == NEXT_LEVEL and "/" not in self._id and self._id.count(".") < MAX_DOTS
        id = f"{self._id}.{number}" if dotted else f"{self._id}/{split}/{number}"
        return self._create(handle, id, self._platform, self)

    @property
    def id(self) -> str:
        """The canonical name, which selects the same device in a fresh process."""
        return self._id

    @property
    def name(self) -> str:
        return self._handle.facts.name

    @property
    def backend(self) -> str:
        return self._handle.facts.backend

    @property
    def device_type(self) -> str:
        return self._handle.facts.device_type

    @property
    def max_compute_units(self) -> int:
        return self._handle.facts.compute_units

    @property
    def global_mem_size(self) -> int:
        return self._handle.facts.global_mem_size

    @property
    def score(self) -> int:
        """Its rank with the default selector: higher is better, and negative is rejected."""
        return self._handle.facts.score

    @property
    def aspects(self) -> frozenset[str]:
        return self._handle.aspects

    @property
    def info(self) -> dict[str, Any]:
        """All that the driver tells, under SYCL's names. Refused queries are left out."""
        info = {"id": self._id, **self._handle.describe(), "default_selector_score": self.score}
        if self._parent:
            info["parent_device"] = self._parent.id
        if mode := self.hierarchy_mode:
            info["hierarchy_mode"] = mode
        if twins := self.also_seen_as:
            info["also_seen_as"] = tuple(twin.id for twin in twins)
        return info

    @property
    def hierarchy_mode(self) -> str | None:
        """On Level Zero, whether its roots are tiles (FLAT, COMBINED) or cards (COMPOSITE)."""
        return self._root._handle.facts.hierarchy_mode

    @property
    def also_seen_as(self) -> tuple[Device, ...]:
        """The roots on other back ends that are the same hardware as this root."""
        return tuple(
            other
            for other in (() if self._parent else roots())
            if other.backend != self.backend
            and machine.same_hardware(self._handle.facts, other._handle.facts)
        )

    @property
    def unusable_reason(self) -> str | None:
        """Why it cannot run SYCL kernels, or None if it can."""
        return self._root._handle.unusable_reason

    @property
    def handle(self) -> DeviceHandle:
        return self._handle

    @property
    def queue(self) -> Queue:
        """Its one queue, opened on first use."""
        if self._queue is None:
            with _lock:
                if self._queue is None:
                    self._queue = self._handle.open_queue()
        return self._queue

    @property
    def root(self) -> Device:
        return self._root

    @property
    def parent_device(self) -> Device | None:
        return self._parent

    @property
    def split_offers(self) -> SplitOffers:
        return self._handle.split_offers

    @property
    def partitions(self) -> tuple[DeviceGroup, ...]:
        """One group for each split made so far, oldest first."""
        return tuple(self._group(*made) for made in list(self._splits.made.items()))

    def partition(
        self,
        *,
        parts: int | None = None,
        units: int | None = None,
        counts: Iterable[int] | None = None,
        affinity: str | None = None,
    ) -> DeviceGroup:
        """Split it into `parts` equal children, children of `units` compute units each, one child
        for each of `counts`, or along an `affinity` domain such as "numa". Give exactly one.
        """
        plan = self._splits.plan(requested_split(parts, units, counts, affinity))
        return self._group(plan.split, self._splits.make(plan))

    def preview_partition(
        self,
        *,
        parts: int | None = None,
        units: int | None = None,
        counts: Iterable[int] | None = None,
        affinity: str | None = None,
    ) -> SplitPlan:
        """The sizes that `partition` would give, or its error, without adding to `partitions`."""
        return self._splits.plan(requested_split(parts, units, counts, affinity))

    def _group(self, split: Split, children: tuple[Device, ...]) -> DeviceGroup:
        remainder = self.max_compute_units - sum(child.max_compute_units for child in children)
        return DeviceGroup(children, max(remainder, 0), str(split))

    @property
    def filter_string(self) -> str:
        """Its `backend:type:number`, as in dpctl."""
        return self.get_filter_string()

    def get_filter_string(
        self, include_backend: bool = True, include_device_type: bool = True
    ) -> str:
        """Its filter string, numbered among the devices that match the fields included."""
        text = None
        if not self._parent:
            text = filter_string(self, roots(), include_backend, include_device_type)
        if text is None:
            kind = "a sub-device" if self._parent else "a device that the runtime rejects"
            raise TypeError(f"no filter string can name {kind}; use its .id, {self._id!r}")
        return text

    def to_dpctl(self) -> Any:
        """Its `dpctl.SyclQueue`: the one that dpnp uses while this device is selected."""
        from sycl_widgets.interop.dpctl_queues import to_dpctl

        return to_dpctl(self)

    def __lt__(self, other: Device) -> bool:
        return self._place() < other._place() if isinstance(other, Device) else NotImplemented

    def __le__(self, other: Device) -> bool:
        return self._place() <= other._place() if isinstance(other, Device) else NotImplemented

    def _place(self) -> tuple[object, ...]:
        """Sorts roots in the runtime's order, each before its children."""
        if not self._parent:
            return (roots().index(self),)
        prefix = self._id.rstrip("0123456789")
        return (*self._parent._place(), prefix, int(self._id[len(prefix) :]))

    def __hash__(self) -> int:
        return hash(self._id)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self._id, self._fingerprint())

    def _summary(self) -> str:
        return f"{self.device_type}, {self.name}, {compute_units(self.max_compute_units)}"

    def _fingerprint(self) -> str:
        # Only the UUID tells two cards of one model apart.
        return f"{self._summary()}, UUID {self._root._handle.facts.uuid or 'unknown'}"

    def __str__(self) -> str:
        return self._id

    def __repr__(self) -> str:
        return f"<Device {self._id}: {self._summary()}>"

    def _repr_html_(self) -> str:
        return device_table_html([self])


def _unpickle(id: str, fingerprint: str) -> Device:
    device = Device(id)
    if device._fingerprint() != fingerprint:
        raise DeviceNotFoundError(
            f"{id} was pickled as ({fingerprint}), but here it is ({device._fingerprint()}). "
            "The machine, its drivers or ONEAPI_DEVICE_SELECTOR differ; select the device again."
        )
    return device


def roots() -> tuple[Device, ...]:
    """The root devices of all back ends, listed on first use."""
    global _roots
    if _roots is None:
        with _lock:
            if _roots is None:
                _roots = _number_roots()
    return _roots


def _number_roots() -> tuple[Device, ...]:
    seen: Counter[str] = Counter()
    found = []
    for place, platform in enumerate(machine.list_platforms()):
        for handle in platform.devices:
            backend = handle.facts.backend
            id = f"{backend}:{seen[backend]}"
            found.append(Device._create(handle, id, (place, platform.name)))
            seen[backend] += 1
    return tuple(found)
