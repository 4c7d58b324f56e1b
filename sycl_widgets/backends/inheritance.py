"""Keep device ids the same in a process and in its children.

A selection narrows some variables so that any child program runs on the selected device. That
hides and renumbers devices, so the parent also leaves a record of what it narrowed, and a child
that uses this package undoes it while it lists its own.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from sycl_widgets.backends import driver_backends
from sycl_widgets.backends.libraries import drivers_were_listed

SELECTOR_VARIABLE = "ONEAPI_DEVICE_SELECTOR"
RECORD_VARIABLE = "SYCL_WIDGETS_SELECTION"


class Start(NamedTuple):
    """How things stood when this process first turned to its devices."""

    restrictions: dict[str, str | None]
    """The variables that decide which devices exist here; None where unset."""
    undo_narrowing: dict[str, str | None]
    """What the variables held before the parent's selection changed them."""
    inherited_id: str | None
    """The parent's selection."""
    too_late_to_inherit: bool
    """Whether another library had listed the devices while they were still narrowed."""


def write_variables(values: Mapping[str, str | None]) -> None:
    """Set environment variables, and unset those whose value is None."""
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def make_record(device_id: str, narrowed: Mapping[str, str]) -> str:
    """The value of RECORD_VARIABLE for a selection that sets the variables in `narrowed`."""
    import json

    before = start().restrictions
    changes = {name: [before[name], value] for name, value in narrowed.items()}
    return json.dumps({"host": os.uname().nodename, "device": device_id, "narrowed": changes})


def _read_record(text: str) -> tuple[dict[str, str | None], str | None]:
    """The writes that undo the parent's narrowing, and its selection if that still stands."""
    import json

    try:
        record = json.loads(text)
        # On another host, what looks like our narrowing may be a scheduler's.
        if record["host"] != os.uname().nodename:
            return {}, None
        undo = {
            name: before
            for name, (before, narrowed) in record["narrowed"].items()
            if os.environ.get(name) == narrowed
        }
        # Whoever set a variable on the way here chose other devices, under other ids.
        return undo, str(record["device"]) if len(undo) == len(record["narrowed"]) else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}, None


@functools.cache
def start() -> Start:
    """Settle, on first use, which devices this process sees."""
    record = os.environ.get(RECORD_VARIABLE)
    undo, inherited_id = _read_record(record) if record else ({}, None)
    drivers = {backend.VISIBILITY_VARIABLE: backend for backend in driver_backends().values()}
    # A driver reads its variable only once, so for one that has started it is too late to undo.
    too_late = bool(undo) and (
        drivers_were_listed()
        or any(drivers[name].has_read_visibility() for name in undo if name in drivers)
    )
    if too_late:
        undo, inherited_id = {}, None
    restrictions = {
        name: undo.get(name, os.environ.get(name)) for name in (SELECTOR_VARIABLE, *drivers)
    }
    return Start(restrictions, undo, inherited_id, too_late)


def narrowing_for(selector: str) -> dict[str, str]:
    """The variables that leave a child with just the device of that name."""
    name, _, number = selector.partition(":")
    if (backend := driver_backends().get(name)) is None:
        return {SELECTOR_VARIABLE: selector}
    # That driver's programs heed only its own variable, which makes the device their number 0.
    variable = backend.VISIBILITY_VARIABLE
    only = backend.visibility_for(int(number), start().restrictions[variable])
    return {variable: only, SELECTOR_VARIABLE: f"{name}:0"}


@contextmanager
def listing() -> Iterator[None]:
    """Undo the parent's narrowing while the drivers take their one look at the variables."""
    restrictions = start().restrictions
    before = {name: os.environ.get(name) for name in restrictions}
    write_variables(restrictions)
    try:
        yield
    finally:
        write_variables(before)


def environment_with_same_devices() -> dict[str, str]:
    """An environment in which a child lists what this process lists, with nothing selected."""
    environment = {**os.environ, **start().restrictions, RECORD_VARIABLE: None}
    return {name: value for name, value in environment.items() if value is not None}
