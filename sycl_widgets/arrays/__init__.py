"""Arrays in device memory."""

from sycl_widgets._native.memory import bytes_held
from sycl_widgets.arrays.array import Array
from sycl_widgets.arrays.creation import asarray, empty, empty_like, zeros, zeros_like
from sycl_widgets.arrays.namespace import array_namespace

__all__ = [
    "Array",
    "array_namespace",
    "asarray",
    "bytes_held",
    "empty",
    "empty_like",
    "zeros",
    "zeros_like",
]
