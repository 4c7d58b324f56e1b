"""Find out what our devices are called outside the selector that this process started under.

The runtime numbers what the selector leaves from 0, and passes chosen tiles off as whole devices.
Only a process without the selector can see what was left out, so this module runs itself in one.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterable

from sycl_widgets.backends import inheritance
from sycl_widgets.hardware import Device, devices

_PATIENCE_SECONDS = 60


def identify_roots() -> dict[Device, str]:
    """Each listed device's id without the restriction. Those that cannot be told are left out."""
    environment = inheritance.environment_with_same_devices()
    restriction = environment.pop(inheritance.SELECTOR_VARIABLE)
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
        return {}
    allowed: list[tuple[str, str, str]] = json.loads(listing.stdout.splitlines()[-1])

    ids: dict[Device, str] = {}
    for backend in {device.backend for device in devices()}:
        ours = [device for device in devices() if device.backend == backend]
        theirs = [(device_id, look) for device_id, owner, look in allowed if owner == backend]
        if [_look(device) for device in ours] == [look for _, look in theirs]:
            ids.update(zip(ours, (device_id for device_id, _ in theirs), strict=True))
    return ids


def _look(device: Device) -> str:
    return f"{device.name} x {device.max_compute_units}"


def _allowed_by(restriction: str) -> Iterable[Device]:
    return devices(restriction)


if __name__ == "__main__":
    rows = [(device.id, device.backend, _look(device)) for device in _allowed_by(sys.argv[1])]
    print("\n" + json.dumps(rows))
