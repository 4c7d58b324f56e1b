"""A launch on a dpnp, CuPy or PyTorch array returns at once, and loses no fault and no Stop."""

import subprocess
import sys
from pathlib import Path

import pytest

import sycl_widgets as sw
from sycl_widgets._native.stream import stream_of
from tests.interop.conftest import SOURCE
from tests.support.kernel import Kernel
from tests.support.libraries import ALL

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module", params=ALL)
def library(request):
    return request.param()


@pytest.fixture
def stream(library, cpu):
    with sw.using(library.device) as device:
        yield stream_of(device)


def set_up(library):
    return f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
import sycl_widgets as sw
from tests.support import libraries
sw.select({library.device!r})
kernels = sw.compile({SOURCE!r})
x = libraries.{type(library).__name__}().zeros(2)
kernels.twice[2](x)
x += 1
x.tolist()
"""


def test_launches_return_while_the_kernel_runs(kernels, library, stream):
    x = library.zeros(1)
    for _ in range(3):
        kernels.endless(x)
    assert not stream.drain(0.01)
    stream.stop_own()
    sw.wait()


def test_one_that_could_not_be_stopped_or_that_numpy_sees_is_waited_for(kernels, library, stream):
    x = library.zeros(2) + 1
    unchecked = sw.compile("SYCL_KERNEL void k(float *x) { *x *= 2; }", checked=False).k
    host = sw.zeros(2, "f4").numpy()
    for turn in (1, 2):
        unchecked(x)
        assert not stream.busy
        kernels.copy[2](x, host)
        assert host.tolist() == [2**turn, 1]


def test_the_guards_get_each_launchs_own_extent(kernels, library, stream):
    x = library.zeros(8) + 1
    for _ in range(2):
        kernels.twice[8](x)
    kernels.twice[8](x[2:5])
    with pytest.raises(sw.BoundsError, match="of 'x', which has size 3"):
        sw.wait()
    assert x.tolist() == [4, 4, 8, 8, 8, 4, 4, 4]
    for unfit, flaw in [(x[::2], "not contiguous"), (x.reshape(2, 4), "1-dimensional")]:
        with pytest.raises(TypeError, match=flaw):
            kernels.twice[1](unfit)


def test_a_cell_gets_its_fault_and_stop_reaches_into_the_librarys_wait(library):
    with Kernel() as notebook:
        notebook.run("%load_ext sycl_widgets")
        notebook.run(set_up(library))
        cell = notebook.execute("kernels.twice[3](x); x.tolist()")
        assert cell.status == "error" and "BoundsError: twice: work-item 2" in cell.traceback
        # The second has a GPU's driver load code, and hold back every copy meanwhile.
        for wait in ("x.tolist()", "(x.cumsum(0) > 0).tolist()", "sw.wait()"):
            cell = notebook.interrupted("kernels.endless(x)", wait, delay=0.1)
            assert cell.stderr.count("Stopped endless on ") == 1, cell.text
        assert notebook.value("(kernels.twice[2](x), x.tolist()[1])[1]") == 4


SCRIPT = """
import os, signal, threading, time
from sycl_widgets._native.stream import stream_of
stream = stream_of(sw.active_device())

def interrupted(wait):
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    try: wait()
    except KeyboardInterrupt: print("interrupted")

def still_runs():
    print("runs on:", not stream.drain(0.4))
    stream.stop_own()
    sw.wait()

kernels.endless(x)
interrupted(x.tolist)
kernels.twice[2](x)
print(x.tolist()[1])

kernels.endless(x)
interrupted(lambda: time.sleep(5))
still_runs()

signal.signal(signal.SIGINT, lambda *_: print("handled"))
kernels.endless(x)
os.kill(os.getpid(), signal.SIGINT)
still_runs()
"""


def test_a_script_goes_on_after_a_stop_and_an_interrupt_that_it_handles_stops_nothing(library):
    command = [sys.executable, "-c", set_up(library) + SCRIPT]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    said = ["interrupted", "2.0", "interrupted", "runs on: True", "handled", "runs on: True"]
    assert done.stdout.splitlines() == said, done.stderr
    assert done.stderr.count("endless on ") == 1 and done.returncode == 0
