"""How the addresses of neighbouring work-items lie to each other, at one access."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

from sycl_widgets.reports.legend import Region

# Offsets in bytes, by a work-item's place along the fastest axis and across it.
Places = Mapping[tuple[int, int], int]

_MOST = 0.7  # the rest may be at the edges of work-groups and of rows


class Pattern(NamedTuple):
    kind: Literal["adjacent", "same", "alone", "field", "strided", "transposed", "scattered"]
    stride: int = 0  # in elements; in bytes for a field

    @property
    def is_slow(self) -> bool:
        return self.kind not in ("adjacent", "same", "alone")

    def __str__(self) -> str:
        return {
            "adjacent": "neighbouring addresses",
            "same": "the same address",
            "alone": "(no neighbour comes here)",
            "field": f"{self.stride:,} bytes apart, in structs",
            "strided": f"{self.stride:,} elements apart",
            "transposed": f"{self.stride:,} elements apart: transposed",
            "scattered": "scattered addresses",
        }[self.kind]


def pattern_of(places: Places, size: int, region: Region, shape: tuple[int, ...]) -> Pattern:
    """`size` is that of the access, and `shape` that of the array as it was passed."""
    steps = _steps(places, 1, 0)
    if not steps:
        return Pattern("alone")
    if _mostly(steps, 0) and not steps[size]:
        return Pattern("same")
    if _mostly(steps, size):
        return Pattern("adjacent")
    ((step, count),) = steps.most_common(1)
    if count < _MOST * steps.total():
        return Pattern("scattered")
    if step == region.item:
        return Pattern("field", step)
    item = size if region.item == 1 else region.item
    rows = {math.prod(shape[axis:]) * item for axis in range(1, len(shape))}
    across = _steps(places, 0, 1)
    is_transposed = (step in rows and not across) or (
        step > 4 * item and _mostly(across, item) and (bool(across[item]) or step in rows)
    )
    return Pattern("transposed" if is_transposed else "strided", max(1, step // item))


def _steps(places: Places, along: int, across: int) -> Counter[int]:
    return Counter(
        abs(places[x + along, y + across] - offset)
        for (x, y), offset in places.items()
        if (x + along, y + across) in places
    )


def _mostly(steps: Counter[int], longest: int) -> bool:
    return sum(count for step, count in steps.items() if step <= longest) >= _MOST * steps.total()
