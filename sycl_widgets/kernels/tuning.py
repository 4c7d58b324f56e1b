"""Finds the fastest way to run a hot kernel, by timing launches that were to be made anyway.

Only ways that give the same bits are tried: other widths first, and then other work-groups.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from sycl_widgets._native.pinning import Pinned, is_eager
from sycl_widgets._native.queue import Lap
from sycl_widgets.compiler.signature import Leeway

T = TypeVar("T")
# After each launch, it is sent that launch's lap and says what the next one is to try, if anything.
Trials = Generator[Pinned | None, Lap | None, T]

_SHORTEST_SECONDS = 15e-6  # under that, a launch is all overhead
# A bad way may take many times as long, so trials begin only when they can add little to the total.
_LAUNCHES_BEFORE, _SECONDS_BEFORE = 50, 0.1
_LAPS = 4  # after the first, for those that are still in the running
_HOPELESS = 1.5
_LEAST_GAIN = 1.04

# Each as its most work-items, the most of them in one row, and the turns that a GPU's thread takes.
_CPU_GROUPS = ((256, 256, 1), (1024, 64, 1), (512, 16, 1))
_GPU_GROUPS = tuple(
    (items, row, turns)
    for items, row in ((128, 32), (128, 128), (256, 32), (256, 64), (256, 256), (512, 128))
    for turns in (1, 4, 16)
)


def tune(
    pinned: Pinned,
    general: Pinned,
    leeway: Leeway,
    widen: Callable[[Sequence[int]], Trials[list[Pinned]]],
) -> Trials[Pinned]:
    """Returns the best way. `widen` makes the builds for some widths.

    The general build takes part, as a driver's optimiser can do worse for knowing the sizes.
    """
    seconds = min((yield from _laps([pinned] * 2)))
    if not _SHORTEST_SECONDS < seconds < math.inf:
        return pinned
    for _ in range(max(_LAUNCHES_BEFORE, int(_SECONDS_BEFORE / seconds))):
        if is_eager():
            break
        yield None
    best = yield from _race(pinned, [general, *(yield from widen(leeway.widths))])
    if leeway.regroups and pinned.may_regroup:
        groups = _CPU_GROUPS if pinned.queue.is_cpu else _GPU_GROUPS
        others = {way.launched: way for way in (best.regrouped(*group) for group in groups)}
        others.pop(best.launched, None)
        best = yield from _race(best, list(others.values()))
    return best


def _race(holder: Pinned, others: list[Pinned]) -> Trials[Pinned]:
    """They take turns, as launches may get longer or shorter. Noise only ever adds to a time."""
    if not others:
        return holder
    first = yield from _laps([holder, *others])
    limit = _HOPELESS * min(first)
    ways = [holder, *(way for way, lap in zip(others, first[1:], strict=True) if lap < limit)]
    if ways == [holder]:
        return holder
    laps = yield from _laps(ways * _LAPS)
    times = [min(laps[n :: len(ways)]) for n in range(len(ways))]
    return ways[times.index(min(times))] if min(times) * _LEAST_GAIN < times[0] else holder


def _laps(ways: Sequence[Pinned]) -> Trials[list[float]]:
    """The seconds of one launch in each way. They are endless on a device that cannot tell."""
    laps = []
    for way in ways:
        laps.append((yield way))
    while any(lap and not lap.is_over for lap in laps):
        yield None
    return [lap.seconds if lap else math.inf for lap in laps]
