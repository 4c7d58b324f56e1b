"""What `sycl-widgets compile --target` can name, with or without the hardware."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sycl_widgets.backends.interface import Target


class OwnCode(NamedTuple):
    """How to make a file of a back end's own kind of code."""

    target: Target
    convert: Callable[[bytes], bytes]  # from guarded SPIR-V; called in the compile worker


def _to_ptx(code: bytes) -> bytes:
    from sycl_widgets.backends.cuda.nvvm import to_ptx

    return to_ptx(code)


# None is SPIR-V, which loads again on any device.
NAMED_TARGETS: dict[str, OwnCode | None] = {
    "spirv": None,
    "cuda": OwnCode(Target(cpu=False, ends_anywhere=True), _to_ptx),
}
