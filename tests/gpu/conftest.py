import subprocess
import sys
import textwrap

import pytest

import sycl_widgets as sw


@pytest.fixture(params=["cuda:0", "cuda:0/parts=2/1"])
def gpu(request):
    with sw.using(request.param):
        yield sw.active_device()
        sw.wait()


@pytest.fixture
def script():
    """Runs code in a process of its own, and returns the lines that it printed."""

    def run(code):
        start = "import os, sys, time, numpy as np, sycl_widgets as sw\n"
        done = subprocess.run(
            [sys.executable, "-c", start + textwrap.dedent(code)],
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.splitlines()

    return run
