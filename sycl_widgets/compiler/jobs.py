"""What the compile worker is asked to do. Importing this loads no compiler."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import suppress

from sycl_widgets import hardware
from sycl_widgets.backends.interface import Target
from sycl_widgets.compiler.driver_log import explain
from sycl_widgets.compiler.intel.cpu_driver import without_faulty_passes
from sycl_widgets.compiler.signature import Build
from sycl_widgets.compiler.source import SEARCH_VARIABLES, Source, Variant
from sycl_widgets.errors import CompileError, SyclError

_opened: dict[str, threading.Thread] = {}


def compile_source(
    source: Source, target: Target, variant: Variant | None, device_id: str | None
) -> Build:
    if device_id is not None and device_id not in _opened:
        # The driver is needed next, and takes as long to start as the front end takes to run.
        _opened[device_id] = threading.Thread(target=_open, args=(device_id,), daemon=True)
        _opened[device_id].start()
    for variable in SEARCH_VARIABLES:
        os.environ.pop(variable, None)  # the source's options stand for it
    if source.lang == "sycl":
        from sycl_widgets.compiler.sycl_cpp import compile_sycl

        return compile_sycl(source, target, variant)
    built = _compile_other(source)
    names = ", ".join(kernel.name for image in built.images for kernel in image.kernels)
    language = "SPIR-V" if source.lang == "spirv" else "OpenCL C"
    if variant and variant.sharded:
        raise CompileError(
            f"{names}: {language} cannot be built for sharded arrays. Compile the SYCL source."
        )
    return built


def _compile_other(source: Source) -> Build:
    from sycl_widgets.compiler.opencl_c import compile_opencl
    from sycl_widgets.compiler.spirv import load_spirv

    if isinstance(source.text, bytes):
        return load_spirv(source.text, source.name)
    return compile_opencl(source)


def translate(code: bytes, device_id: str) -> bytes:
    try:
        device = hardware.Device(device_id)
        with without_faulty_passes(device):
            return device.handle.translate(code)
    except SyclError as error:
        cause = explain(str(error))
        raise CompileError(f"the driver of {device_id} cannot build this: {cause}") from None


def converted(code: bytes, convert: Callable[[bytes], bytes]) -> bytes:
    try:
        return convert(code)
    except CompileError as error:
        raise CompileError(f"this cannot be built for that target: {explain(str(error))}") from None


def _open(device_id: str) -> None:
    with suppress(SyclError):
        hardware.Device(device_id)
