"""What a notebook shows of a mistake: the user's own lines, and nothing of a library's."""

import pytest

from tests.support.kernel import Kernel

KERNELS = """%%sycl_kernel
SYCL_KERNEL void fill(sycl::id<1> i, sw::view<float> x) {
    x[i] = 1;
}
SYCL_KERNEL void spin(sycl::id<1> i, sw::view<float> x) { while (x[i] >= 0) x[i] += 1; }
"""


@pytest.fixture(scope="module")
def kernel():
    with Kernel() as kernel:
        kernel.run("%load_ext sycl_widgets\n%sycl_select cpu\nimport sycl_widgets as sw")
        kernel.run(KERNELS)
        kernel.run("x = sw.zeros(4, 'f4')")
        yield kernel


def test_a_fault_raised_inside_a_library_shows_only_the_users_lines(kernel):
    kernel.run("import numpy as np, statistics\ndef show(a):\n    return np.histogram(a)")
    shown = kernel.execute("fill[5](x)\nstatistics.mean(map(show, [x]))").traceback.splitlines()
    assert shown[:2] == [
        "line 2: statistics.mean(map(show, [x]))",
        "line 3, in show: return np.histogram(a)",
    ]
    assert shown[2].startswith("BoundsError: fill: work-item 4")


def test_a_fault_at_the_end_of_a_cell_is_all_that_shows(kernel):
    assert kernel.execute("fill[5](x)").traceback.startswith("BoundsError: fill")


@pytest.mark.parametrize(("waiting", "shown"), [("x.numpy()", "line 4: x.numpy()\n"), ("pass", "")])
def test_stop_shows_its_advice_and_the_users_line(kernel, waiting, shown):
    cell = kernel.interrupted("spin[4](x)", f"pass\n{waiting}", 0.3)
    assert cell.stderr.startswith("Stopped spin")
    assert cell.traceback == f"{shown}KeyboardInterrupt"


@pytest.mark.parametrize("above", ["# fills\n", "\n// don't\n\n# fill\n"])
def test_comments_may_stand_above_a_cell_magic(kernel, above):
    kernel.run(above + KERNELS)
    line = above.count("\n") + 3
    assert kernel.execute("fill[5](x)").error.endswith(f"\n{line:5} |     x[i] = 1;")


def test_code_above_a_cell_magic_is_told_to_move(kernel):
    cell = kernel.execute(f"n = 4\n%sycl_select cpu\n{KERNELS}")
    assert cell.status == "error"
    assert cell.text.startswith("UsageError: %%sycl_kernel must be the first line of its cell")
    assert kernel.run(f"print('''\n{KERNELS}''')").stdout.strip() == KERNELS.strip()


@pytest.mark.parametrize(
    ("line", "devices"),
    [
        ("fill[4](x) --on cpu --on cpu/parts=2/*", 3),
        ("--on cpu fill[4](x) --on {sw.devices('cpu/parts=2/1')}  # both", 2),
        ("--on cpu len('a --on gpu:9') -r 1", 1),
    ],
)
def test_the_options_of_timeit_may_follow_its_statement(kernel, line, devices):
    kernel.run(f"timed = %sycl_timeit -q -n 1 -r 1 {line}")
    assert kernel.value("len(timed)") == devices


def test_a_subtraction_is_no_option(kernel):
    assert kernel.execute("%sycl_timeit 1 -q").error.startswith("NameError: name 'q'")
