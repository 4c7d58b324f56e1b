"""NVIDIA GPUs for a machine that has none, simulated at the driver under NVIDIA's own bindings.

There are three: an H100, an older card with 40 multiprocessors, and one too old for kernels. They
can be listed, split and copied to. A launch runs nothing.
"""

import functools
import os
import subprocess
from pathlib import Path

from tests import simulated_driver

HERE = Path(__file__).parent


@functools.cache
def _folder():
    folder = simulated_driver.driver().parent / "cuda"
    folder.mkdir()
    flags = ["-shared", "-fPIC", "-Wall", "-Werror", "-Wl,-Bsymbolic,-soname,libcuda.so.1"]
    subprocess.run(["gcc", *flags, HERE / "driver.c", "-o", folder / "libcuda.so.1"], check=True)
    return folder


def variables(**more):
    """What to add to an environment of `simulated_driver`. See driver.c for the faults on offer."""
    ahead = {"LD_LIBRARY_PATH": _folder(), "PYTHONPATH": HERE / "site"}
    return {
        **{
            name: os.pathsep.join(filter(None, [str(first), os.environ.get(name)]))
            for name, first in ahead.items()
        },
        "CUDA_VISIBLE_DEVICES": "0,1,2",
        **more,
    }


def run(code, machine=None, **more):
    return simulated_driver.run(code, machine or {}, **variables(**more))
