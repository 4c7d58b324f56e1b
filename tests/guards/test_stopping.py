"""Interrupt stops any kernel, in a real Jupyter kernel that keeps its variables and its device."""

import pytest

from tests.support.guarded import SOURCES
from tests.support.kernel import Kernel

SET_UP = f"""
%load_ext sycl_widgets
import sys, threading, numpy as np, sycl_widgets as sw
from concurrent.futures import ThreadPoolExecutor
sys.path.insert(0, {str(SOURCES.parents[2])!r})
from tests.support.guarded import load
precious, groups = sw.asarray([1, 2, 3]), sw.nd_range(64, 8)
def flag(): return sw.zeros(2, "i4")
"""
SPIN = """%%sycl_kernel
SYCL_KERNEL void spin(sycl::id<1> i, int turns, sw::view<int> x) {
    for (volatile int turn = 0; turn != turns; turn = (turn + 1) % 9) continue;
    x[i] += 1;
}
"""


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda:0", marks=pytest.mark.gpu)])
def shared(request):
    with Kernel() as kernel:
        kernel.run(f"%load_ext sycl_widgets\n%sycl_select {request.param}")
        kernel.run(SET_UP)
        kernel.run(SPIN)
        yield kernel


@pytest.fixture
def notebook(shared):
    yield shared
    assert shared.run("x = sw.zeros(3, 'i4'); spin[3](1, x); sw.wait()").text == ""
    assert shared.value("[x.numpy().tolist(), precious.numpy().tolist()]") == [[1] * 3, [1, 2, 3]]


def interrupted(notebook, launch, wait="sw.wait()"):
    cell = notebook.interrupted(launch, wait, delay=0.1)
    assert "still running" not in cell.stderr
    return cell


@pytest.mark.parametrize("language", ["sycl", "opencl", "spirv"])
@pytest.mark.parametrize("name", ["plain", "no_way_out", "nested", "with_barriers", "uneven"])
def test_every_shape_of_endless_kernel(notebook, language, name):
    cell = interrupted(notebook, f"load('endless.c', {language!r}).{name}[groups](flag())")
    assert cell.stderr.startswith(f"Stopped {name} on ")
    assert cell.stdout.count("so far\n") == (name in ("plain", "no_way_out"))


def test_with_a_build_ready_to_be_loaded(notebook):
    """NVIDIA's driver, asked to load one, would hold the stop flag back until the kernel ends."""
    notebook.run("from sycl_widgets.kernels.hot import warming_up")
    again = "sw.compile('SYCL_KERNEL void again(volatile int *x) { while (!*x) continue; }').again"
    assert "Stopped again" in interrupted(notebook, f"with warming_up(): {again}(flag())").stderr
    new = "sw.compile('SYCL_KERNEL void k(int *x) { *x = 5; }').k"
    launch = f"new = {new}; spin[5](-1, sw.zeros(5, 'i4'))"
    assert "Stopped spin" in interrupted(notebook, launch, "new(flag()); sw.wait()").stderr


def test_many_queued_launches(notebook):
    launch = "y = sw.zeros(64, 'i4'); spin[64](-1, y)\nfor _ in range(300): spin[64](1, y)"
    assert "Stopped spin" in interrupted(notebook, launch).stderr
    assert notebook.value("y.numpy().tolist()") == [0] * 64


@pytest.mark.parametrize(
    "wait", ["", "y.numpy()", "import time; time.sleep(60)", "spin[1](1, np.zeros(1, 'i4'))"]
)
def test_wherever_the_cell_is_by_then(notebook, wait):
    cell = interrupted(notebook, "y = sw.zeros(1, 'i4'); spin[1](-1, y)", wait)
    assert "Stopped spin" in cell.stderr


def test_a_sharded_launch(notebook):
    group = "(sw.devices(sw.active_device()) + sw.devices('cpu/counts=1/0'))"
    launch = f"y = {group}.scatter(np.zeros(999, 'i4'))\nspin[999](-1, y)"
    assert "Stopped spin" in interrupted(notebook, launch).stderr
    assert notebook.value("(spin[999](1, y), set(y.gather().tolist()))[1]") == {1}


def test_another_threads_kernel_that_holds_the_cell_up(notebook):
    launch = "pool = ThreadPoolExecutor(1)\npool.submit(spin[1], -1, sw.zeros(1, 'i4')).result()"
    interrupted(notebook, launch)
    told = notebook.value("str(pool.submit(sw.wait).exception())")
    assert told.startswith("spin was stopped by an interrupt")


def test_a_fault_so_far_is_shown(notebook):
    launch = "y = sw.zeros(1, 'i4'); spin[2](1, y); spin[1](-1, y)"
    cell = interrupted(notebook, launch, "import time; time.sleep(60)")
    assert "BoundsError: spin: work-item 1 read index 1 of 'x'" in cell.stderr
    assert "Stopped spin" in cell.stderr


def test_a_huge_range(notebook):
    """Last, as a failure would leave the device busy for the others."""
    launch = "load('endless.c', 'sycl').no_loop[sw.nd_range(2**33, 1024)](flag())"
    assert "Stopped no_loop" in interrupted(notebook, launch).stderr
