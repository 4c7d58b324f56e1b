"""The back ends, each behind `interface`. Every import of the package comes here, so they wait."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sycl_widgets.backends.interface import Backend, DriverBackend


def runtime_backend() -> Backend:
    """The SYCL runtime, which applies ONEAPI_DEVICE_SELECTOR by itself."""
    from sycl_widgets.backends import sycl

    return sycl


@functools.cache
def driver_backends() -> dict[str, DriverBackend]:
    """The back ends for hardware that the SYCL runtime may not see, as selectors name them."""
    from sycl_widgets.backends import cuda

    return {"cuda": cuda}


def all_backends() -> list[Backend]:
    return [runtime_backend(), *driver_backends().values()]


def present_driver_backends() -> list[DriverBackend]:
    """Those whose kernel driver is here. They list all that they have."""
    return [
        backend
        for backend in driver_backends().values()
        if any(Path(file).exists() for file in backend.DRIVER_FILES)
    ]


def listing_troubles() -> list[str]:
    """After the listing: why hardware whose kernel driver is here is not in it, with the cure."""
    return [reason for backend in present_driver_backends() if (reason := backend.why_missing())]
