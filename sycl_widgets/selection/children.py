"""Put the selection into the environment, where child processes find it, and take it out again."""

from __future__ import annotations

import functools
import os

from sycl_widgets.backends import inheritance
from sycl_widgets.backends.inheritance import RECORD_VARIABLE, SELECTOR_VARIABLE
from sycl_widgets.hardware import Device
from sycl_widgets.selection import forkserver
from sycl_widgets.selection.library_path import library_variables
from sycl_widgets.selection.runtime_names import RuntimeName, child_selector, nearest_name

# For each variable that the selection set: what it held before, and what we put there.
_displaced: dict[str, str | None] = {}
_written: dict[str, str] = {}
_naming: dict[str, str] = {}  # those of them that depend on the device

_considered: set[Device] = set()
_told_about: set[RuntimeName | None] = set()


def export(device: Device | None) -> None:
    """Point child processes at a device. None puts back what the selection displaced."""
    global _naming
    wanted = {} if device is None else _variables_for(device)
    if wanted.keys() == _naming.keys() and all(map(_is_ours, wanted)):
        # The libraries' variables stay as they are, as finding them reads files.
        _write({name: value for name, value in wanted.items() if value != _naming[name]})
    else:
        inheritance.write_variables({name: _displaced[name] for name in filter(_is_ours, _written)})
        _written.clear()
        _naming = {}
        if wanted:
            variables = {**wanted, **library_variables()}
            _displaced.update({name: os.environ.get(name) for name in variables})
            _write(variables)
            forkserver.keep_current(_displaced)
    _naming = wanted


def take_caveat(device: Device) -> str | None:
    """What to tell the user if other programs cannot be given exactly this device, said once."""
    if caveat := forkserver.take_caveat():
        return caveat
    if device in _considered:
        return None
    _considered.add(device)
    name = nearest_name(device)
    if name in _told_about or (name is not None and name.device is device):
        return None
    _told_about.add(name)
    if name is None:
        return (
            f"{device.id} cannot be named under the {SELECTOR_VARIABLE} that this process started "
            "with, so child programs that do not use sycl_widgets keep that setting."
        )
    return (
        f"{SELECTOR_VARIABLE} cannot name this slice, so child programs that do not use "
        f"sycl_widgets get all of {name.device.id}."
    )


@functools.cache
def _variables_for(device: Device) -> dict[str, str]:
    selector = child_selector(device)
    narrowed = {} if selector is None else inheritance.narrowing_for(selector)
    return {**narrowed, RECORD_VARIABLE: inheritance.make_record(device.id, narrowed)}


def _is_ours(name: str) -> bool:
    """A variable that the user has set since is theirs."""
    return os.environ.get(name) == _written[name]


def _write(variables: dict[str, str]) -> None:
    for name, value in variables.items():
        os.environ[name] = _written[name] = value
