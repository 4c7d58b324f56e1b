"""Devices and groups of them, each of which makes the other, and the list of root devices."""

from __future__ import annotations

import itertools
import operator
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

from sycl_widgets import handovers
from sycl_widgets.errors import DeviceNotFoundError
from sycl_widgets.hardware import machine
from sycl_widgets.hardware.base import DeviceBase
from sycl_widgets.hardware.lookup import expand, find_best
from sycl_widgets.hardware.planning import SplitPlan, compute_units, requested_split
from sycl_widgets.hardware.tables import device_table, device_table_html
from sycl_widgets.selectors import Split, filter_string
from sycl_widgets.wording import counted, plural

_MAX_CYCLE = 1 << 20
_MAX_REMEMBERED = 8192

_lock = threading.RLock()
_roots: tuple[Device, ...] | None = None
# The devices never change during a process, so neither does what a selector means.
_remembered: dict[object, Device] = {}


class Device(DeviceBase):
    """The best device that `selector` matches, or the default device.

    A dpctl queue or device stands for its device. There is one object for each id,
    so equal devices are the same object.
    """

    __slots__ = ()

    def __new__(cls, selector: Device | str | None = None) -> Device:
        if isinstance(selector, Device):
            return selector
        if selector is not None and not isinstance(selector, str):
            if hasattr(getattr(selector, "sycl_device", selector), "sycl_platform"):
                from sycl_widgets.backends.dpctl_queues import from_dpctl

                return from_dpctl(selector, Device)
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
    def also_seen_as(self) -> tuple[Device, ...]:
        """The roots on other back ends that are the same hardware as this root."""
        return tuple(
            other
            for other in (() if self._parent else roots())
            if other.backend != self.backend
            and machine.same_hardware(self._handle.facts, other._handle.facts)
        )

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
        from sycl_widgets.backends.dpctl_queues import to_dpctl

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

    def _fingerprint(self) -> str:
        # Only the UUID tells two cards of one model apart.
        units = f"{self.max_compute_units} {plural(self.max_compute_units, 'compute unit')}"
        uuid = self._root._handle.facts.uuid or "unknown"
        return f"{self.device_type}, {self.name}, {units}, UUID {uuid}"

    def __str__(self) -> str:
        return self._id

    def __repr__(self) -> str:
        units = compute_units(self.max_compute_units)
        return f"<Device {self._id}: {self.device_type}, {self.name}, {units}>"

    def _repr_html_(self) -> str:
        return device_table_html([self])


class DeviceGroup(Sequence[Device]):
    """An immutable sequence of devices, made from devices or their names.

    A group that a split made has its `recipe`, such as "units=4", and in `remainder` the number
    of compute units that are in no child.
    """

    __slots__ = ("_devices", "_recipe", "_remainder")

    def __init__(
        self, devices: Iterable[Device | str] = (), remainder: int = 0, recipe: str | None = None
    ) -> None:
        if isinstance(devices, str):
            raise TypeError(f"DeviceGroup takes a list of devices; try sw.devices({devices!r})")
        self._devices = tuple(map(Device, devices))
        self._remainder = remainder
        self._recipe = recipe

    @property
    def recipe(self) -> str | None:
        return self._recipe

    @property
    def remainder(self) -> int:
        return self._remainder

    def numa(self) -> DeviceGroup:
        """Each device's NUMA children, or the device itself where it has none."""
        return DeviceGroup(expand(self, "numa"))

    def take(self, n: int) -> DeviceGroup:
        """The first `n` devices, or all of them if there are fewer."""
        return self[: _count(n, "take")]

    def cycle(self, n: int) -> DeviceGroup:
        """Exactly `n` devices, starting over as often as it takes."""
        if _count(n, "cycle") and not self:
            raise DeviceNotFoundError(f"cannot make {n} devices by repeating an empty group.")
        if n > _MAX_CYCLE:
            raise ValueError(f"cycle() makes at most {_MAX_CYCLE:,} devices, not {n:,}")
        return DeviceGroup(itertools.islice(itertools.cycle(self), n))

    def scatter(self, array: Any, halo: int = 0) -> Any:
        """`array` as a `ShardedArray` on these devices, whose neighbours share `halo` rows."""
        return handovers.scatter(self, array, halo)

    @overload
    def __getitem__(self, index: int) -> Device: ...
    @overload
    def __getitem__(self, index: slice) -> DeviceGroup: ...
    def __getitem__(self, index: int | slice) -> Device | DeviceGroup:
        if isinstance(index, slice):
            return DeviceGroup(self._devices[index])
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no device {index} in a group of {len(self)}")
        return self._devices[index]

    def __len__(self) -> int:
        return len(self._devices)

    def __iter__(self) -> Iterator[Device]:
        return iter(self._devices)

    def __add__(self, other: DeviceGroup) -> DeviceGroup:
        if not isinstance(other, DeviceGroup):
            return NotImplemented
        return DeviceGroup(self._devices + other._devices)

    def __eq__(self, other: object) -> bool:
        return self._devices == other._devices if isinstance(other, DeviceGroup) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._devices)

    def __reduce__(self) -> tuple[object, ...]:
        return DeviceGroup, (self._devices, self._remainder, self._recipe)

    def _heading(self) -> str:
        heading = f"DeviceGroup of {counted(len(self), 'device', zero='no')}"
        if self._remainder:
            heading += f", with {compute_units(self._remainder)} left over"
        return heading

    def __repr__(self) -> str:
        return f"{self._heading()}:\n{device_table(self._devices)}" if self else self._heading()

    def _repr_html_(self) -> str:
        return device_table_html(self._devices, self._heading())


def _count(n: int, method: str) -> int:
    if operator.index(n) < 0:
        raise ValueError(f"{method}() needs a count of 0 or more, not {n}")
    return n


def _unpickle(id: str, fingerprint: str) -> Device:
    """Stored pickles name this function, and hold the fingerprint word for word."""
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
