"""An ordered set of devices to spread work over."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

from sycl_widgets.errors import DeviceNotFoundError
from sycl_widgets.hardware.planning import compute_units
from sycl_widgets.hardware.tables import device_table, device_table_html
from sycl_widgets.wording import counted

if TYPE_CHECKING:
    from sycl_widgets.hardware.device import Device
    from sycl_widgets.sharding import ShardedArray

_MAX_CYCLE = 1 << 20


class DeviceGroup(Sequence["Device"]):
    """An immutable sequence of devices, made from devices or their names.

    A group that a split made has its `recipe`, such as "units=4", and in `remainder` the number
    of compute units that are in no child.
    """

    __slots__ = ("_devices", "_recipe", "_remainder")

    def __init__(
        self, devices: Iterable[Device | str] = (), remainder: int = 0, recipe: str | None = None
    ) -> None:
        from sycl_widgets.hardware.device import Device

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
        from sycl_widgets.hardware.splitting import expand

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

    def scatter(self, array: Any, halo: int = 0) -> ShardedArray:
        """Spread `array` over these devices, with `halo` rows shared between neighbours."""
        from sycl_widgets.sharding import scatter

        return scatter(self, array, halo)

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
