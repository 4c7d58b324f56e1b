"""Put the selection into the environment, where child processes find it, and take it out again."""

from __future__ import annotations

import functools
import os

from sycl_widgets.backends import inheritance
from sycl_widgets.backends.inheritance import CUDA_VARIABLE, RECORD_VARIABLE, SELECTOR_VARIABLE
from sycl_widgets.hardware import Device
from sycl_widgets.selection import forkserver
from sycl_widgets.selection.library_path import library_variables
from sycl_widgets.selection.runtime_names import RuntimeName, child_selector, nearest_name

# The bytes behind os.environ. Its own methods would take most of the time of a switch.
_environ: dict[bytes, bytes] = os.environ._data  # type: ignore[attr-defined]
_CHOOSERS = (os.fsencode(SELECTOR_VARIABLE), os.fsencode(CUDA_VARIABLE))

_exported_device: Device | None = None
# For each variable that the selection set: what it held before, and what we put there.
_displaced: dict[str, str | None] = {}
_written: dict[bytes, bytes] = {}

_considered: set[Device] = set()
_told_about: set[RuntimeName | None] = set()


def export(device: Device | None) -> None:
    """Point child processes at a device. None puts back what the selection displaced."""
    global _exported_device
    changes = None
    if device is not None and _exported_device is not None and _is_intact():
        changes = _changes(_exported_device, device)
    if changes is not None:
        for name, value in changes:
            os.putenv(name, value)
            _environ[name] = _written[name] = value
    else:
        wanted = {} if device is None else _variables_for(device)
        _withdraw()
        if wanted:
            _write({**wanted, **library_variables()})
            forkserver.keep_current(_displaced)
    _exported_device = device


def take_caveat(device: Device) -> str | None:
    """What to tell the user if other programs cannot be given exactly this device, said once."""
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


def narrowing_for(selector: str) -> dict[str, str]:
    """The variables that leave a child with just the device of that name."""
    backend, _, number = selector.partition(":")
    if backend != "cuda":
        return {SELECTOR_VARIABLE: selector}
    # CUDA programs heed only their own variable, and it makes the GPU their number 0.
    visible = inheritance.start().restrictions[CUDA_VARIABLE]
    gpu = number if visible is None else visible.split(",")[int(number)].strip()
    return {CUDA_VARIABLE: gpu, SELECTOR_VARIABLE: "cuda:0"}


@functools.cache
def _variables_for(device: Device) -> dict[str, str]:
    selector = child_selector(device)
    narrowed = {} if selector is None else narrowing_for(selector)
    return {**narrowed, RECORD_VARIABLE: inheritance.make_record(device.id, narrowed)}


@functools.lru_cache(maxsize=4096)
def _changes(old: Device, new: Device) -> tuple[tuple[bytes, bytes], ...] | None:
    """The few writes that turn one device's variables into another's, if writes alone can."""
    before, after = _variables_for(old), _variables_for(new)
    if before.keys() != after.keys():
        return None
    changed = (name for name in after if after[name] != before[name])
    return tuple((os.fsencode(name), os.fsencode(after[name])) for name in changed)


def _is_intact() -> bool:
    """Whether nobody has overwritten the variables that choose the device."""
    selector, cuda = _CHOOSERS
    if cuda in _written and _environ.get(cuda) != _written[cuda]:
        return False
    return _environ.get(selector) == _written.get(selector)


def _write(variables: dict[str, str]) -> None:
    _displaced.update({name: os.environ.get(name) for name in variables})
    os.environ.update(variables)
    _written.update({name: _environ[name] for name in map(os.fsencode, variables)})


def _withdraw() -> None:
    # A variable that the user has set since is theirs.
    ours = [os.fsdecode(name) for name, value in _written.items() if _environ.get(name) == value]
    inheritance.write_variables({name: _displaced[name] for name in ours})
    _written.clear()
