"""From the address of a fault to the argument and the index that led there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sycl_widgets.kernels.binding import Binder
from sycl_widgets.kernels.checking.copies import Region
from sycl_widgets.kernels.checking.trial import FENCE, SHIFT, Outcome

# Two runs fault only about this near to each other, as any work-item may be the first.
SAME_PLACE = SHIFT // 4


class Overrun(NamedTuple):
    region: int
    offset: int  # in bytes from the region's start
    is_write: bool
    distance: int  # in bytes from its nearer end


def near_overrun(outcome: Outcome, regions: Sequence[Region]) -> Overrun | None:
    """Of the faults within reach of a 32-bit index of a double, the nearest to its array."""
    found = (
        Overrun(number, offset, is_write, max(-offset, offset - region.contents.size))
        for number, (region, start) in enumerate(zip(regions, outcome.starts, strict=True))
        for address, is_write in outcome.faults
        if address is not None
        for offset in [address - start]
    )
    within_reach = (overrun for overrun in found if overrun.distance <= FENCE // 2)
    return min(within_reach, key=lambda overrun: overrun.distance, default=None)


def far_overrun(first: Outcome, shifted: Outcome) -> Overrun | None:
    """An address far from all arrays belongs to the one that it moves along with."""
    (address, is_write), (moved, _) = first.faults[0], (shifted.faults or [(None, False)])[0]
    if address is None or moved is None or abs(address - moved) < SAME_PLACE:
        return None
    for number, (start, new_start) in enumerate(zip(first.starts, shifted.starts, strict=True)):
        if abs((address - start) - (moved - new_start)) < SAME_PLACE:
            return Overrun(number, address - start, is_write, abs(address - start))
    return None


def describe(overrun: Overrun, regions: Sequence[Region], binders: Sequence[Binder]) -> str:
    def unlikeliness(position: int, offset: int, size: int) -> tuple[bool, int, bool]:
        binder = binders[position]
        distance = offset if overrun.offset < 0 else -offset - size
        return overrun.is_write and not binder.writes, distance, binder.parameter.kind == "view"

    window, *others = sorted(
        regions[overrun.region].windows, key=lambda w: unlikeliness(w.position, w.offset, w.size)
    )
    binder = binders[window.position]
    itemsize = (window.dtype if binder.dtype is None else binder.dtype).itemsize or 1
    aliases = " or ".join(binders[other.position].name for other in others)
    return (
        f"{'a write to' if overrun.is_write else 'a read of'} index "
        f"{(overrun.offset - window.offset) // itemsize} is out of bounds for {binder.name}, "
        f"which has size {window.size // itemsize}"
        + (f" (or it came through {aliases}, in the same memory)" if others else "")
        + ". Check the range of the launch and the kernel's indices."
    )


def describe_wild(address: int | None, is_write: bool) -> str:
    access = "it used an impossible or misaligned address"
    if address is not None:
        access = f"it {'wrote to' if is_write else 'read'} the address {address:#x}"
    return (
        f"{access}, which is near none of its arrays. Look for an index or a pointer that is "
        "unset or null, and for an overrun of a local or private array."
    )
