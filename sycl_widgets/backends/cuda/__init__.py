"""The back end over NVIDIA's driver. Importing this loads nothing of NVIDIA's."""

from __future__ import annotations

import importlib.util

from sycl_widgets.backends.cuda import toolkit
from sycl_widgets.backends.interface import PlatformListing
from sycl_widgets.errors import SyclError

_why_missing: str | None = None


def list_platforms() -> list[PlatformListing]:
    """Makes no context. Whatever is wrong with the driver, the other back ends still work."""
    global _why_missing
    if not _has_extra():
        _why_missing = (
            "NVIDIA's driver is here, but not the packages that use it. "
            f"{toolkit.INSTALL} and restart the kernel."
        )
        return []
    from sycl_widgets.backends.cuda.handles import list_gpus

    try:
        return [PlatformListing("NVIDIA CUDA", list_gpus())]
    except SyclError as error:
        _why_missing = str(error)
        return []


def why_missing() -> str | None:
    """Why the listing found no GPU: one sentence for the cause, and one for the cure."""
    return _why_missing


def _has_extra() -> bool:
    modules = ("cuda", "cuda.bindings", "pynvml")
    return toolkit.find() is not None and all(map(importlib.util.find_spec, modules))
