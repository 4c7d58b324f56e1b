"""Keeps Intel's CPU driver from miscompiling kernels."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sycl_widgets.backends.inheritance import write_variables
from sycl_widgets.hardware import Device

_VARIABLE = "CL_CONFIG_LLVM_OPTIONS"
_FAULTY_PASSES = (
    # It folds a kernel's first tests of its index into the bounds of the driver's own loop. For
    # tests such as `i < n && i == k` it runs the wrong work-items, negative ones too, or crashes.
    "sycl-kernel-wg-loop-bound",
    # It has loops within one work-item vectorised. Then `for (k = 0; k < n; ++k) last = k` can
    # leave n behind. Vectors across work-items do not depend on it.
    "auto-vec-dir-insert",
    # It steps a multiple of the id from one vector to the next by the difference of two lanes. That
    # is zero where the lanes' own parts are added later, so all vectors repeat the first.
    "sycl-kernel-loop-strided-code-motion",
)
_OPTION = f"-opt-disable={','.join(_FAULTY_PASSES)} -opt-bisect-verbose=false"
# What it prints at any crash of a process that has loaded it, whoever is to blame.
CRASH_NOTICE = re.compile(r"PLEASE submit a bug report to \S+intel\.com.*\n?")


def sound_settings(devices: Iterable[Device]) -> dict[str, str]:
    """For a process that may build for any of these. An older driver would end at this option."""
    versions = [str(d.info.get("driver_version")) for d in devices if d.handle.target.cpu]
    if min(versions, default="") < "2026.22":
        return {}
    return {_VARIABLE: f"{os.environ.get(_VARIABLE, '')} {_OPTION}".strip()}


@contextmanager
def without_faulty_passes(device: Device) -> Iterator[None]:
    """The driver reads the variable at its first build."""
    before = os.environ.get(_VARIABLE)
    write_variables(sound_settings([device]))
    try:
        yield
    finally:
        write_variables({_VARIABLE: before})
