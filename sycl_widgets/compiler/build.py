"""The two steps of a build, each from the cache or else from the worker."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sycl_widgets.backends.interface import Target
from sycl_widgets.backends.libraries import runtime_versions
from sycl_widgets.compiler import jobs
from sycl_widgets.compiler.cache import cached
from sycl_widgets.compiler.inputs import DEVICE_HEADERS
from sycl_widgets.compiler.limits import limit
from sycl_widgets.compiler.signature import Build, Image
from sycl_widgets.compiler.source import Source, Variant
from sycl_widgets.compiler.worker import Worker, WorkerLost
from sycl_widgets.errors import CompileError
from sycl_widgets.hardware import Device

T = TypeVar("T")

_ANY_NAME = "\N{OBJECT REPLACEMENT CHARACTER}"

_worker = Worker()


def portable(target: Target) -> Target:
    """The part of a target that source is compiled for; the rest matters only to the driver."""
    return target._replace(architecture="")


def build(
    source: Source,
    target: Target,
    variant: Variant | None = None,
    *,
    device: Device | None = None,
    force: bool = False,
) -> Build:
    """Source to SPIR-V. `device` is the one that will run it, if that is known."""
    target = portable(target)
    device_id = device.root.id if device else None
    # What a source is called is no part of the key, so a file and its text share one entry.
    nameless = replace(source, name=_ANY_NAME)
    try:
        built = cached(
            (replace(nameless, headers={}), target, variant, _compiler_digest()),
            lambda: _in_worker(jobs.compile_source, nameless, target, variant, device_id),
            force=force,
            is_current=lambda built: built.inputs.hold(source.headers),
        )
    except CompileError as error:
        raise CompileError(str(error).replace(_ANY_NAME, source.name)) from None
    return replace(built, warnings=built.warnings.replace(_ANY_NAME, source.name))


def machine_code(image: Image, device: Device, *, force: bool = False) -> bytes:
    """SPIR-V to what the device's queue loads."""
    return cached(
        (hashlib.sha256(image.code).hexdigest(), device.handle.target, _compiler_digest()),
        lambda: _in_worker(jobs.translate, image.code, device.root.id),
        force=force,
    )


def converted(image: Image, convert: Callable[[bytes], bytes]) -> bytes:
    """SPIR-V to the form in which a named target is written to a file."""
    return _in_worker(jobs.converted, image.code, convert)


@functools.cache
def _compiler_digest() -> str:
    """Changes with the runtime and with our part of the compiler, but not with their location."""
    digest = hashlib.sha256(runtime_versions().encode())
    for path in [
        *sorted(Path(__file__).parent.rglob("*.py")),
        *sorted(Path(__file__).parent.with_name("spirv").glob("*.py")),
        *sorted(Path(__file__).parents[1].glob("backends/cuda/nvvm/*.py")),
        *sorted(DEVICE_HEADERS.rglob("*.h*")),
    ]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _in_worker(function: Callable[..., T], *arguments: object) -> T:
    seconds, mebibytes = limit("SYCL_WIDGETS_COMPILE_SECONDS"), limit("SYCL_WIDGETS_COMPILE_MIB")
    try:
        return _worker.call(function, *arguments, seconds=seconds, memory=mebibytes * 2**20)
    except WorkerLost as lost:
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
