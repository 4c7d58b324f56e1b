"""Arrays in device memory."""

from sycl_widgets._native.memory import bytes_held
from sycl_widgets.arrays.array import Array
from sycl_widgets.arrays.creation import asarray, empty, zeros

__all__ = ["Array", "asarray", "bytes_held", "empty", "zeros"]
