"""A real Jupyter kernel holds its variables through whatever `kernel.check` meets."""

import pytest

from tests.support.kernel import Kernel

KERNELS = """%%sycl_kernel --unchecked
SYCL_KERNEL void smash(sycl::id<1> i, float *x, long stride) { x[i * stride] = 1; }
// It's a race.
SYCL_KERNEL void add(sycl::id<1> i,
                     float *x) {
        x[0] += 1;
  }
SYCL_KERNEL void spin(volatile int *flag) {
    printf("spinning\\n");
    while (!*flag) {}
}
SYCL_KERNEL void smash_stack(int count, int *out) {
    volatile int scratch[4];
    for (int k = 0; k < count; ++k) scratch[k] = k;
    *out = scratch[1];
}
"""


@pytest.fixture(scope="module")
def started():
    with Kernel() as kernel:
        kernel.run("%load_ext sycl_widgets\nimport numpy as np, sycl_widgets as sw")
        kernel.run(KERNELS)
        kernel.run("x = np.zeros(8, np.float32); kept = sw.asarray(x); flag = np.zeros(1, 'i4')")
        yield kernel


@pytest.fixture
def notebook(started):
    yield started
    assert started.value("x.tolist() + kept.numpy().tolist()") == [0] * 16
    assert "no faults" in started.run("smash.check[8](kept, 1)").stdout


def test_wild_writes_fail_the_cell_without_a_traceback(notebook):
    cell = notebook.execute("smash.check[1000](x, 123_456_789)")
    assert cell.status == "error"
    assert cell.traceback.splitlines()[1].startswith("BoundsError: smash: work-item")
    assert "'x', which has size 8" in cell.traceback


def test_a_smashed_stack(notebook):
    cell = notebook.execute("smash_stack.check(10**9, flag)")
    assert "used an index outside an array of a fixed size" in cell.error


def test_an_endless_loop_meets_the_limit(notebook):
    notebook.run("%env SYCL_WIDGETS_CHECK_SECONDS=0.5")
    cell = notebook.execute("spin.check(flag)")
    notebook.run("%env SYCL_WIDGETS_CHECK_SECONDS=")
    assert cell.error.startswith("KernelError: spin was stopped at the limit of 0.5 s")
    assert cell.stdout == "spinning\n"


def test_an_endless_loop_can_be_interrupted(notebook):
    notebook.run("smash.check[8](x, 1)")
    request = notebook.start(
        "import threading; threading.Timer(0.5, print, ['by now']).start()\nspin.check(flag)"
    )
    notebook.wait_for_output(request, "by now")
    notebook.interrupt()
    cell = notebook.finish(request, timeout=10)
    assert cell.error.startswith("KeyboardInterrupt")
    assert "your arrays are unchanged" in cell.stderr


def test_a_race_is_drawn_once_and_only_if_it_is_not_caught(notebook):
    cell = notebook.execute("add.check[8](x)")
    assert "RaceError: add: work-items 0 and 1" in cell.traceback
    assert ["<img" in shown["text/html"] for shown in cell.displays] == [True]
    assert not notebook.run("try: add.check[8](x)\nexcept sw.RaceError: pass").displays


def test_two_question_marks_show_the_source_and_one_the_declaration(notebook):
    brief, whole = (notebook.run(f"add{marks}").pages for marks in ("?", "??"))
    assert "Launch: add[n](x)" in brief and "x[0] += 1" not in brief
    assert KERNELS.partition("\n")[2] in whole
    notebook.run("m = sw.compile('template <class T> SYCL_KERNEL void fill(T *x) { *x = 1; }')")
    assert "{ *x = 1; }" in notebook.run("m.fill??").pages
    assert "def compile(" in notebook.run("sw.compile??").pages
