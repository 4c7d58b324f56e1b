"""Pick a SYCL device in Jupyter and run C++ kernel cells on it."""

from __future__ import annotations

import importlib
from contextlib import suppress
from typing import TYPE_CHECKING

from sycl_widgets import handovers
from sycl_widgets.backends.libraries import load_runtime
from sycl_widgets.errors import (
    BoundsError,
    CompileError,
    DeviceNotFoundError,
    KernelError,
    PartitionError,
    ProgramError,
    RaceError,
    SelectorError,
    SyclError,
    SyclWarning,
)
from sycl_widgets.interop import dpnp_default

if TYPE_CHECKING:
    from sycl_widgets import cluster
    from sycl_widgets.algorithms import arange, argsort, bincount, cumsum, dot, full, ones, sort
    from sycl_widgets.arrays import (
        Array,
        array_namespace,
        asarray,
        empty,
        empty_like,
        zeros,
        zeros_like,
    )
    from sycl_widgets.explorer import Explorer
    from sycl_widgets.hardware import Device, DeviceGroup, devices, platforms
    from sycl_widgets.kernels import Kernel, Module, compile, local, nd_range, wait
    from sycl_widgets.programs import get_include, run
    from sycl_widgets.selection import active_device, select, using
    from sycl_widgets.sharding import ShardedArray

__all__ = [
    "Array",
    "BoundsError",
    "CompileError",
    "Device",
    "DeviceGroup",
    "DeviceNotFoundError",
    "Explorer",
    "Kernel",
    "KernelError",
    "Module",
    "PartitionError",
    "ProgramError",
    "RaceError",
    "SelectorError",
    "ShardedArray",
    "SyclError",
    "SyclWarning",
    "active_device",
    "arange",
    "argsort",
    "array_namespace",
    "asarray",
    "bincount",
    "cluster",
    "compile",
    "cumsum",
    "devices",
    "dot",
    "empty",
    "empty_like",
    "full",
    "get_include",
    "local",
    "nd_range",
    "ones",
    "platforms",
    "run",
    "select",
    "sort",
    "using",
    "wait",
    "zeros",
    "zeros_like",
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
    "array_namespace": "arrays",
    "empty_like": "arrays",
    "zeros_like": "arrays",
    "arange": "algorithms",
    "argsort": "algorithms",
    "bincount": "algorithms",
    "cumsum": "algorithms",
    "dot": "algorithms",
    "full": "algorithms",
    "ones": "algorithms",
    "sort": "algorithms",
    "Kernel": "kernels",
    "Module": "kernels",
    "compile": "kernels",
    "local": "kernels",
    "nd_range": "kernels",
    "wait": "kernels",
    "get_include": "programs",
    "run": "programs",
    "ShardedArray": "sharding",
    "Explorer": "explorer",
    "load_ipython_extension": "magics",
    "unload_ipython_extension": "magics",
}


def _hand_over(name: str, home: str) -> None:
    def first_call(*arguments: object) -> object:
        function = getattr(importlib.import_module(f"{__name__}.{home}"), name)
        setattr(handovers, name, function)
        return function(*arguments)

    setattr(handovers, name, first_call)


_hand_over("scatter", "sharding")
_hand_over("assign", "algorithms")
_hand_over("reduce", "algorithms")
_hand_over("explain", "explanation")


def __getattr__(name: str) -> object:
    if name == "cluster":
        return importlib.import_module(f"{__name__}.cluster")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
