"""Put the selection into the environment, where child processes find it, and take it out again."""

from __future__ import annotations

import contextlib
import functools
import os


from sycl_widgets.backends import inheritance, libraries
from sycl_widgets.backends.inheritance import CUDA_VARIABLE, RECORD_VARIABLE, SELECTOR_VARIABLE
from sycl_widgets.hardware import Device
from sycl_widgets.selection.runtime_names import child_selector, unrestricted_id

_LIBRARY_PATH = "LD_LIBRARY_PATH"

_exported_device: Device | None = None
# For each variable that the selection set: what it held before, and what we put there.
_displaced: dict[str, str | None] = {}
_written: dict[str, str] = {}

_considered: set[Device] = set()
_told_about: set[str | None] = set()


def export(device: Device | None) -> None:
    """Point child processes at a device. None puts back what the selection displaced."""
    global _exported_device
    previous = _exported_device
    if device is not None and previous is not None and (changes := _changes(previous, device)):
        for name, value in changes:
            os.environ[name] = _written[name] = value
    else:
        wanted = {} if device is None else _variables_for(device)
        _withdraw()
        if wanted:
            _write({**wanted, **_library_variables()})
    _exported_device = device


def take_caveat(device: Device) -> str | None:
    """What to tell the user if other programs cannot be given exactly this device, said once."""
    if device in _considered:
        return None
    _considered.add(device)
    selector = child_selector(device)
    if selector in _told_about or (selector is not None and selector == unrestricted_id(device)):
        return None
    _told_about.add(selector)
    if selector is None:
        return (
            f"{device.id} cannot be named under the {SELECTOR_VARIABLE} that this process started "
            "with, so child programs that do not use sycl_widgets keep that setting."
        )
    ancestor = device
    while ancestor.parent_device is not None and unrestricted_id(ancestor) != selector:
        ancestor = ancestor.parent_device
    return (
        f"{SELECTOR_VARIABLE} cannot name this slice, so child programs that do not use "
        f"sycl_widgets get all of {ancestor.id}."
    )


@functools.cache
def _variables_for(device: Device) -> dict[str, str]:
    selector = child_selector(device)
    narrowed: dict[str, str] = {}
    if selector is not None and selector.startswith("cuda:"):
        # CUDA programs heed only their own variable, and it makes the GPU their number 0.
        number = int(selector.removeprefix("cuda:").partition(".")[0])
        visible = inheritance.start().restrictions[CUDA_VARIABLE]
        narrowed[CUDA_VARIABLE] = str(number) if visible is None else visible.split(",")[number]
        narrowed[SELECTOR_VARIABLE] = "cuda:0"
    elif selector is not None:
        narrowed[SELECTOR_VARIABLE] = selector
    return {**narrowed, RECORD_VARIABLE: inheritance.make_record(device.id, narrowed)}


@functools.lru_cache(maxsize=4096)
def _changes(old: Device, new: Device) -> tuple[tuple[str, str], ...]:
    """The few writes that turn one device's variables into another's, if writes alone can."""
    before, after = _variables_for(old), _variables_for(new)
    if before.keys() != after.keys():
        return ()
    return tuple((name, value) for name, value in after.items() if value != before[name])


def _write(variables: dict[str, str]) -> None:
    _displaced.update({name: os.environ.get(name) for name in variables})
    _written.update(variables)
    os.environ.update(variables)


def _withdraw() -> None:
    # A variable that the user has set since is theirs.
    ours = {name: _displaced[name] for name in _written if os.environ.get(name) == _written[name]}
    inheritance.write_variables(ours)
    _written.clear()


def _library_variables() -> dict[str, str]:
    """What a program linked against the wheels needs to find a device once the selector is set."""
    folders = os.environ.get(_LIBRARY_PATH, "").split(os.pathsep)
    if (support := _support_folder()) not in folders:
        folders.append(support)
    return {
        libraries.DRIVERS_VARIABLE: libraries.driver_list(),
        _LIBRARY_PATH: os.pathsep.join(filter(None, folders)),
    }


@functools.cache
def _support_folder() -> str:
    """A folder of links to the libraries that the wheel's libOpenCL cannot find by itself.

    The wheels' own folder can hold much else, such as conda's libstdc++ and libtinfo, which would
    break unrelated programs if it were on their library path.
    """
    import zlib

    import platformdirs

    source = libraries.library_dir()
    name = f"{zlib.crc32(os.fsencode(source)):08x}"
    folder = platformdirs.user_cache_path("sycl_widgets") / "support-libraries" / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for library in libraries.SUPPORT_LIBRARIES:
            with contextlib.suppress(FileExistsError):
                (folder / library).symlink_to(source / library)
    except OSError:
        return str(source)
    return str(folder)
