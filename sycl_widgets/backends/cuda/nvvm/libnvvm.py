"""Runs NVIDIA's optimiser, with its maths library."""

from __future__ import annotations

import ctypes
import functools
from ctypes import byref, c_size_t

from sycl_widgets.backends.cuda import toolkit
from sycl_widgets.errors import CompileError

# Only what the front end has fused is fused, so that two builds of a kernel round alike.
_OPTIONS = (ctypes.c_char_p * 2)(b"-arch=compute_75", b"-fma=0")


@functools.cache
def _load() -> tuple[ctypes.CDLL, bytes]:
    # cuda.bindings would load the newest one around, whose PTX the wheel's assembler may refuse.
    folder = toolkit.require()
    library = ctypes.CDLL(str(folder / "nvvm/lib64/libnvvm.so"))
    return library, (folder / toolkit.LIBDEVICE).read_bytes()


def compile_to_ptx(text: bytes) -> bytes:
    library, libdevice = _load()
    program = ctypes.c_void_p()

    def fetch(what: str) -> bytes:
        size = c_size_t()
        library[f"nvvmGet{what}Size"](program, byref(size))
        found = ctypes.create_string_buffer(size.value)
        library[f"nvvmGet{what}"](program, found)
        return found.value

    library.nvvmCreateProgram(byref(program))
    try:
        library.nvvmAddModuleToProgram(program, text, c_size_t(len(text)), b"kernel")
        if b"@__nv_" in text:
            library.nvvmLazyAddModuleToProgram(program, libdevice, c_size_t(len(libdevice)), None)
        if library.nvvmCompileProgram(program, len(_OPTIONS), _OPTIONS):
            raise CompileError(fetch("ProgramLog").decode(errors="replace"))
        return fetch("CompiledResult")
    finally:
        library.nvvmDestroyProgram(byref(program))
