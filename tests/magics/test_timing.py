import re
import time

import pytest

from tests.support.kernel import Kernel

KERNELS = """%%sycl_kernel
SYCL_KERNEL void add_one(sycl::id<1> i, sw::view<float> x) { x[i] += 1; }
SYCL_KERNEL void spin(sycl::id<1> i, long turns, sw::view<float> x) {
    volatile long turn = 0;
    while (turn < turns) turn = turn + 1;
    x[i] += 1;
}
SYCL_KERNEL void until_set(sycl::id<1> i, volatile int *flag) { while (!*flag) {} }
"""
TIME = r"[\d.]+ [nµm]?s"


@pytest.fixture(scope="module")
def kernel():
    with Kernel() as kernel:
        kernel.run("%load_ext sycl_widgets\n%sycl_select cpu")
        kernel.run(KERNELS)
        kernel.run("import time, numpy as np, sycl_widgets as sw\nx = sw.zeros(8, 'f4')")
        yield kernel


def updates(cell):
    kinds = ("display_data", "update_display_data")
    return [m["content"]["data"] for m in cell.messages if m["msg_type"] in kinds]


def test_it_prints_one_line_and_returns_the_figures(kernel):
    cell = kernel.run("%sycl_timeit add_one[8](x)")
    spread = f"{TIME} ± {TIME}"
    line = rf"host {spread}, device {spread} \(per loop on \w+:\d+; \d runs of [\d,]+ loops\)\n"
    assert re.fullmatch(line, cell.text)
    assert kernel.run("t = %sycl_timeit -q -n 4 -r 2 add_one[8](x)").text == ""
    assert kernel.value("(t.loops, len(t.host_times), len(t.device_times))") == (4, 2, 2)
    assert kernel.value("t.device is sw.active_device() and t.device_time > 0")
    assert "2 runs of 4 loops" in kernel.run("t").text


def test_host_time_has_the_host_and_the_queued_work_and_device_time_only_the_kernels(kernel):
    kernel.run("t = %sycl_timeit -n1 -r3 spin[1](5_000_000, x)")
    kernel.run("idle = %sycl_timeit -n1 -r3 add_one[1](x); time.sleep(0.1)")
    assert kernel.value("t.host_time") > 1e-3 and kernel.value("t.device_time") > 1e-3
    assert kernel.value("idle.device_time") < 0.1 <= kernel.value("idle.host_time")


def test_the_first_pass_is_left_out(kernel):
    kernel.run("passes = []")
    kernel.run("t = %sycl_timeit -n1 -r1 time.sleep(0 if passes else 1); passes.append(1)")
    assert kernel.value("t.host_time") < 1
    assert kernel.value("t.device_time") is None


def test_the_statement_is_left_as_typed_and_leaves_no_name(kernel):
    kernel.run("seen, n = set(), 0")
    kernel.run("%sycl_timeit \u2013n 1 -r=1 n += 1; new = 1; seen.add('{n} $n --on \"') # no")
    assert kernel.value("(seen, n, 'new' in globals())") == ({'{n} $n --on "'}, 0, False)


def test_it_sees_a_functions_variables(kernel):
    kernel.run("def f(y, n):\n    t = %sycl_timeit -q -n {n} -r1 add_one[1](y)\n    return t.loops")
    assert kernel.value("f(x, 3)") == 3


def test_on_compares_devices_in_a_table_and_a_chart_with_progress(kernel):
    cell = kernel.run("t = %sycl_timeit --on cpu --on 'cpu/units=1/0' -n2 -r2 add_one[8](x)")
    whole, part = kernel.value("[each.device.id for each in t]")
    first, second, last = updates(cell)
    assert first["text/plain"] == f"{whole}: timing, 1 of 2…"
    assert f"{part}: timing, 2 of 2…" in second["text/plain"] and "█" in second["text/plain"]
    for drawing in last.values():
        assert drawing.count(part) == 2 and "timing," not in drawing
        assert "Device time" in drawing and "Host time per loop" in drawing
    assert kernel.value("t['cpu/units=1/0'] is t[1] and sw.active_device() is t[0].device")


def test_the_cell_form_runs_its_setup_once_on_each_device(kernel):
    kernel.run("made, group = [], sw.devices('cpu') + sw.devices('cpu/units=1/0')")
    cell = kernel.run(
        "%%sycl_timeit --on {group} -n2 -r1 y = sw.zeros(1, 'f4'); made.append(y)\n"
        "for _ in range(2):\n"
        "    add_one[1](y)\n"
    )
    assert cell.result is None
    assert kernel.value("[y.device for y in made] == list(group)")
    assert kernel.value("[float(y.numpy()[0]) >= 10 for y in made]") == [True, True]


def test_an_error_on_one_device_fails_the_cell_after_the_others_have_run(kernel):
    kernel.run("whole = sw.Device('cpu')")
    cell = kernel.execute(
        "%sycl_timeit --on cpu --on cpu/units=1/0 -n1 -r1 "
        "add_one[9 if sw.active_device() is whole else 8](x)"
    )
    assert cell.error.startswith("BoundsError")
    assert re.search("█.*BoundsError", updates(cell)[-1]["text/plain"], re.DOTALL)


def test_work_that_dpnp_queues_is_waited_for(kernel):
    kernel.run("import dpnp\nfrom dpctl.utils import SequentialOrderManager as order")
    for device in "cpu", "cpu/units=1/0":
        kernel.run(f"with sw.using({device!r}): d = dpnp.zeros(1 << 21, dtype='f4')")
        kernel.run(
            f"%%sycl_timeit --on {device} -n2 -r1\n"
            "d[:] = 0\nfor _ in range(9): d += 1\nadd_one[d.size](d)\n"
            "assert d[-1] == 10\nfor _ in range(9): d += 1"
        )
        states = "{e.execution_status.name for e in order[d.sycl_queue].submitted_events}"
        assert kernel.value(f"list({states})") in ([], ["complete"])


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("", "UsageError: give it something to time"),
        ("-n 0 pass", "UsageError: .*from 1 up"),
        ("--of cpu pass", "UsageError: .*--of"),
        ("--on", "UsageError: .*expected one argument"),
        ("--on gpu:99 pass", "DeviceNotFoundError: .*This machine has"),
        ("break", "UsageError: .*not Python"),
        ("f(1 --on cpu", r"UsageError: .*not Python .*: f\(1 --on cpu"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
def test_mistakes_fail_the_cell(kernel, line, error):
    assert re.match(error, kernel.execute(f"%sycl_timeit {line}").error)


def test_an_interrupt_ends_it_even_while_the_device_is_being_timed(kernel):
    kernel.run("flag, passes = np.ones(1, 'i4'), []")
    request = kernel.start(
        "%%sycl_timeit -n1 -r1\n"
        "passes.append(1)\n"
        "if len(passes) == 3: flag[0] = 0; print('stuck', flush=True)\n"
        "until_set[1](flag)"
    )
    kernel.wait_for_output(request, "stuck")
    time.sleep(0.2)
    kernel.interrupt()
    cell = kernel.finish(request, timeout=20)
    assert cell.error.startswith("KeyboardInterrupt")
    assert "until_set" in cell.stderr
    kernel.run("flag[0] = 1; time.sleep(0.2)\ny = sw.zeros(1, 'f4'); add_one[1](y)")
    assert kernel.value("y.numpy().tolist()") == [1]


def test_devices_that_cannot_run_kernels_are_left_out(workstation):
    cell = workstation.run("t = %sycl_timeit --on opencl:2,5 -n1 -r1 pass")
    assert "opencl:2: left out, as its driver" in updates(cell)[-1]["text/plain"]
    assert workstation.value("[each.device.id for each in t]") == ["opencl:5"]


def test_tab_completes_its_options_and_devices(kernel):
    assert "%sycl_timeit --on" in kernel.complete("%sycl_timeit --o")
    assert "%sycl_timeit --on cpu" in kernel.complete("%sycl_timeit --on cp")
    assert "%sycl_timeit add_one" in kernel.complete("%sycl_timeit add_o")
    assert "%sycl_timeit add_one[x.size" in kernel.complete("%sycl_timeit add_one[x.si")
