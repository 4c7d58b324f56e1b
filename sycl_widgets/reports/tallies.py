"""Where a kernel under `kernel.explain` counts what it does: rows of 64-bit words.

First come two addresses for each region, of the marks that say which of its pieces were read and
written. Then come the counters, and then each access's samples.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from sycl_widgets.reports.legend import Watched

# Work-groups add to one of this many rows of counters, so that few wait for the same word.
STRIPES = 64
# In a row: floating-point operations, those of them on doubles, and then each access's bytes.
OPERATIONS_AT, ON_DOUBLES_AT, BYTES_AT = 0, 1, 2
# A sample is where some work-item made an access for the first time. Its word holds the offset,
# the low bits of the work-item's place along and across the fastest axis, and the region.
SAMPLES, SAMPLED_ROW = 1024, 32
ALONG_SHIFT, ACROSS_SHIFT, REGION_SHIFT, PLACE_BITS = 36, 46, 56, 10


class Layout(NamedTuple):
    """In words, but for `piece`."""

    counters_at: int
    row: int
    samples_at: int
    length: int
    piece: int  # the bytes that a mark stands for


def layout_of(watched: Watched) -> Layout:
    accesses = watched.accesses
    counters_at = 2 + 2 * max((n for access in accesses for n in access.regions), default=0)
    row = -(-(BYTES_AT + len(accesses)) // 16) * 16  # whole cache lines
    samples_at = counters_at + STRIPES * row
    piece = math.gcd(4, *(access.site.size for access in accesses))
    return Layout(counters_at, row, samples_at, samples_at + SAMPLES * len(accesses), piece)
