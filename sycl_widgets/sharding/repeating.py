"""The cache of launching.py: repeats a launch on numbers and sharded arrays like earlier ones.

Without it, a step of a stencil takes longer to describe than to run.
"""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

from sycl_widgets._native.plan import Plan
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description
from sycl_widgets.sharding.queueing import queue
from sycl_widgets.sharding.shards import Shards

_MOST_FOR_A_KERNEL = 32


class Share(NamedTuple):
    """One segment's part of a launch."""

    rank: int
    plan: Plan
    rows: range


class _Pattern(NamedTuple):
    shares: Sequence[Share]
    extents: dict[int, tuple[int, ...]]  # of each array, by position


_patterns: weakref.WeakKeyDictionary[Definition, dict[Hashable, _Pattern]]
_patterns = weakref.WeakKeyDictionary()


def remember(
    kernel: Definition,
    sizes: object,
    arguments: tuple[Any, ...],
    description: Description,
    shares: Sequence[Share],
) -> None:
    """A launch that has been checked and queued."""
    are_sharded = all(isinstance(arguments[n], Shards) for n in description.operands)
    are_values = all(type(each) is bytes for each in description.settled.values())
    if are_sharded and are_values and (key := _key(sizes, arguments)):
        patterns = _patterns.setdefault(kernel, {})
        if len(patterns) >= _MOST_FOR_A_KERNEL:
            patterns.clear()
        patterns[key] = _Pattern(shares, {n: o.extents for n, o in description.operands.items()})


def repeat(kernel: Definition, sizes: object, arguments: tuple[Any, ...]) -> bool:
    """False, with nothing queued, if the launch has to be described."""
    patterns = _patterns.get(kernel)
    pattern = patterns.get(_key(sizes, arguments)) if patterns else None
    if pattern is None:
        return False
    shares, extents = pattern
    uses, columns = [], []  # a column has an argument as each rank gets it
    for position, binder in enumerate(shares[0].plan.binders):
        value = arguments[position]
        if position in extents:
            uses.append((value, binder.writes))
            columns.append(value._spans(extents[position], writable=binder.writes))
        else:
            columns.append([binder.pack(value)] * (shares[-1].rank + 1))
    by_rank = list(zip(*columns, strict=False))
    launches = [
        partial(plan.launch, sizes, by_rank[rank], first_row=rows.start, rows=len(rows))
        for rank, plan, rows in shares
    ]
    streams = list(dict.fromkeys([share.plan.stream for share in shares]))
    queue(kernel.signature.name, streams, uses, launches)
    return True


def _key(sizes: object, arguments: tuple[Any, ...]) -> Hashable:
    """All that the checks and the shares depend on. None for a range that is not plain."""
    if not all(type(size) is int for size in (sizes if type(sizes) is tuple else (sizes,))):
        return None
    return sizes, *[each._layout if isinstance(each, Shards) else type(each) for each in arguments]
