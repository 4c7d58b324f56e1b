"""Hardware that the test machine lacks, simulated at the OpenCL driver under the real runtime.

The runtime lists its drivers once, so each machine needs a process of its own: start one with
`environment(machine)`, or evaluate code in one with `run(code, machine)`. The real CPU comes after
the simulated devices. They can be listed, described, split and selected, but run no kernels.
"""

import atexit
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from sycl_widgets.backends.libraries import library_dir

_TYPES = {"cpu": 2, "gpu": 4, "accelerator": 8}
# These would add, hide or select devices.
_CLEARED = ("ONEAPI_DEVICE_SELECTOR", "SYCL_WIDGETS_SELECTION", "OCL_ICD_FILENAMES")


@dataclass(frozen=True)
class Simulated:
    name: str | bytes
    device_type: str = "gpu"
    units: int = 32
    tiles: int = 0  # children by affinity (numa, next_partitionable)
    slices: int = 0  # each tile's children (l3_cache, next_partitionable)
    equally: bool = False
    by_counts: bool = False
    runs_sycl: bool = True
    refuses_splits: bool = False  # it offers them, and then fails


# opencl:0 to opencl:4; the real CPU is opencl:5.
WORKSTATION = {
    "Simulated Graphics": [
        Simulated("Simulated Max 1550", units=128, tiles=2, slices=4),
        Simulated("Simulated Max 1100", units=48, tiles=3),
    ],
    "Simulated Portable": [
        Simulated("Simulated Old CPU", "cpu", 8, equally=True, runs_sycl=False),
    ],
    "Simulated Compute": [
        Simulated("Simulated Server CPU", "cpu", 16, tiles=2, equally=True, by_counts=True),
        Simulated("Simulated Arc", units=32),
    ],
}
# opencl:0 splits into as many as 4,096 sub-devices.
HUGE = {
    "Simulated Wafer": [Simulated("Simulated Wafer", units=4096, equally=True, by_counts=True)],
}
ODD_NAMES = {
    "<b>Platform</b> & 'co'": [
        Simulated('<img src=x onerror="window.injected=1"> $(echo hi) {0} %s', tiles=2),
        Simulated(b"  Caf\xe9 \xff\xfe\x1b[31m GPU\n\t\xe6\x97\xa5\xe6\x9c\xac  "),
        Simulated("Very long name " * 30),
        Simulated(""),
    ],
}


@functools.cache
def driver() -> Path:
    """The driver, built once in each process."""
    folder = Path(tempfile.mkdtemp(prefix="simulated-driver-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    library = folder / "libsimulated.so"
    source, headers = Path(__file__).with_name("driver.c"), library_dir().parent / "include"
    flags = ["-shared", "-fPIC", "-Wl,-Bsymbolic", "-Wall", "-Werror"]
    subprocess.run(["gcc", *flags, "-isystem", headers, source, "-o", library], check=True)
    return library


def _hex(name):
    return (name.encode() if isinstance(name, str) else name).hex() + "00"


def _line(number, platform, device):
    flags = (device.equally, device.by_counts, device.runs_sycl, device.refuses_splits)
    features = sum(flag << bit for bit, flag in enumerate(flags))
    return (
        f"{number} {_hex(platform)} {_TYPES[device.device_type]} {device.units} "
        f"{device.tiles} {device.slices} {features} {_hex(device.name)}"
    )


def environment(machine=WORKSTATION, **variables):
    """A whole environment in which a process sees `machine`, the real CPU, and nothing else."""
    lines = [
        _line(number, platform, device)
        for number, (platform, devices) in enumerate(machine.items())
        for device in devices
    ]
    return {
        **{name: value for name, value in os.environ.items() if name not in _CLEARED},
        "SIMULATED_DEVICES": " ".join(lines),
        "OCL_ICD_FILENAMES": str(driver()),
        "OCL_ICD_VENDORS": str(driver().parent),
        "CUDA_VISIBLE_DEVICES": "",
        **variables,
    }


def run(code, machine=WORKSTATION, **variables):
    """Run `code`, with `sw` imported, on `machine`. Returns what it left in `result`, via JSON."""
    script = (
        "import json, sycl_widgets as sw\nresult = None\n"
        f"{textwrap.dedent(code)}\nprint('\\n' + json.dumps(result))"
    )
    process = subprocess.run(
        [sys.executable, "-"],
        input=script,
        env=environment(machine, **variables),
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return json.loads(process.stdout.splitlines()[-1])
