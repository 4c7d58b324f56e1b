"""Find the SYCL runtime and the CPU driver that Intel's wheels installed, and load them."""

from __future__ import annotations

import csv
import ctypes
import functools
import os
import sys
from contextlib import suppress
from pathlib import Path

from sycl_widgets.errors import SyclError

DRIVERS_VARIABLE = "OCL_ICD_FILENAMES"
VENDORS_VARIABLE = "OCL_ICD_VENDORS"

# The wheel's libOpenCL has no RPATH, so it cannot find these neighbours. Dependencies come first.
SUPPORT_LIBRARIES = ("libintlc.so.5", "libimf.so", "libsvml.so", "libirng.so")
_RUNTIME_LIBRARY = "libsycl.so.9"
_REINSTALL = "`pip install --force-reinstall {wheel}` in a virtual environment (not with --target)"


@functools.cache
def _wheel_metadata(wheel: str) -> Path:
    # importlib.metadata would do, but importing it takes longer than loading the runtime.
    prefix = wheel.replace("-", "_") + "-"
    for folder in filter(os.path.isdir, sys.path):
        for path in Path(folder).glob(f"{prefix}*.dist-info"):
            return path
    raise SyclError(f"{wheel} is not installed. Run {_REINSTALL.format(wheel=wheel)}.")


@functools.cache
def _installed_file(wheel: str, name: str) -> Path:
    metadata = _wheel_metadata(wheel)
    with (metadata / "RECORD").open(encoding="utf-8", newline="") as record:
        for relative, *_ in csv.reader(line for line in record if name in line):
            path = (metadata.parent / relative).resolve()
            if relative.endswith(f"/{name}") and path.is_file():
                return path
    raise SyclError(f"{wheel} has lost its {name}. Run {_REINSTALL.format(wheel=wheel)}.")


def library_dir() -> Path:
    """The folder that holds libsycl and its neighbours. The headers are in ../include."""
    return _installed_file("intel-sycl-rt", _RUNTIME_LIBRARY).parent


def cpu_driver() -> Path:
    """The OpenCL driver for the CPU that comes with this package."""
    return _installed_file("intel-opencl-rt", "libintelocl.so")


def runtime_versions() -> str:
    """The wheels in use, as in 'intel-sycl-rt 2026.2.1, intel-opencl-rt 2026.2.1'."""
    return ", ".join(
        f"{wheel} {_wheel_metadata(wheel).stem.partition('-')[2]}"
        for wheel in ("intel-sycl-rt", "intel-opencl-rt")
    )


def icd_files() -> list[Path]:
    """The files that register the system's OpenCL drivers, in the order the loader reads them."""
    folder = Path(os.environ.get(VENDORS_VARIABLE, "/etc/OpenCL/vendors"))
    try:
        return [path for path in folder.iterdir() if path.suffix == ".icd"]
    except OSError:
        return []


def registered_driver(icd_file: Path) -> str:
    """The library that an .icd file names."""
    return os.fsdecode(icd_file.read_bytes()).removesuffix("\n")


@functools.cache
def users_drivers() -> str | None:
    """DRIVERS_VARIABLE as it was before this package added to it."""
    return os.environ.get(DRIVERS_VARIABLE)


def driver_list() -> str:
    """The value of DRIVERS_VARIABLE that lists the user's drivers and then ours."""
    drivers = os.environ.get(DRIVERS_VARIABLE, "").split(os.pathsep)
    # The loader lists this variable's drivers before the registered ones, so ours comes last only
    # if the registered ones are named here too.
    for icd_file in icd_files():
        with suppress(OSError):
            drivers.append(registered_driver(icd_file))
    named = (
        name for name in dict.fromkeys([*drivers, str(cpu_driver())]) if name and name.isprintable()
    )
    return os.pathsep.join(named)


def already_loaded(library: str) -> ctypes.CDLL | None:
    """A shared library, if this process has it open."""
    try:
        return ctypes.CDLL(library, mode=os.RTLD_NOLOAD)
    except OSError:
        return None


def drivers_were_listed() -> bool:
    """Whether anyone in this process has looked for devices, judged by what that loads."""
    return any(map(already_loaded, ("libur_adapter_level_zero.so.0", str(cpu_driver()))))


def load_runtime() -> None:
    """Make the runtime importable and its CPU visible. Call before importing `_native.sycl_*`.

    It lists no devices, so the variables that restrict them may still be set afterwards.
    """
    users_drivers()
    os.environ[DRIVERS_VARIABLE] = driver_list()
    _preload()


@functools.cache
def _preload() -> None:
    for name in (*SUPPORT_LIBRARIES, "libOpenCL.so.1", _RUNTIME_LIBRARY):
        try:
            # Local scope: the maths libraries must not replace libm for the rest of the process.
            ctypes.CDLL(str(library_dir() / name), mode=os.RTLD_LOCAL)
        except OSError as error:
            raise SyclError(
                f"the SYCL runtime does not load: {error}. "
                f"Run {_REINSTALL.format(wheel='intel-sycl-rt')}."
            ) from error
