"""What a device knows by itself: its facts, its queue, its parent and its splits."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Self, TypeVar

from sycl_widgets.hardware.splitting import Splits
from sycl_widgets.selectors import MAX_DOTS, NEXT_LEVEL, Split

if TYPE_CHECKING:
    from sycl_widgets._native.queue import Queue
    from sycl_widgets.backends.interface import DeviceHandle, SplitOffers

AnyDevice = TypeVar("AnyDevice", bound="DeviceBase")

_lock = threading.RLock()


class DeviceBase:
    """The part of `Device` that lookups and tables need, so that `Device` can use those."""

    __slots__ = ("_handle", "_id", "_parent", "_platform", "_queue", "_root", "_splits")
    _handle: DeviceHandle
    _id: str
    _parent: Self | None
    _platform: tuple[int, str]  # its place in the list, and its name
    _queue: Queue | None
    _root: Self
    _splits: Splits[Self]

    @classmethod
    def _create(
        cls, handle: DeviceHandle, id: str, platform: tuple[int, str], parent: Self | None = None
    ) -> Self:
        self = object.__new__(cls)
        self._handle, self._id, self._platform, self._parent = handle, id, platform, parent
        self._root = parent._root if parent else self
        self._queue, self._splits = None, Splits(id, handle, self._child)
        return self

    def _child(self, handle: DeviceHandle, split: Split, number: int) -> Self:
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
    def hierarchy_mode(self) -> str | None:
        """On Level Zero, whether its roots are tiles (FLAT, COMBINED) or cards (COMPOSITE)."""
        return self._root._handle.facts.hierarchy_mode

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
    def root(self) -> Self:
        return self._root

    @property
    def parent_device(self) -> Self | None:
        return self._parent

    @property
    def split_offers(self) -> SplitOffers:
        return self._handle.split_offers
