"""The back ends, each behind `interface`."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from sycl_widgets.backends.interface import Backend, DriverBackend

# Back ends for hardware that the SYCL runtime may not see, each with the files of which its
# kernel driver makes at least one. Without those the back end is not even imported.
_DRIVER_FILES = {"cuda": ("/dev/nvidiactl", "/proc/driver/nvidia/version", "/dev/dxg")}


def runtime_backend() -> Backend:
    """The SYCL runtime, which applies ONEAPI_DEVICE_SELECTOR by itself."""
    return _load("sycl")


def driver_backends() -> list[DriverBackend]:
    """Those of the other back ends that may have a device here. They list all that they have."""
    return [
        _load(name)
        for name, files in _DRIVER_FILES.items()
        if any(Path(file).exists() for file in files)
    ]


def listing_troubles() -> list[str]:
    """After the listing: why hardware whose kernel driver is here is not in it, with the cure."""
    return [reason for backend in driver_backends() if (reason := backend.why_missing())]


def _load(name: str) -> DriverBackend:
    return cast("DriverBackend", importlib.import_module(f"{__name__}.{name}"))
