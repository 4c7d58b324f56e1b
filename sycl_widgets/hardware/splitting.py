"""Makes each split of a device once, and keeps it.

The runtime leaks on every split, and gives unequal devices for equal requests.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, TypeVar

from sycl_widgets.backends.interface import DeviceHandle
from sycl_widgets.errors import PartitionError, SyclError
from sycl_widgets.hardware.observers import announce_partitions
from sycl_widgets.hardware.planning import (
    Refusal,
    SplitPlan,
    check_offered,
    offered_splits,
    plan_by_size,
)
from sycl_widgets.selectors import MAX_LENGTH, Split

Child = TypeVar("Child")

_lock = threading.RLock()
_unannounced = threading.local()


@contextmanager
def announcing() -> Iterator[None]:
    """Tell the observers once of all the splits made inside, with no lock held."""
    if hasattr(_unannounced, "splits"):
        yield
        return
    _unannounced.splits = 0
    try:
        yield
    finally:
        splits = _unannounced.splits
        del _unannounced.splits
        if splits:
            announce_partitions()


class Splits(Generic[Child]):
    """The splits of one device."""

    __slots__ = ("_granted", "_handle", "_id", "_make_child", "made")

    def __init__(
        self, id: str, handle: DeviceHandle, make_child: Callable[[DeviceHandle, Split, int], Child]
    ) -> None:
        self._id, self._handle, self._make_child = id, handle, make_child
        # The driver's answers, also those to previews.
        self._granted: dict[Split, Sequence[DeviceHandle]] = {}
        self.made: dict[Split, tuple[Child, ...]] = {}

    def plan(self, split: Split) -> SplitPlan:
        """What `split` would give. It does not count as made."""
        total, offers = self._handle.facts.compute_units, self._handle.split_offers
        try:
            check_offered(split, offers)
            if len(f"{self._id}/{split}/{total}") > MAX_LENGTH:
                raise Refusal(f"the children's ids would be over {MAX_LENGTH:,} characters long")
            if split.kind != "affinity":
                return plan_by_size(split, total, offers)
        except Refusal as refusal:
            raise self._error(split, str(refusal)) from None
        counts = tuple(child.facts.compute_units for child in self._grant(split, ()))
        return SplitPlan(split, counts, max(total - sum(counts), 0))

    def make(self, plan: SplitPlan) -> tuple[Child, ...]:
        """The children that `plan` promised."""
        split = plan.split
        with announcing(), _lock:
            children = self.made.get(split, ())
            if len(children) < len(plan.counts):
                # `parts=` may want fewer children than the `units=` that it shares its ids with.
                handles = self._grant(split, self.plan(split).counts)
                self.made[split] = children + tuple(
                    self._make_child(handles[number], split, number)
                    for number in range(len(children), len(plan.counts))
                )
                _unannounced.splits += 1
        return self.made[split][: len(plan.counts)]

    def child(self, plan: SplitPlan, number: int) -> Child:
        """One child. Naming one of `parts=3` by its id does not add the rest of its `units=`."""
        children = self.made.get(plan.split, ())
        return children[number] if number < len(children) else self.make(plan)[number]

    def along(self, domain: str) -> tuple[Child, ...]:
        """The children along an affinity domain, or none if it does not split that way."""
        split = Split("affinity", domain=domain)
        if split in self.made or domain not in self._handle.split_offers.affinity:
            return self.made.get(split, ())
        try:
            return self.make(self.plan(split))
        except PartitionError:
            return ()

    def _grant(self, split: Split, counts: Sequence[int]) -> Sequence[DeviceHandle]:
        handle = self._handle
        with _lock:
            if split not in self._granted:
                try:
                    self._granted[split] = (
                        handle.split(counts) if counts else handle.split_by_affinity(split.domain)
                    )
                except SyclError as error:
                    raise self._error(split, f"its driver refused ({error})") from None
        children = self._granted[split]
        sizes = [child.facts.compute_units for child in children]
        if not sizes or (counts and sizes != list(counts)):
            raise self._error(split, f"its driver made children of {sizes} compute units instead")
        return children

    def _error(self, split: Split, reason: str) -> PartitionError:
        offers = offered_splits(self._handle.facts.compute_units, self._handle.split_offers)
        listed = "It offers:\n  " + "\n  ".join(offers) if offers else "It offers no splits."
        request = (
            split if len(split.sizes) <= 16 else f"{split._replace(sizes=split.sizes[:4])}+..."
        )
        return PartitionError(f"cannot split {self._id} by {request}: {reason}. {listed}")
