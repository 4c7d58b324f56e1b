"""Compiled kernels, and their launches."""

from sycl_widgets.kernels.kernel import Kernel
from sycl_widgets.kernels.module import Module, compile, warm_up
from sycl_widgets.kernels.ranges import local, nd_range
from sycl_widgets.kernels.template import Template
from sycl_widgets.kernels.waiting import recent_launches, wait

__all__ = [
    "Kernel",
    "Module",
    "Template",
    "compile",
    "local",
    "nd_range",
    "recent_launches",
    "wait",
    "warm_up",
]
