"""SPIR-V to PTX, by way of NVVM IR, the dialect of LLVM's that NVIDIA's optimiser reads."""

from __future__ import annotations

from sycl_widgets.backends.cuda.nvvm import libnvvm
from sycl_widgets.backends.cuda.nvvm.kernels import translate
from sycl_widgets.spirv.binary import parse


def to_ptx(code: bytes) -> bytes:
    """The PTX suits every GPU that this package runs on."""
    return libnvvm.compile_to_ptx(translate(parse(code)).encode())
