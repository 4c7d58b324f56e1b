"""What can be compiled for without the hardware."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sycl_widgets.backends.interface import Target


class NamedTarget(NamedTuple):
    builds: tuple[Target, ...]  # the first runs on any of the back end's devices
    convert: Callable[[bytes], bytes]  # from SPIR-V to what a file holds; called in the worker


def _to_ptx(code: bytes) -> bytes:
    from sycl_widgets.backends.cuda.nvvm import to_ptx

    return to_ptx(code)


NAMED_TARGETS = {
    "spirv": NamedTarget((Target(cpu=False), Target(cpu=True)), bytes),
    "cuda": NamedTarget((Target(cpu=False),), _to_ptx),
}
