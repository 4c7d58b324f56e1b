"""Tries the installed package. check_packages.py runs this in each fresh environment.

The arguments are the names of the tutorials that it should hold.
"""

import json
import platform
import subprocess
import sys
from contextlib import contextmanager
from importlib.metadata import files, version
from importlib.util import find_spec
from pathlib import Path

from jupyter_client.kernelspec import get_kernel_spec
from jupyter_client.manager import run_kernel

SAXPY = """%%sycl_kernel
SYCL_KERNEL void saxpy(sycl::id<1> i, float a, sw::view<const float> x, sw::view<float> y) {
    y[i] += a * x[i];
}"""
LAUNCH = """import numpy as np
x, y = np.arange(5, dtype="f4"), np.ones(5, "f4")
saxpy[x.size](2.0, x, y)
y.tolist()"""


@contextmanager
def notebook(kernel_name):
    """Gives a function that runs a cell, and returns what it showed by MIME type."""

    def run(code):
        shown = {}

        def collect(message):
            shown.update(message["content"].get("data", {}))

        reply = client.execute_interactive(code, output_hook=collect, timeout=300)["content"]
        assert reply["status"] == "ok", f"{code}\n{reply['ename']}: {reply['evalue']}"
        return shown

    with run_kernel(kernel_name=kernel_name) as client:
        yield run


def try_main_job():
    assert get_kernel_spec("sycl").display_name == "Python (SYCL)"
    with notebook("sycl") as run:
        home = run("import sycl_widgets as sw; sw.__file__")["text/plain"]
        assert sys.prefix in home, f"the kernel imported {home}"
        assert "application/vnd.jupyter.widget-view+json" in run("%sycl_devices")
        run(SAXPY)
        for selector in ("--reset", "cpu/parts=2/0"):
            run(f"%sycl_select {selector}")
            result = run(LAUNCH)["text/plain"]
            assert result == "[1.0, 3.0, 5.0, 7.0, 9.0]", result
        run("import pathlib; pathlib.Path(sw.get_include(), 'sw/view.hpp').read_text();")
        assert "/units=" in run("sw.active_device().id")["text/plain"]


def try_ordinary_kernel():
    with notebook("python3") as run:
        loaded = run("import sys; 'sycl_widgets' in sys.modules")["text/plain"]
        assert loaded == "False", "the ordinary kernel loads the extension"


def try_command_line():
    def command(*arguments):
        program = Path(sys.executable).with_name("sycl-widgets")
        return subprocess.run([program, *arguments], capture_output=True, text=True)

    devices = command("devices", "cpu")
    assert devices.returncode == 0 and "opencl:" in devices.stdout, devices
    assert find_spec("jupyterlab") is None, "JupyterLab came with the package"
    lab = command("lab")
    assert lab.returncode == 1 and "sycl_widgets[lab]" in lab.stderr, lab


def try_files_for_lab(tutorials):
    installed = {str(path) for path in files("sycl_widgets")}
    wanted = {f"sycl_widgets/notebooks/{name}" for name in tutorials}
    wanted.add("sycl_widgets/jupyter-config/lab/jupyter_server_config.json")
    assert tutorials and wanted <= installed, f"missing: {wanted - installed}"

    extension = Path(sys.prefix) / "share/jupyter/labextensions/sycl_widgets"
    package = json.loads((extension / "package.json").read_text())
    assert (extension / package["jupyterlab"]["_build"]["load"]).is_file()
    assert package["version"] == version("sycl_widgets"), "labextension/package.json is behind"


if __name__ == "__main__":
    try_files_for_lab(sys.argv[1:])
    try_command_line()
    try_main_job()
    try_ordinary_kernel()
    print(f"The main job ran on Python {platform.python_version()}.")
