"""Which rows go where: pure arithmetic on ranges of an array's first axis."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterator, Sequence


def apportion(count: int, weights: Sequence[int]) -> list[range]:
    """`count` rows in runs laid end to end, each within one row of its exact share."""
    total = sum(weights)
    shares = [divmod(count * weight, total) for weight in weights]
    lengths = [whole for whole, _ in shares]
    neediest = sorted(range(len(shares)), key=lambda rank: -shares[rank][1])
    for rank in neediest[: count - sum(lengths)]:
        lengths[rank] += 1
    return list(itertools.starmap(range, itertools.pairwise([0, *itertools.accumulate(lengths)])))


def with_halo(own: range, halo: int, count: int) -> range:
    """The rows that a segment stores. One with no rows of its own needs no halo."""
    return range(max(own.start - halo, 0), min(own.stop + halo, count)) if own else own


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def halo_sources(
    owned: Sequence[range], stored: Sequence[range]
) -> Iterator[tuple[int, int, range]]:
    """Each run of halo rows as (the rank that owns it, the rank that copies it, the rows).

    A halo that is wider than the next segment draws on several.
    """
    stops = [rows.stop for rows in owned]
    for target, wanted in enumerate(stored):
        for source in range(bisect.bisect_right(stops, wanted.start), len(owned)):
            if owned[source].start >= wanted.stop:
                break
            if source != target and (rows := overlap(owned[source], wanted)):
                yield source, target, rows


def share_range(length: int, owned: Sequence[range]) -> list[range]:
    """The part of a launch's first axis that each segment runs.

    Work-items beyond the array's last row go with that row, so that every one of them runs.
    """
    shares = [overlap(rows, range(length)) for rows in owned]
    last = max((rank for rank, rows in enumerate(owned) if rows), default=0)
    shares[last] = range(owned[last].start, length)
    return shares
