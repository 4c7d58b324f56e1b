"""Pick a SYCL device in Jupyter and run C++ kernel cells on it."""

from __future__ import annotations

import importlib
from contextlib import suppress

from sycl_widgets.backends.libraries import load_runtime
from sycl_widgets.errors import (
    BoundsError,
    CompileError,
    DeviceNotFoundError,
    KernelError,
    PartitionError,
    SelectorError,
    SyclError,
    SyclWarning,
)
from sycl_widgets.interop import dpnp_default

__all__ = [
    "BoundsError",
    "CompileError",
    "DeviceNotFoundError",
    "KernelError",
    "PartitionError",
    "SelectorError",
    "SyclError",
    "SyclWarning",
]

# The first library to look for devices fixes the list of drivers, so ours must be on it by then.
with suppress(SyclError):
    load_runtime()
dpnp_default.install()

# Imported on first use, so that listing devices does not wait for NumPy or IPython.
_HOMES = {
    "Device": "hardware",
    "DeviceGroup": "hardware",
    "devices": "hardware",
    "platforms": "hardware",
    "active_device": "selection",
    "select": "selection",
    "using": "selection",
    "Array": "arrays",
    "asarray": "arrays",
    "empty": "arrays",
    "zeros": "arrays",
    "compile": "kernels",
    "local": "kernels",
    "nd_range": "kernels",
    "wait": "kernels",
    "ShardedArray": "sharding",
    "Explorer": "explorer",
    "load_ipython_extension": "magics",
    "unload_ipython_extension": "magics",
}


def __getattr__(name: str) -> object:
    if name == "cluster":
        return importlib.import_module(f"{__name__}.cluster")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value
