"""Turns a request for a split into sizes that the hardware grants, or says why it cannot."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterable
from typing import NamedTuple, SupportsIndex

from sycl_widgets.backends.interface import SplitOffers
from sycl_widgets.errors import PartitionError
from sycl_widgets.selectors import AFFINITY_DOMAINS, MAX_LENGTH, Split, affinity_domain
from sycl_widgets.wording import counted


class SplitPlan(NamedTuple):
    """What a request comes to."""

    split: Split  # as the children's ids spell it, so never `parts`
    counts: tuple[int, ...]  # each child's compute units
    remainder: int  # compute units in no child


class Refusal(Exception):
    """Why a split cannot be granted, as a clause."""


def requested_split(
    parts: int | None, units: int | None, counts: Iterable[int] | None, affinity: str | None
) -> Split:
    """The keywords of `Device.partition` as a `Split`."""
    if [parts is None, units is None, counts is None, affinity is None].count(False) != 1:
        raise TypeError("give exactly one of parts=, units=, counts= and affinity=")
    if parts is not None:
        return Split("parts", (_whole_number(parts, "parts="),))
    if units is not None:
        return Split("units", (_whole_number(units, "units="),))
    if counts is not None:
        if isinstance(counts, str | bytes) or not isinstance(counts, Iterable):
            raise TypeError(f"counts= takes a list of whole numbers, as in [1, 3], not {counts!r}")
        sizes = itertools.islice(counts, MAX_LENGTH)  # more would be refused, and may never end
        return Split("counts", tuple(_whole_number(size, "each of counts=") for size in sizes))
    if not isinstance(affinity, str):
        raise TypeError(f"affinity= takes a name such as 'numa', not {affinity!r}")
    if (domain := affinity_domain(affinity)) is None:
        raise PartitionError(
            f"{affinity!r} is not an affinity domain. They are: {', '.join(AFFINITY_DOMAINS)}."
        )
    return Split("affinity", domain=domain)


def _whole_number(value: object, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    return operator.index(value)


def check_offered(split: Split, offers: SplitOffers) -> None:
    if split.kind == "affinity":
        if split.domain not in offers.affinity:
            raise Refusal(f"its driver reports no {split.domain} domains to split along")
    elif not (offers.counts if split.kind == "counts" else offers.equal):
        raise Refusal(f"its driver does not split it by {split.kind}")


@functools.lru_cache(maxsize=256)  # or naming each of n children would cost n times n
def plan_by_size(split: Split, total: int, offers: SplitOffers) -> SplitPlan:
    """Plan a split by parts, units or counts of a device with `total` compute units."""
    if not split.sizes:
        raise Refusal("there must be at least one count")
    if total < offers.min_units:
        raise Refusal(f"its {compute_units(total)} are fewer than the smallest child's")
    if split.kind == "parts":
        (parts,), most = split.sizes, _most_children(offers.min_units, total, offers)
        if not 1 <= parts <= most:
            raise Refusal(f"the nearest that it can grant is parts={min(max(parts, 1), most)}")
        units = _round_down(total // parts, offers)
        split, counts = Split("units", (units,)), (units,) * parts
    elif split.kind == "units":
        _check_size(split.sizes[0], total, offers)
        counts = split.sizes * _most_children(split.sizes[0], total, offers)
    else:
        counts = split.sizes
        if len(counts) > offers.max_children:
            raise Refusal(f"it can have at most {offers.max_children} children")
        for count in counts:
            _check_size(count, total, offers)
        if sum(counts) > total:
            raise Refusal(f"the counts add up to {sum(counts)}, and it has {compute_units(total)}")
    return SplitPlan(split, counts, total - sum(counts))


def _round_down(units: int, offers: SplitOffers) -> int:
    return units - units % offers.unit_step


def _most_children(units: int, total: int, offers: SplitOffers) -> int:
    return min(total // units, offers.max_children)


def _check_size(units: int, total: int, offers: SplitOffers) -> None:
    smallest, largest = offers.min_units, _round_down(total, offers)
    below = _round_down(units, offers)
    if smallest <= units <= largest and units == below:
        return
    nearest = {min(max(size, smallest), largest) for size in (below, below + offers.unit_step)}
    raise Refusal(
        f"a child cannot have {compute_units(units)}; "
        f"the nearest that it can grant is {' or '.join(map(str, sorted(nearest)))}"
    )


def compute_units(count: int) -> str:
    return counted(count, "compute unit")


def offered_splits(total: int, offers: SplitOffers) -> list[str]:
    """One phrase for each kind of split that a device with `total` compute units offers."""
    phrases = []
    if total >= offers.min_units:
        steps = f" in multiples of {offers.unit_step}" if offers.unit_step > 1 else ""
        if offers.equal:
            phrases.append(f"parts=1 to {_most_children(offers.min_units, total, offers)}")
            phrases.append(f"units={offers.min_units} to {_round_down(total, offers)}{steps}")
        if offers.counts:
            phrases.append(f"counts=A+B+...{steps} that add up to at most {total}")
    return phrases + [f"affinity={domain}" for domain in offers.affinity]
