"""What a compile for NVIDIA GPUs needs. Importing this loads nothing of NVIDIA's."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sycl_widgets.backends.cuda import toolkit
from sycl_widgets.backends.interface import Toolchain
from sycl_widgets.errors import CompileError

# Square roots would be approximate. Complex products and ratios would call a library the wrong
# way, and give garbage; inline, they are worked out as NumPy does it.
_EXACT_MATHS = ["-foffload-fp32-prec-sqrt", "-fcomplex-arithmetic=improved"]

# Each kernel gets a twin for launches with a global offset, which we never make.
_OFFSET_TWIN = re.compile(rb"^\.\w+ \.entry \w+_with_offset\(.*?^}\n", re.MULTILINE | re.DOTALL)

# A branch on the negation of an integer comparison in the same block.
_NEGATED_BRANCH = re.compile(
    rb"\tsetp\.(eq|ne|lt|ge|gt|le)(\.[bsu]\d+) \t(%p\d+)(, .*\n)((?:\t[a-z].*\n)*?)\t@!\3( bra.*\n)"
)
_OPPOSITE = {b"eq": b"ne", b"ne": b"eq", b"lt": b"ge", b"ge": b"lt", b"gt": b"le", b"le": b"gt"}


class CudaToolchain(Toolchain):
    format = "ptx"
    macros = ("__NVPTX__", "__SYCL_CUDA_ARCH__")
    refusal = (
        "a CUDA device, which takes only SYCL C++. Select an OpenCL or Level Zero device, such as "
        "cpu, or write it in SYCL"
    )

    def options(self, given: Sequence[str]) -> list[str]:
        folder = toolkit.find()
        if folder is None:
            raise CompileError(
                f"compiling for NVIDIA GPUs needs their libdevice. {toolkit.INSTALL}."
            )
        maths = [] if "-ffast-math" in given else _EXACT_MATHS
        return [f"--cuda-path={folder}", "-Wno-unknown-cuda-version", *maths]

    def link(self, code: bytes) -> bytes:
        # Local arguments are laid out for the strictest type, which the compiler does not see.
        code = code.replace(b".extern .shared .align 4 ", b".extern .shared .align 128 ")
        return _NEGATED_BRANCH.sub(_without_negation, _OFFSET_TWIN.sub(b"", code.rstrip(b"\0")))


def _without_negation(found: re.Match[bytes]) -> bytes:
    """ptxas unrolls no loop that ends in a negated branch, which NVIDIA's compiler never writes."""
    comparison, kind, predicate, operands, between, branch = found.groups()
    return b"".join(
        [
            b"\t{ .reg .pred taken;\n",
            b"\tsetp.%b%b \ttaken%b" % (_OPPOSITE[comparison], kind, operands),
            b"\tsetp.%b%b \t%b%b" % (comparison, kind, predicate, operands),
            b"%b\t@taken%b\t}\n" % (between, branch),
        ]
    )
