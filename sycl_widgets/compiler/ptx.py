"""Gets PTX out of the runtime's front end, around the faults of that route. Runs in the worker."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sycl_widgets._native import jit_files
from sycl_widgets._native.jit import FrontEnd
from sycl_widgets.backends.cuda import toolkit
from sycl_widgets.backends.memory_file import memory_file
from sycl_widgets.errors import CompileError

Result = tuple[str, list[tuple[bytes, list[str], Any]] | None]

# The link step looks for SPIR-V's built-in functions on disk. They are inside the compiler.
_BUILTINS = b"/lib/clang/23/lib/nvptx64-nvidia-cuda/libspirv.l64.signed_char.bc"
_INSIDE = b"/sycl-jit-toolchain"
# Beside the compiler; its version for NVIDIA GPUs defines nothing.
_EMPTY_LIBRARY = "dpcpp-2026/sycl/libsycl-itt-stubs-nvptx64-nvidia-cuda.bc"
_MISSING_BUILTIN = re.compile(rb"^\.extern \.func .*__spirv_", re.MULTILINE)

# Square roots would be approximate. Complex products and ratios would call a library the wrong
# way, and give garbage; inline, they are worked out as NumPy does it.
EXACT_MATHS = [b"-foffload-fp32-prec-sqrt", b"-fcomplex-arithmetic=improved"]

# Each kernel gets a twin for launches with a global offset, which we never make.
_OFFSET_TWIN = re.compile(rb"^\.\w+ \.entry \w+_with_offset\(.*?^}\n", re.MULTILINE | re.DOTALL)

# A branch on the negation of an integer comparison in the same block.
_NEGATED_BRANCH = re.compile(
    rb"\tsetp\.(eq|ne|lt|ge|gt|le)(\.[bsu]\d+) \t(%p\d+)(, .*\n)((?:\t[a-z].*\n)*?)\t@!\3( bra.*\n)"
)
_OPPOSITE = {b"eq": b"ne", b"ne": b"eq", b"lt": b"ge", b"ge": b"lt", b"gt": b"le", b"le": b"gt"}


@functools.cache
def prepare(front_end: FrontEnd, compiler: Path) -> list[bytes]:
    """Make the front end ready for NVIDIA GPUs, and return the options that it needs for them."""
    folder = toolkit.find()
    if folder is None:
        raise CompileError(f"compiling for NVIDIA GPUs needs their libdevice. {toolkit.INSTALL}.")
    options = [b"--cuda-path=" + os.fsencode(folder), b"-Wno-unknown-cuda-version"]
    # The optimiser learns of this target only at the end of a first compile, which is left slow.
    link(lambda: front_end.compile(b"/sycl_widgets/first.cpp", b"", {}, options, "ptx"), compiler)
    return options


def link(attempt: Callable[[], Result], compiler: Path) -> Result:
    """Run a compile so that its link step succeeds."""
    library = os.fsencode(compiler)
    # Reading the built-ins doubles a compile's time, and those that the source calls are linked
    # already. Only a few functions of the C library call more.
    jit_files.redirect(library, _BUILTINS, os.fsencode(compiler.parent / _EMPTY_LIBRARY))
    log, images = attempt()
    if any(_MISSING_BUILTIN.search(code) for code, *_ in images or ()):
        jit_files.redirect(library, _BUILTINS, _copy_of_builtins(library))
        log, images = attempt()
    return log, images and [(_tidy(code), symbols, facts) for code, symbols, facts in images]


@functools.cache
def _copy_of_builtins(library: bytes) -> bytes:
    """The path of a file that lasts as long as this process, in its memory."""
    descriptor = memory_file("libspirv")
    os.write(descriptor, jit_files.built_in_file(library, _INSIDE + _BUILTINS))
    return b"/proc/self/fd/%d" % descriptor


def _tidy(ptx: bytes) -> bytes:
    # Local arguments are laid out for the strictest type, which the compiler does not see.
    ptx = ptx.replace(b".extern .shared .align 4 ", b".extern .shared .align 128 ")
    return _NEGATED_BRANCH.sub(_without_negation, _OFFSET_TWIN.sub(b"", ptx.rstrip(b"\0")))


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
