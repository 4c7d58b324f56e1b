"""Try each registered OpenCL driver. The loader skips a broken one without a word."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator
from pathlib import Path

from sycl_widgets.backends import libraries
from sycl_widgets.backends.libraries import DRIVERS_VARIABLE, VENDORS_VARIABLE
from sycl_widgets.doctor.findings import Finding

# Intel's wheels ship .icd files with this in place of the installation's path.
_PLACEHOLDER = "/opt/anaconda1anaconda2anaconda3"


def check_drivers() -> Iterator[Finding]:
    vendors = os.environ.get(VENDORS_VARIABLE)
    if vendors is not None and not Path(vendors).is_dir():
        yield Finding(
            f"{VENDORS_VARIABLE} is {vendors!r}, which is not a folder, so no driver in "
            "/etc/OpenCL/vendors is read.",
            f"Unset {VENDORS_VARIABLE}, or point it at a folder of .icd files, and restart the "
            "kernel.",
        )
    registered = {libraries.cpu_driver().as_posix()}
    for icd_file in libraries.icd_files():
        try:
            driver = libraries.registered_driver(icd_file)
        except OSError as error:
            yield Finding(
                f"{icd_file} cannot be read: {error.strerror}.",
                "Make it a readable file, or reinstall the driver that it belongs to.",
            )
            continue
        registered.add(driver)
        if finding := _check_registration(icd_file, driver):
            yield finding
    for driver in (libraries.users_drivers() or "").split(os.pathsep):
        if driver and driver not in registered and (fault := _why_not_loadable(driver)):
            yield Finding(
                f"{DRIVERS_VARIABLE} names {driver}, which {fault}.",
                f"Correct or remove that entry of {DRIVERS_VARIABLE}, and restart the kernel.",
            )
    if fault := _why_not_loadable(str(libraries.cpu_driver())):
        yield Finding(
            f"The CPU driver {libraries.cpu_driver()} {fault}.",
            "Run `pip install --force-reinstall intel-opencl-rt`, and restart the kernel.",
        )


def _check_registration(icd_file: Path, driver: str) -> Finding | None:
    if not driver.strip():
        return Finding(
            f"{icd_file} is empty.",
            "Write the path of the driver's library into it, or reinstall that driver.",
        )
    if driver != driver.strip() or not driver.isprintable():
        return Finding(
            f"{icd_file} holds {driver[:200]!r}, and the loader takes all of that as a file name.",
            "Leave only the library's path in it, on one line, with a Unix line ending.",
        )
    if driver.startswith(_PLACEHOLDER):
        return Finding(
            f"{icd_file} holds a placeholder in place of a path, as Intel's wheels ship it.",
            "sycl_widgets finds the CPU without it. For other programs, write "
            f"{libraries.cpu_driver()} into intel-cpu.icd.",
            is_problem=False,
        )
    if fault := _why_not_loadable(driver):
        return Finding(
            f"{icd_file} names {driver}, which {fault}.",
            "Reinstall that driver, or correct or delete the file. Then restart the kernel.",
        )
    return None


def _why_not_loadable(driver: str) -> str | None:
    try:
        library = ctypes.CDLL(driver)
    except OSError as error:
        return f"does not load ({str(error).removeprefix(f'{driver}: ')})"
    if not hasattr(library, "clGetExtensionFunctionAddress"):
        return "is not an OpenCL driver"
    return None
