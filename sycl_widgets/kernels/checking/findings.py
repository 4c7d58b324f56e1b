"""What the race finder has found, in the terms of the user's kernel."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from sycl_widgets._native.plan import Plan
from sycl_widgets._native.races import RaceFinder
from sycl_widgets.kernels.checking.spaces import Element, Spaces
from sycl_widgets.reports.events import GROUP_SHIFT, SUB_GROUP_SHIFT, Event
from sycl_widgets.reports.legend import Site

# For each work-item that touches an element, a bit for each kind of `Event`.
Touchers = Mapping[int, int]
READS = 1 << Event.READ | 1 << Event.ATOMIC_READ | 1 << Event.ATOMIC_UPDATE
WRITES = 1 << Event.WRITE | 1 << Event.ATOMIC_WRITE | 1 << Event.ATOMIC_UPDATE


class Kind(IntEnum):
    """The gravest first. A read that comes too early shows as both a race and an unwritten read."""

    RACE = 0
    UNFENCED = 1  # a race across a barrier that is only for the other kind of memory
    UNWRITTEN = 2
    SAME_VALUE = 3


class Party(NamedTuple):
    """One of the accesses."""

    who: int  # as in reports/events.py
    site: Site
    element: Element

    @property
    def group(self) -> int:
        return group_of(self.who)


class Finding(NamedTuple):
    kind: Kind
    first: Party
    second: Party  # the same, for an unwritten read
    focus: tuple[int, int, int]  # with which a second run finds all who touch the element

    @property
    def lines(self) -> frozenset[tuple[str, int]]:
        return frozenset((party.site.file, party.site.line) for party in (self.first, self.second))


@dataclass(frozen=True)
class Grid:
    """A launch's work-items. Its sizes have the fastest axis first."""

    sizes: tuple[int, ...]
    group_size: tuple[int, ...]
    first_axis_fastest: bool

    @classmethod
    def of(cls, plan: Plan, sizes: object) -> Grid:
        """Of the launch that the plan has just made."""
        asked, is_reversed = plan.check_range(sizes) or (1,), plan.signature.first_axis_fastest
        return cls(asked if is_reversed else asked[::-1], plan.group_size, is_reversed)

    def item_name(self, who: int) -> str:
        starts = np.multiply(self._group_id(who), self.group_size)
        own_size = np.minimum(self.group_size, self.sizes - starts)  # the last may be short
        place = np.unravel_index(who % (1 << SUB_GROUP_SHIFT), tuple(own_size), order="F")
        return self._name(tuple(starts + place))

    def group_name(self, who: int) -> str:
        return self._name(self._group_id(who))

    def _group_id(self, who: int) -> tuple[int, ...]:
        counts = [-(-n // group) for n, group in zip(self.sizes, self.group_size, strict=True)]
        return tuple(map(int, np.unravel_index(group_of(who), counts, order="F")))

    def _name(self, ids: tuple[int, ...]) -> str:
        ids = tuple(map(int, ids if self.first_axis_fastest else ids[::-1]))
        return str(ids[0] if len(ids) == 1 else ids)


def group_of(who: int) -> int:
    return who >> GROUP_SHIFT


def findings_of(finder: RaceFinder, plan: Plan, spaces: Spaces) -> list[Finding]:
    """The one to tell of comes first."""
    found = []
    for kind, offset, *marks in finder.findings():
        parties = []
        for who, access, region in sorted(marks):
            site = plan.legend.watched.accesses[access].site
            parties.append(Party(who, site, spaces.element(region, offset, site.size)))
        found.append(Finding(Kind(kind), *parties, (region, offset, who)))  # type: ignore[call-arg,arg-type]
    return sorted(found, key=partial(_urgency, has_groups=not plan.signature.padded))


def _urgency(finding: Finding, *, has_groups: bool) -> tuple[object, ...]:
    """No barrier cures a race between groups, so that is told before one within a group."""
    first, second = finding.first, finding.second
    return (
        finding.kind,
        sorted(finding.lines, reverse=True),
        has_groups and first.group == second.group,
        first.site.kind == second.site.kind,
        second.who,
        first.who,
        finding.focus,
    )
