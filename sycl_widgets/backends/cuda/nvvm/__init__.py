"""SPIR-V to PTX, by way of NVVM IR, the dialect of LLVM's that NVIDIA's optimiser reads."""

from __future__ import annotations

from sycl_widgets.backends.cuda.nvvm import libnvvm
from sycl_widgets.backends.cuda.nvvm.kernels import translate
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv.binary import parse


def to_ptx(code: bytes) -> bytes:
    """The PTX suits every GPU that this package runs on."""
    try:
        text = translate(parse(code))
    except (LookupError, ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise CompileError(
            f"its instructions do not fit together ({error!r}). spirv-val can tell where."
        ) from None
    return libnvvm.compile_to_ptx(text.encode())
