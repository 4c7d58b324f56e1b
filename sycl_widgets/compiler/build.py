"""The two steps of a build, each from the cache or else from the worker."""

from __future__ import annotations

import functools
import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from sycl_widgets.backends.libraries import runtime_versions
from sycl_widgets.backends.targets import OwnCode
from sycl_widgets.compiler import jobs
from sycl_widgets.compiler.cache import cached
from sycl_widgets.compiler.inputs import DEVICE_HEADERS
from sycl_widgets.compiler.limits import limit
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.signature import Build, Guarded, Image
from sycl_widgets.compiler.source import Source, Variant
from sycl_widgets.compiler.worker import Worker, WorkerLost
from sycl_widgets.errors import CompileError
from sycl_widgets.hardware import Device

T = TypeVar("T")

_ANY_NAME = "\N{OBJECT REPLACEMENT CHARACTER}"
# The last words with which it ends the worker, for mistakes that the front end lets through.
_OF_THE_TRANSLATOR = ("UnsupportedVarArgFunction:", "llvm.threadlocal.address")

_worker = Worker()
_pinning_worker = Worker()  # so that no cell waits for a build that nobody asked for


def build(
    source: Source,
    variant: Variant | None = None,
    *,
    device: Device | None = None,
    force: bool = False,
) -> Build:
    """Source to SPIR-V, the same for all devices. `device` will run it, if that is known."""
    device_id = device.root.id if device else None
    # What a source is called is no part of the key, so a file and its text share one entry.
    nameless = replace(source, name=_ANY_NAME)
    try:
        built = cached(
            (replace(nameless, headers={}), variant, compiler_digest()),
            lambda: _compile(nameless, variant, device_id),
            force=force,
            is_current=lambda built: built.inputs.hold(source.headers),
        )
    except CompileError as error:
        raise CompileError(str(error).replace(_ANY_NAME, source.name)) from None
    return replace(built, warnings=built.warnings.replace(_ANY_NAME, source.name))


def _compile(source: Source, variant: Variant | None, device_id: str | None) -> Build:
    try:
        return _call(_worker, jobs.compile_source, source, variant, device_id)
    except CompileError as error:
        if source.lang == "sycl" and any(words in str(error) for words in _OF_THE_TRANSLATOR):
            _call(_worker, jobs.refuse_untranslatable, source, variant)
        raise


def machine_code(
    image: Image,
    device: Device,
    checked: bool,
    *,
    doubts: tuple[int, ...] | None = (),
    force: bool = False,
) -> Guarded:
    """SPIR-V to what the device's queue loads, with its guards or its claims."""
    return _machine_code(_worker, image, device, checked, Pins(doubts=doubts), force)


def pinned_machine_code(image: Image, device: Device, checked: bool, pins: Pins) -> Guarded:
    return _machine_code(_pinning_worker, image, device, checked, pins, False)


def _machine_code(
    worker: Worker, image: Image, device: Device, checked: bool, pins: Pins, force: bool
) -> Guarded:
    job = functools.partial(_call, worker, jobs.machine_code, image, device.root.id, checked, pins)
    # A CPU's vectoriser crashes on a few kernels. Scalar code will do, unless there is other code.
    can_be_scalar = device.handle.target.cpu and not pins.are_set
    digest = hashlib.sha256(image.code).hexdigest()
    return cached(
        (digest, image.kernels, device.handle.target, checked, pins, compiler_digest()),
        lambda: job(False, on_crash=functools.partial(job, True) if can_be_scalar else None),
        force=force,
    )


def examine(
    image: Image, device: Device, checked: bool, pins: Pins, group: tuple[int, int] | None
) -> Any:
    """As `jobs.examine`. It builds the kernel again, since a driver tells of it only then."""
    job = functools.partial(
        _call, _worker, jobs.examine, image, device.root.id, checked, pins, group
    )
    return job(False, on_crash=functools.partial(job, True))


def file_of(image: Image, source: Source, own: OwnCode | None) -> bytes:
    """What `sycl-widgets compile -o` writes."""
    if own is None:
        return _call(_worker, jobs.portable_file, image, source)
    return _call(_worker, jobs.file_for, image, own.target, source.checked, own.convert)


def in_worker(function: Callable[..., T], *arguments: object) -> T:
    """Any other job for the kernels' worker, under the same limits."""
    return _call(_worker, function, *arguments)


@functools.cache
def compiler_digest(*more: Path) -> str:
    """Changes with the runtime and with our part of the compiler, but not with their location."""
    digest = hashlib.sha256(runtime_versions().encode())
    package = Path(__file__).parents[1]
    folders = [package / "compiler", package / "spirv", package / "reports", DEVICE_HEADERS]
    for top in (*folders, *more, *sorted(package.glob("backends/*/[!_]*/"))):
        for folder, _, names in sorted(os.walk(top)):
            for name in sorted(names):
                if top is DEVICE_HEADERS or name.endswith((".py", ".hpp")):
                    with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                        digest.update(file.read())
    return digest.hexdigest()


def _call(
    worker: Worker,
    function: Callable[..., T],
    *arguments: object,
    on_crash: Callable[[], T] | None = None,
) -> T:
    seconds, mebibytes = limit("SYCL_WIDGETS_COMPILE_SECONDS"), limit("SYCL_WIDGETS_COMPILE_MIB")
    try:
        return worker.call(function, *arguments, seconds=seconds, memory=mebibytes * 2**20)
    except WorkerLost as lost:
        if on_crash and lost.cause == "crash":
            return on_crash()
        message = {
            "time": f"the compiler was stopped at its limit of {seconds:g} s. Look for endless "
            "templates or macros, or raise SYCL_WIDGETS_COMPILE_SECONDS.",
            "memory": f"the compiler was stopped at its limit of {mebibytes:g} MiB. Look for huge "
            "constant arrays or endless macros, or raise SYCL_WIDGETS_COMPILE_MIB.",
            "crash": "the compiler crashed on this source; your variables and other kernels are "
            "unharmed. Try without the part that you last added, or, if it is SPIR-V, see whether "
            f"spirv-val finds it damaged.\n{lost.detail}",
        }[lost.cause]
        raise CompileError(message) from None
