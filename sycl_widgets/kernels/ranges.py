"""What a launch says about its work-groups."""

from __future__ import annotations

from numpy.typing import DTypeLike

from sycl_widgets._native.geometry import Range
from sycl_widgets._native.memory import Local
from sycl_widgets.arrays.layout import ShapeLike, layout


class nd_range(Range):
    """`kernel[sw.nd_range(global_size, local_size)](...)` runs in work-groups of `local_size`.

    Each is an integer, or a tuple of up to three.
    """

    __slots__ = ()


def local(shape: ShapeLike, dtype: DTypeLike) -> Local:
    """An argument, for a view or a pointer, that each work-group gets in its own local memory."""
    return Local(*layout(shape, dtype))
