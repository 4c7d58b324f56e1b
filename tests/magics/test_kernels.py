"""%%sycl_kernel, and a notebook that outlives its kernels' faults. All in a real Jupyter kernel."""

import pytest

from tests.support.kernel import Kernel
from tests.support.sources import SOURCES

SET_UP = f"""
%load_ext sycl_widgets
import numpy as np, sycl_widgets as sw
%sycl_select cpu
%sycl_kernel {SOURCES / "faults.cpp"}
precious = sw.asarray([1, 2, 3])
"""
FILL = "%%sycl_kernel {}\nSYCL_KERNEL void fill(sycl::id<1> i, sw::view<int> x) {{\n x[i] = {};\n}}"
FILLED = "(lambda x: (fill[2](x), x.tolist())[1])(np.zeros(2, 'i4'))"
SPIN = """%%sycl_kernel --unchecked
SYCL_KERNEL void spin(volatile int *stop, sw::view<int> out) {
    out[0] = 1; while (!*stop); out[1] = 2;
}
"""
ENDLESS_COMPILE = """%%sycl_kernel
#define TEN(x) x x x x x x x x x x
#define MANY(x) TEN(TEN(TEN(TEN(x))))
SYCL_KERNEL void k() { MANY(MANY(MANY(;))) }
"""


@pytest.fixture(scope="module")
def shared():
    with Kernel() as kernel:
        kernel.run(SET_UP)
        yield kernel


@pytest.fixture
def notebook(shared):
    yield shared
    assert shared.value("precious.numpy().tolist()") == [1, 2, 3]


def interrupted(notebook, code):
    return notebook.interrupted("", code, delay=0.7)


def test_options_and_help(notebook):
    notebook.run(FILL.format("-D N=4 -DM=1 --fast-math --unchecked --force  # note", "N + M"))
    assert notebook.value(FILLED) == [5, 5]
    assert "void fill(sycl::id<1> i, sw::view<int> x)" in notebook.run("fill?").pages
    assert "--fast-math" in notebook.run("%%sycl_kernel?").pages


def test_a_failed_rebuild_fails_the_cell_and_keeps_the_kernel(notebook):
    notebook.run(FILL.format("", 1))
    cell = notebook.execute(FILL.format("", "oops"))
    assert cell.status == "error"
    assert cell.traceback == (
        "CompileError: cell:3:9: error: use of undeclared identifier 'oops'\n"
        "    3 |  x[i] = oops;\n"
        "      |         ^\n"
        "Not replaced, so still as last compiled: fill"
    )
    assert notebook.value(FILLED) == [1, 1]


def test_a_wrong_argument_is_one_short_message(notebook):
    cell = notebook.execute("poke[2](0, np.zeros(2))")
    assert cell.error.startswith("TypeError: poke: 'target' takes int32, and this array is float64")
    assert cell.traceback == f"line 1: poke[2](0, np.zeros(2))\n{cell.error}"


def test_warnings_appear_under_the_cell(notebook):
    assert notebook.run(FILL.format("", "1 << 40")).stderr.startswith("cell:3:11: warning")


@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [
        ("plain.cpp", "utf-8", "\n"),
        ("café é.cpp", "utf-8-sig", "\r\n"),
        ("old.cpp", "cp1252", "\r"),
    ],
)
def test_files_as_people_save_them(notebook, tmp_path, name, encoding, newline):
    (tmp_path / "beside.h").write_text("// déjà\n#define V \\\n 9\n", encoding, newline=newline)
    text = '// naïve\n#include "beside.h"\n' + FILL.format("", "V").partition("\n")[2]
    (tmp_path / name).write_text(text, encoding, newline=newline)
    assert notebook.run(f'fill = None\n%sycl_kernel "{tmp_path / name}"').text == ""
    assert notebook.value(FILLED) == [9, 9]


def test_a_missing_file(notebook):
    assert "No such file" in notebook.execute("%sycl_kernel absent.cpp").error


@pytest.mark.parametrize("place", ["np.array", "sw.asarray"])
@pytest.mark.parametrize(
    "before", ["", "import asyncio; await asyncio.sleep(0)\n", "%%sycl_select cpu\n"]
)
def test_a_fault_fails_the_cell_that_caused_it(notebook, place, before):
    array = f"{place}([1, 2], np.int32)"
    cell = notebook.execute(f"{before}poke[2](10**12, {array})")
    assert (cell.status, cell.error.partition(":")[0]) == ("error", "BoundsError")
    assert cell.traceback.count("which has size 2") == 1
    cell = notebook.execute(f"{before}halve_evens[2]({array})")
    assert cell.status == "error"
    assert cell.error.startswith("KernelError: halve_evens: assert(value % 2 == 0)")


def test_printf_appears_under_its_cell(notebook):
    assert notebook.run("greet[2](sw.zeros(2, 'f4'))").stdout.startswith("1:   0.00 text")


def test_a_compiler_crash(notebook):
    cell = notebook.execute("%%sycl_kernel\n#pragma clang __debug crash\n")
    assert cell.error.startswith("CompileError: the compiler crashed")
    notebook.run(FILL.format("--force", 2))


@pytest.mark.parametrize(("limit", "said"), [("SECONDS=1", "1 s"), ("MIB=400", "400 MiB")])
def test_a_compile_past_its_limit(notebook, limit, said):
    notebook.run(f"%env SYCL_WIDGETS_COMPILE_{limit}")
    cell = notebook.execute(ENDLESS_COMPILE)
    notebook.run(f"import os; del os.environ['SYCL_WIDGETS_COMPILE_{limit.partition('=')[0]}']")
    assert f"CompileError: the compiler was stopped at its limit of {said}" in cell.error
    notebook.run(FILL.format("--force", 2))


def test_interrupting_a_compile(notebook):
    cell = interrupted(notebook, f"sw.compile({ENDLESS_COMPILE.partition(chr(10))[2]!r})")
    assert cell.traceback.splitlines()[1:] == ["KeyboardInterrupt"]
    notebook.run(FILL.format("--force", 3))
    assert notebook.value(FILLED) == [3, 3]


def test_an_interrupted_unchecked_launch_keeps_its_buffers_until_it_ends(notebook):
    notebook.run(SPIN)
    notebook.run(
        "import gc, weakref\nstop, outs = np.zeros(1, 'i4'), [np.zeros(1 << 22, 'i4')]\n"
        "alive = weakref.ref(outs[0])"
    )
    cell = interrupted(notebook, "spin(stop, outs.pop())")
    assert "is still running interrupted work (spin)" in cell.stderr
    notebook.execute("1 / 0")  # displaces the traceback, which also held the array
    assert notebook.value("(gc.collect(), alive() is not None)[1]")
    assert notebook.value("(stop.fill(1), out := alive(), sw.wait(), int(out[1]))[3]") == 2
    assert notebook.value("(out := None, gc.collect(), alive() is None)[2]")


@pytest.mark.parametrize("then", ["", "\nsw.wait()", "\nimport time; time.sleep(60)"])
def test_after_an_endless_unchecked_kernel_the_user_can_save_and_leave(then, tmp_path):
    with Kernel() as notebook:
        notebook.run(SET_UP)
        notebook.run(SPIN)
        cell = interrupted(notebook, "out = sw.zeros(2, 'i4'); spin(sw.zeros(1, 'i4'), out)" + then)
        assert "save them" in cell.stderr
        assert "still running" in notebook.execute("poke[1](0, np.zeros(1, 'i4'))").error
        assert "wait=False" in notebook.execute("out.numpy()").error
        assert notebook.value("out.numpy(wait=False).tolist()") == [1, 0]
        assert notebook.run(f"np.save('{tmp_path}/saved', precious)").text == ""
        process = notebook.manager.provisioner.process
        notebook.client.shutdown()
        assert process.wait(30) == 0


SLIDER = """
import ipywidgets
slider, seen = ipywidgets.IntSlider(), []
slider.observe(lambda change: (poke[1](change.new, sw.zeros(1, 'i4')), seen.append(1)), 'value')
"""
LATER = """
import asyncio, threading
go = asyncio.Event()
def overrun(): poke[1](9, sw.zeros(1, 'i4'))
"""


def slide(notebook, value):
    """The errors that a front end gets in answer to a move of the slider."""
    data = {"method": "update", "state": {"value": value}, "buffer_paths": []}
    content = {"comm_id": notebook.value("slider.model_id"), "data": data}
    messages = notebook.wait_until_idle(notebook.send("comm_msg", content))
    return [message["content"]["evalue"] for message in messages if message["msg_type"] == "error"]


def test_a_callbacks_fault_goes_to_that_callback(notebook):
    notebook.run(SLIDER)
    (error,) = slide(notebook, 5)
    assert error.startswith("poke: work-item 0 wrote index 5")
    assert notebook.run("sw.wait()").text == ""
    assert slide(notebook, 0) == []
    assert notebook.value("seen") == [1, 1]


@pytest.mark.parametrize(
    "code",
    [
        "await asyncio.sleep(0); overrun()",
        "async def work(): overrun()\nawait asyncio.create_task(work())",
        "thread = threading.Thread(target=overrun); thread.start(); thread.join()",
    ],
)
def test_a_cell_fails_for_the_tasks_and_threads_that_ended_in_it(notebook, code):
    assert "index 9" in notebook.execute(LATER + code).error
    assert notebook.run("sw.wait()").text == ""


def test_an_older_task_fails_no_cell(notebook):
    work = "async def work(): await go.wait(); overrun()\n"
    notebook.run(LATER + work + "task = asyncio.create_task(work())")
    cell = notebook.run("task.set_name('late'); go.set(); await task")
    assert cell.stderr.startswith("BoundsError in task 'late': poke: work-item 0 wrote index 9")
    assert notebook.run("sw.wait()").text == ""


def test_a_running_thread_fails_no_cell_and_still_gets_its_fault(notebook):
    pool = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
    cell = notebook.run(LATER + pool + "pool.submit(overrun).result()")
    assert cell.stderr.startswith("BoundsError in thread")
    assert notebook.run("sw.wait()").text == ""
    assert "index 9" in notebook.value("str(pool.submit(sw.wait).exception())")
