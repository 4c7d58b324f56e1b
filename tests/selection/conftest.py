import subprocess
from pathlib import Path

import pytest

from sycl_widgets.backends.libraries import library_dir


@pytest.fixture(scope="session")
def sycl_program(tmp_path_factory):
    """A C++ SYCL program that knows nothing of this package, and prints the devices it is given."""
    program = tmp_path_factory.mktemp("program") / "list_devices"
    library = library_dir()
    subprocess.run(
        [
            *("g++", "-std=c++17", "-w", Path(__file__).with_name("list_devices.cpp")),
            *("-isystem", library.parent / "include", f"-L{library}", f"-Wl,-rpath,{library}"),
            *("-lsycl", "-o", program),
        ],
        check=True,
    )
    return str(program)
