"""What the compile worker is asked to do. Importing this loads no compiler."""

from __future__ import annotations

import threading
from contextlib import suppress

from sycl_widgets import hardware
from sycl_widgets.backends.interface import Target
from sycl_widgets.compiler.signature import Build
from sycl_widgets.compiler.source import Source, Variant
from sycl_widgets.errors import CompileError, SyclError

_opened: dict[str, threading.Thread] = {}


def compile_source(
    source: Source, target: Target, variant: Variant | None, device_id: str | None
) -> Build:
    if device_id is not None and device_id not in _opened:
        # The driver is needed next, and takes as long to start as the front end takes to run.
        _opened[device_id] = threading.Thread(target=_open, args=(device_id,), daemon=True)
        _opened[device_id].start()
    from sycl_widgets.compiler.sycl_cpp import compile_sycl

    return compile_sycl(source, target, variant)


def translate(code: bytes, device_id: str) -> bytes:
    try:
        return hardware.Device(device_id).handle.translate(code)
    except SyclError as error:
        raise CompileError(f"the driver of {device_id} cannot build this: {error}") from None


def _open(device_id: str) -> None:
    with suppress(SyclError):
        hardware.Device(device_id)
