"""Gets PTX out of the runtime's front end, around the faults of that route. Runs in the worker."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path

from sycl_widgets._native import jit_files
from sycl_widgets.backends.memory_file import memory_file
from sycl_widgets.compiler.intel.jit_images import Outcome
from sycl_widgets.compiler.signature import Image

# The link step looks for SPIR-V's built-in functions on disk. They are inside the compiler.
_BUILTINS = b"/lib/clang/23/lib/nvptx64-nvidia-cuda/libspirv.l64.signed_char.bc"
_INSIDE = b"/sycl-jit-toolchain"
# Beside the compiler; its version for NVIDIA GPUs defines nothing.
_EMPTY_LIBRARY = "dpcpp-2026/sycl/libsycl-itt-stubs-nvptx64-nvidia-cuda.bc"
_MISSING_BUILTIN = re.compile(rb"^\.extern \.func .*__spirv_", re.MULTILINE)


class PtxRoute:
    def __init__(self, compiler: Path) -> None:
        self._library = os.fsencode(compiler)
        self._empty = compiler.parent / _EMPTY_LIBRARY

    def prepare(self, compile_nothing: Callable[[], Outcome]) -> None:
        # The optimiser learns of this target only at the end of a first compile, which stays slow.
        self.link(compile_nothing)

    def link(self, attempt: Callable[[], Outcome]) -> Outcome:
        # Reading the built-ins doubles a compile's time, and those that the source calls are linked
        # already. Only a few functions of the C library call more.
        if self._empty.is_file():
            jit_files.redirect(_BUILTINS, os.fsencode(self._empty))
            log, images = attempt()
            if not any(_MISSING_BUILTIN.search(image.code) for image in images or ()):
                return log, images
        jit_files.redirect(_BUILTINS, _copy_of_builtins(self._library))
        return attempt()

    def finish(self, image: Image) -> Image:
        return image


@functools.cache
def _copy_of_builtins(library: bytes) -> bytes:
    """The path of a file that lasts as long as this process, in its memory."""
    descriptor = memory_file("libspirv")
    os.write(descriptor, jit_files.built_in_file(library, _INSIDE + _BUILTINS))
    return b"/proc/self/fd/%d" % descriptor
