"""The back end over NVIDIA's driver. Importing this loads nothing of NVIDIA's."""

from __future__ import annotations

import ctypes
import os
from typing import TYPE_CHECKING, Any

from sycl_widgets.backends.interface import GpuMaker, PlatformListing
from sycl_widgets.backends.libraries import already_loaded
from sycl_widgets.errors import SyclError

if TYPE_CHECKING:
    from sycl_widgets.backends.bridge import Bridge

DRIVER_FILES: tuple[str, ...] = ("/dev/nvidiactl", "/proc/driver/nvidia/version", "/dev/dxg")
VISIBILITY_VARIABLE = "CUDA_VISIBLE_DEVICES"
HIDING_VARIABLES = {VISIBILITY_VARIABLE: "CUDA lists only the GPUs that it names"}
GPU_MAKERS: tuple[GpuMaker, ...] = (
    GpuMaker(
        "NVIDIA",
        "0x10de",
        ("nvidia",),
        "Install NVIDIA's driver and reboot; `nvidia-smi` should then list the GPU.",
        "Check that `nvidia-smi` lists it and that CUDA_VISIBLE_DEVICES does not hide it, run "
        "`pip install 'sycl_widgets[cuda]'`, and restart the kernel.",
        "--gpus all",
        nodes=("nvidiactl",),
    ),
)

_DLPACK_KINDS = (2, 13)  # device memory and managed memory

_why_missing: str | None = None


def list_platforms() -> list[PlatformListing]:
    """Makes no context. Whatever is wrong with the driver, the other back ends still work."""
    from sycl_widgets.backends.cuda import toolkit

    global _why_missing
    if toolkit.find() is None or not _has_bindings():
        _why_missing = (
            "NVIDIA's driver is here, but not the packages that use it. "
            f"{toolkit.INSTALL} and restart the kernel."
        )
        return []
    from sycl_widgets.backends.cuda.handles import list_gpus

    try:
        return [PlatformListing("NVIDIA CUDA", list_gpus(VISIBILITY_VARIABLE in os.environ))]
    except SyclError as error:
        _why_missing = str(error)
        return []


def bridge_for(array: Any) -> Bridge | None:
    ask = getattr(array, "__dlpack_device__", None)
    if (ask and int(ask()[0]) in _DLPACK_KINDS) or hasattr(array, "__cuda_array_interface__"):
        from sycl_widgets.backends.cuda import arrays

        return arrays
    return None


def why_missing() -> str | None:
    """Why the listing found no GPU: one sentence for the cause, and one for the cure."""
    return _why_missing


def visibility_for(number: int, visible: str | None) -> str:
    return str(number) if visible is None else visible.split(",")[number].strip()


def has_read_visibility() -> bool:
    driver = already_loaded("libcuda.so.1")
    return driver is not None and driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int())) == 0


def _has_bindings() -> bool:
    from importlib.util import find_spec

    return all(map(find_spec, ("cuda", "cuda.bindings", "pynvml")))
