"""What can be compiled for without the hardware."""

from __future__ import annotations

from sycl_widgets.backends.cuda.toolchain import CudaToolchain
from sycl_widgets.backends.interface import Target, Toolchain

# The first of each name runs on any of the back end's devices.
NAMED_TARGETS = {
    "spirv": (Target(Toolchain(), False, ""), Target(Toolchain(), True, "")),
    "cuda": (Target(CudaToolchain(), False, ""),),
}
