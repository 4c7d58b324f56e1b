"""Look at the machine from a fresh process that has no ONEAPI_DEVICE_SELECTOR.

Under that variable the runtime numbers what is left from 0, and passes chosen tiles off as whole
devices. Only a process without it can see what was left out, so this module runs itself in one.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from typing import NamedTuple

from sycl_widgets.backends import inheritance
from sycl_widgets.errors import SelectorError
from sycl_widgets.hardware import Device, devices
from sycl_widgets.hardware.lookup import next_level
from sycl_widgets.selectors import Selector, match, parse

_PATIENCE_SECONDS = 60


class Sighting(NamedTuple):
    """A device as another process saw it."""

    id: str
    backend: str
    device_type: str
    name: str
    compute_units: int
    uuid: str | None
    vendor: str

    @classmethod
    def of(cls, device: Device) -> Sighting:
        facts = device.handle.facts
        return cls(
            device.id,
            facts.backend,
            facts.device_type,
            facts.name,
            facts.compute_units,
            facts.uuid,
            str(device.info.get("vendor", "")),
        )

    def looks_like(self, other: Sighting) -> bool:
        # A fresh process may be allowed other cores than this one, so a CPU's size says nothing.
        size = other.compute_units if self.device_type == "cpu" else self.compute_units
        return self._replace(id=other.id, compute_units=size) == other


class FreshListing(NamedTuple):
    roots: list[Sighting]
    allowed: list[Sighting]
    """What our starting selector names among them, in the order in which the runtime lists it."""


def list_afresh(keep_selector: bool = False) -> FreshListing | None:
    """What a fresh process sees, or None if it fails."""
    environment = inheritance.environment_with_same_devices()
    restriction = environment.get(inheritance.SELECTOR_VARIABLE, "*:*")
    if not keep_selector:
        environment.pop(inheritance.SELECTOR_VARIABLE, None)
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    try:
        listing = subprocess.run(
            [sys.executable, "-P", "-m", __name__, restriction],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_PATIENCE_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    # Drivers, and the runtime's tracing, may write to the same stream.
    answer = next(line for line in listing.stdout.splitlines() if line.startswith(b'{"roots"'))
    lists = json.loads(answer)
    return FreshListing(**{key: [Sighting(*row) for row in rows] for key, rows in lists.items()})


def identify_roots() -> dict[Device, str]:
    """Each listed device's id without the restriction. Those that cannot be told are left out."""
    if (found := list_afresh()) is None:
        return {}
    ids: dict[Device, str] = {}
    for backend in {device.backend for device in devices()}:
        ours = [device for device in devices() if device.backend == backend]
        theirs = [seen for seen in found.allowed if seen.backend == backend]
        pairs = list(zip(ours, theirs, strict=False))
        if len(ours) == len(theirs) and all(Sighting.of(d).looks_like(s) for d, s in pairs):
            ids.update((device, seen.id) for device, seen in pairs)
    return ids


def _allowed_by(restriction: str) -> list[Device]:
    """The runtime's order: by root, and then by term, so `opencl:0.1,0.0` swaps the two tiles."""
    try:
        terms = parse(restriction).readings[0]
    except SelectorError:
        return []
    roots = list(devices())
    discards = tuple(term for term in terms if term.discard)
    found = [
        device
        for term in terms
        if not term.discard
        for device in match(Selector(((term, *discards),)), roots, next_level)
    ]
    # A root that several terms name is listed once, but a tile is listed each time.
    kept = [d for place, d in enumerate(found) if d.parent_device or d not in found[:place]]
    return sorted(kept, key=lambda device: roots.index(device.root))


if __name__ == "__main__":
    seen = FreshListing(
        [Sighting.of(device) for device in devices()],
        [Sighting.of(device) for device in _allowed_by(sys.argv[1])],
    )
    print("\n" + json.dumps(seen._asdict()))
