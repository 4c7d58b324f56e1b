"""Which device a program's default queue gets, and what starts the program so that it does."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sycl_widgets import backends, hardware, selection
from sycl_widgets.backends import inheritance, libraries
from sycl_widgets.compiler.intel.cpu_driver import sound_settings
from sycl_widgets.errors import DeviceNotFoundError
from sycl_widgets.hardware import Device
from sycl_widgets.hardware.lookup import find_best, preview
from sycl_widgets.selection.library_path import library_variables
from sycl_widgets.selection.runtime_names import nearest_name
from sycl_widgets.selectors import NEXT_LEVEL, parse


class Placement(NamedTuple):
    environment: dict[str, str]
    cores: Sequence[int] = ()  # those that it is kept to
    caveat: str | None = None  # if its device is not the active one
    choice: str | None = None  # if the device was one of several, and nobody chose it


def runtime_defaults() -> dict[str, str]:
    """What a program needs of its environment on this machine, whichever device it takes."""
    return {libraries.DRIVERS_VARIABLE: libraries.driver_list(), **sound_settings(_visible())}


def place(*, has_own_compiler: bool) -> Placement:
    """The user's own compiler brings its runtime, which may have other drivers and devices."""
    environment = inheritance.environment_with_same_devices() | library_variables()
    if not has_own_compiler:
        environment |= sound_settings(_visible())
    device = selection.chosen()
    if device is None:
        return Placement(environment) if has_own_compiler else _by_default(environment)
    if device.root not in _visible() and not has_own_compiler:
        raise DeviceNotFoundError(_unseen(device))
    name, cores = nearest_name(device), list[int]()
    if name is None:
        caveat = (
            f"{device.id} cannot be named under the {inheritance.SELECTOR_VARIABLE} that this "
            "process started with, so the program picks among the devices which that allows."
        )
        return Placement(environment, caveat=caveat)
    if name.device is not device and (cores := _cores_of(device)):
        name = nearest_name(device.root) or name
    environment |= inheritance.narrowing_for(name.selector)
    if name.device is device or cores:
        return Placement(environment, cores)
    caveat = f"a program cannot be given {device.id} alone, so it gets all of {name.device.id}."
    return Placement(environment, caveat=caveat)


def _visible() -> list[Device]:
    """The root devices that the SYCL runtime itself has."""
    return [root for root in hardware.devices() if root.backend not in backends.driver_backends()]


def _by_default(environment: dict[str, str]) -> Placement:
    """Nothing is hidden from it, so that it can list the devices, or ask for another."""
    active = selection.active_device()
    if not _visible():
        raise DeviceNotFoundError(_unseen(active))
    best = find_best(None, _visible())
    said = f"A default queue gets {best.id} ({best.name})"
    if best is not active:
        return Placement(environment, caveat=f"{said}, as programs cannot see {active.id}.")
    return Placement(environment, choice=f"{said}." if len(hardware.devices()) > 1 else None)


def _unseen(device: Device) -> str:
    visible = _visible()
    other = f"Select {find_best(None, visible).id} for this program, or" if visible else "Instead,"
    return (
        f"a program cannot run on {device.id} ({device.name}): Intel's SYCL runtime comes without "
        f"an adapter for it. {other} write the kernel under %%sycl_kernel, which runs there, or "
        "name a SYCL compiler for that GPU with --compiler."
    )


def _cores_of(device: Device) -> list[int]:
    """A CPU slice's share of the cores. The driver makes a device of those that it may use."""
    parent = device.parent_device
    if parent is None:
        cores = sorted(os.sched_getaffinity(os.getpid()), key=lambda core: (_node_of(core), core))
        return (
            cores if device.device_type == "cpu" and len(cores) == device.max_compute_units else []
        )
    path = parse(device.id).path
    split, number = path[-1] if path else (NEXT_LEVEL, int(device.id.rpartition(".")[2]))
    start = sum(preview(parent, split).counts[:number])
    return _cores_of(parent)[start : start + device.max_compute_units]


def _node_of(core: int) -> int:
    nodes = Path(f"/sys/devices/system/cpu/cpu{core}").glob("node[0-9]*")
    return next((int(node.name.removeprefix("node")) for node in nodes), 0)
