"""Runs a build that counts what the kernel does, and reads its tallies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import Block, Span
from sycl_widgets._native.plan import Plan
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.explanation.patterns import Pattern, Places, pattern_of
from sycl_widgets.kernels.description import Description
from sycl_widgets.kernels.watched import launch_watched
from sycl_widgets.reports import tallies
from sycl_widgets.reports.legend import Site


class Traffic(NamedTuple):
    """Of one access in the code, or of several alike on one line."""

    site: Site
    array: str
    is_local: bool
    pattern: Pattern
    nbytes: int


class Counts(NamedTuple):
    operations: int
    operations_on_doubles: int
    distinct_bytes: int  # of global memory: those that were read, plus those that were written
    traffic: list[Traffic]  # in the order of the lines

    def moved(self, kind: str = "", *, is_local: bool = False) -> int:
        return sum(
            each.nbytes
            for each in self.traffic
            if each.is_local == is_local and kind in ("", each.site.kind)
        )


def count(plan: Plan, sizes: object, description: Description, spans: Mapping[int, Span]) -> Counts:
    """Raises the launch's fault, if it has one."""
    legend, device = plan.legend, plan.stream.device
    watched, layout = legend.watched, tallies.layout_of(legend.watched)
    words = np.zeros(layout.length, np.uint64)
    marks: dict[int, Block] = {}
    for access in watched.accesses:
        for number in set(access.regions) - watched.local_regions:
            region, place = legend.regions[number], 2 * number + (access.site.kind == "write")
            operand = description.operands.get(-1 if region.position is None else region.position)
            if place not in marks:
                size = operand.nbytes if operand else region.size
                marks[place] = Block(device, size // layout.piece + 1)
                marks[place].zero()
                words[place] = marks[place].address
    table = Block(device, words.nbytes)
    table.write(raw_bytes(words))
    launch_watched(plan, sizes, description, spans, Span((table, marks), table.address, 0, ()))
    plan.stream.finish_own()
    table.read(raw_bytes(words))
    totals = words[layout.counters_at : layout.samples_at].reshape(-1, layout.row).sum(axis=0)
    samples = words[layout.samples_at :].reshape(-1, tallies.SAMPLES)
    found: Counter[tuple[Site, str, bool, Pattern]] = Counter()
    for access, nbytes, own in zip(watched.accesses, totals[tallies.BYTES_AT :], samples):  # noqa: B905
        if nbytes:
            number, places = _places(own, access.regions)
            region, site = legend.regions[number], access.site
            span = spans.get(-1 if region.position is None else region.position)
            pattern = pattern_of(places, site.size, region, span.shape if span else ())
            key = site._replace(size=0), region.name, number in watched.local_regions, pattern
            found[key] += int(nbytes)
    traffic = [Traffic(*key, nbytes) for key, nbytes in found.items()]
    return Counts(
        int(totals[tallies.OPERATIONS_AT]),
        int(totals[tallies.ON_DOUBLES_AT]),
        layout.piece * sum(map(_marked, marks.values())),
        sorted(traffic, key=lambda each: (each.site.file, each.site.line)),
    )


def _places(samples: NDArray[Any], regions: tuple[int, ...]) -> tuple[int, Places]:
    """The region that most of them are in, and its offsets by work-item."""
    tags, low = samples >> tallies.REGION_SHIFT, 2**tallies.PLACE_BITS - 1
    number = max(regions, key=lambda n: np.count_nonzero(tags == n % 256))
    return number, {
        (word >> tallies.ALONG_SHIFT & low, word >> tallies.ACROSS_SHIFT & low): (
            word % 2**tallies.ALONG_SHIFT
        )
        for word in samples[(tags == number % 256) & (samples != 0)].tolist()
    }


def _marked(block: Block) -> int:
    marks = np.empty(block.size, np.uint8)
    block.read(marks)
    return int(np.count_nonzero(marks))
