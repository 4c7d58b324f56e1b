"""What the compile worker is asked to do. Importing this loads no compiler."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sycl_widgets import hardware
from sycl_widgets.backends.interface import CodeFacts, Target
from sycl_widgets.compiler.driver_log import explain
from sycl_widgets.compiler.intel.cpu_driver import without_faulty_passes
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.signature import Build, Guarded, Image
from sycl_widgets.compiler.source import Source, Variant
from sycl_widgets.errors import CompileError, SyclError

_opened: dict[str, threading.Thread] = {}


def compile_source(source: Source, variant: Variant | None, device_id: str | None) -> Build:
    if device_id is not None and device_id not in _opened:
        # The driver is needed next, and takes as long to start as the front end takes to run.
        _opened[device_id] = threading.Thread(target=_open, args=(device_id,), daemon=True)
        _opened[device_id].start()
    if source.lang == "sycl":
        from sycl_widgets.compiler.sycl_cpp import compile_sycl

        return compile_sycl(source, variant)
    built = _compile_other(source)
    if variant and variant.sharded:
        names = ", ".join(kernel.name for image in built.images for kernel in image.kernels)
        language = "SPIR-V" if source.lang == "spirv" else "OpenCL C"
        raise CompileError(
            f"{names}: {language} cannot be built for sharded arrays. Compile the SYCL source."
        )
    return built


def refuse_untranslatable(source: Source, variant: Variant | None) -> None:
    from sycl_widgets.compiler import sycl_cpp

    sycl_cpp.refuse_untranslatable(source, variant)


def _compile_other(source: Source) -> Build:
    from sycl_widgets.compiler.opencl_c import compile_opencl
    from sycl_widgets.compiler.spirv.loading import load_spirv

    if isinstance(source.text, bytes):
        return load_spirv(source.text, source.name, {})
    return compile_opencl(source)


def machine_code(
    image: Image, device_id: str, checked: bool, pins: Pins, is_scalar: bool
) -> Guarded:
    device = hardware.Device(device_id)
    guarded = _guard(image, device.handle.target, checked, pins, is_scalar)
    try:
        with without_faulty_passes(device):
            return replace(guarded, code=device.handle.translate(guarded.code))
    except SyclError as error:
        cause = explain(str(error), image.code)
        raise CompileError(f"the driver of {device_id} cannot build this: {cause}") from None


def examine(
    image: Image,
    device_id: str,
    checked: bool,
    pins: Pins,
    group: tuple[int, int] | None,
    is_scalar: bool,
) -> CodeFacts | str:
    """The facts for work-groups of that many work-items and local bytes, or else the listing."""
    device = hardware.Device(device_id)
    code = _guard(image, device.handle.target, checked, pins, is_scalar).code
    with without_faulty_passes(device):
        return device.handle.examine(code, *group) if group else device.handle.listing(code)


def portable_file(image: Image, source: Source) -> bytes:
    from sycl_widgets.compiler.spirv.label import labelled

    return labelled(image, source)


def file_for(
    image: Image, target: Target, checked: bool, convert: Callable[[bytes], bytes]
) -> bytes:
    code = _guard(image, target, checked, Pins()).code
    try:
        return convert(code)
    except CompileError as error:
        cause = explain(str(error), image.code)
        raise CompileError(f"this cannot be built for that target: {cause}") from None


def _guard(
    image: Image, target: Target, checked: bool, pins: Pins, is_scalar: bool = False
) -> Guarded:
    from sycl_widgets.compiler.guards.guarding import guard
    from sycl_widgets.compiler.spirv.loading import refusing_damage

    with refusing_damage(f"the SPIR-V of {', '.join(kernel.name for kernel in image.kernels)}"):
        return guard(image, target, pins, checked=checked, is_scalar=is_scalar)


def _open(device_id: str) -> None:
    with suppress(SyclError):
        hardware.Device(device_id)
    import sycl_widgets.compiler.guards.guarding  # noqa: F401
