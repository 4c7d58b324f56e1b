"""Arrays that are spread over several devices, and launches that run on all of them at once."""

from sycl_widgets.sharding.array import ShardedArray, scatter
from sycl_widgets.sharding.segment import Segment

__all__ = ["Segment", "ShardedArray", "scatter"]
