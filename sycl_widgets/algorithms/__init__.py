"""What a kernel's author needs around kernels, written as kernels."""

from sycl_widgets.algorithms.copying import assign
from sycl_widgets.algorithms.counting import bincount
from sycl_widgets.algorithms.creation import arange, full, ones
from sycl_widgets.algorithms.reducing import dot, reduce
from sycl_widgets.algorithms.scanning import cumsum
from sycl_widgets.algorithms.sorting import argsort, sort

__all__ = [
    "arange",
    "argsort",
    "assign",
    "bincount",
    "cumsum",
    "dot",
    "full",
    "ones",
    "reduce",
    "sort",
]
