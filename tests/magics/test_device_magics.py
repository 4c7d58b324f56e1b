import re

import pytest

ACTIVE = "sw.active_device().id"


@pytest.mark.parametrize(
    "line",
    [
        "opencl:4",
        "  GPU:2   # it's the small one",
        "'gpu:2'",
        "\u201copencl:4\u201d",
        "opencl : 4",
        'ONEAPI_DEVICE_SELECTOR="opencl:4"',
        "[opencl:gpu][opencl:4] Simulated Compute, Simulated Arc OpenCL 3.0 (Build 0) [1.0]",
        "{sw.devices()[4]}",
    ],
)
def test_select_takes_what_people_type(workstation, line):
    assert "opencl:4 (gpu, Simulated Arc" in workstation.run(f"%sycl_select {line}").stdout
    assert workstation.value(ACTIVE) == "opencl:4"


def test_select_shows_and_resets(workstation):
    assert "opencl:1" in workstation.run("%sycl_select  # which?").stdout
    assert "opencl:1" in workstation.run("!echo $ONEAPI_DEVICE_SELECTOR").stdout
    shown = workstation.run("%sycl_select \u2014reset").stdout
    assert "opencl:0" in shown
    assert "by default" in shown
    assert workstation.run("!echo [$ONEAPI_DEVICE_SELECTOR]").stdout.strip() == "[]"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("%sycl_select gpuu", "Did you mean 'gpu'?"),
        ("%sycl_select gpu:9", "Simulated Arc"),
        ("%sycl_select ''", "expected a device"),
        ("%sycl_select 'gpu", "no closing quotation"),
        ("%sycl_select --rest", "Usage: %sycl_select [--reset]"),
        ("%sycl_select gpu --reset", "--reset stands alone"),
        ("mine = sw.Device()\n%sycl_select mine", "write {mine}"),
        ("%%sycl_select\nprint('ran')", "name the device"),
        ("%%sycl_select gpu:9\nprint('ran')", "nothing matches"),
        ("%sycl_partition opencl:3", "exactly one of"),
        ("%sycl_partition opencl:3 --parts 2 --units 2", "exactly one of"),
        ("%sycl_partition opencl:3 --parts 0", "It offers"),
        ("%sycl_partition opencl:3 --counts a,b", "whole numbers"),
        ("%sycl_devices gpuu", "Did you mean 'gpu'?"),
        ("%sycl_info gpu:9", "nothing matches"),
    ],
)
def test_a_mistake_is_a_short_error_that_changes_nothing(workstation, code, message):
    cell = workstation.execute(code)
    assert cell.status == "error"
    assert message in cell.text
    assert "Traceback" not in cell.text
    assert cell.stdout == ""
    assert workstation.value(ACTIVE) == "opencl:1"


def test_select_tells_once_what_children_get_and_always_what_cannot_run(workstation):
    assert "get all of opencl:3" in workstation.run("%sycl_select opencl:3/parts=2/0").stdout
    assert "Note" not in workstation.run("%sycl_select opencl:3/parts=2/1").text
    assert "cannot run SYCL kernels" in workstation.run("%sycl_select opencl:2").stdout


@pytest.mark.parametrize("pause", ["pass", "await asyncio.sleep(0)"])
class TestCellForm:
    def test_it_runs_like_a_cell_on_that_device(self, workstation, pause):
        cell = workstation.run(
            f"%%sycl_select opencl:4 # briefly\nkept = {pause!r}\n{pause}\n'not shown'\n"
            f"!echo $ONEAPI_DEVICE_SELECTOR\n{ACTIVE}"
        )
        assert (cell.stdout.strip(), len(cell.displays)) == ("opencl:4", 1)
        assert cell.result == "'opencl:4'"
        assert workstation.value(f"(kept, {ACTIVE})") == (pause, "opencl:1")

    def test_threads_see_the_device(self, workstation, pause):
        cell = workstation.run(
            f"%%sycl_select opencl:4\n{pause}\nfrom concurrent.futures import ThreadPoolExecutor\n"
            "ThreadPoolExecutor().submit(sw.active_device).result().id"
        )
        assert cell.result == "'opencl:4'"

    def test_a_semicolon_silences_it(self, workstation, pause):
        assert workstation.run(f"%%sycl_select gpu\n{pause}\n1;").displays == []

    def test_an_error_fails_the_cell_once_at_its_line(self, workstation, pause):
        cell = workstation.execute(f"%%sycl_select opencl:4\n{pause}\n1 / 0\nprint('ran')")
        assert cell.error == "ZeroDivisionError: division by zero"
        assert cell.traceback.count("----> 3 1 / 0") == 1
        assert "cell_body.py" not in cell.traceback
        assert cell.stdout == ""
        assert workstation.value(ACTIVE) == "opencl:1"

    def test_a_syntax_error_fails_the_cell(self, workstation, pause):
        cell = workstation.execute(f"%%sycl_select gpu\nx = 1; {pause}\n1 +* 2")
        assert cell.error.startswith("SyntaxError")
        assert re.match(r"\s*Cell In\[\d+\], line 3\n\s*1 \+\* 2", cell.traceback)

    def test_it_nests(self, workstation, pause):
        cell = workstation.run(f"%%sycl_select opencl:0\n%%sycl_select opencl:4\n{pause}\n{ACTIVE}")
        assert cell.result == "'opencl:4'"
        assert workstation.value(ACTIVE) == "opencl:1"


@pytest.mark.parametrize(
    "wait", ["import time; time.sleep(60)", "while True: await asyncio.sleep(0.05)"]
)
def test_an_interrupt_restores_the_device(workstation, wait):
    request = workstation.start(f"%%sycl_select opencl:4\nprint('running', flush=True)\n{wait}")
    workstation.wait_for_output(request, "running")
    workstation.interrupt()
    assert workstation.finish(request).status == "error"
    assert workstation.value(ACTIVE) == "opencl:1"


@pytest.mark.parametrize(
    ("line", "child"),
    [
        ("opencl:3 --parts 2", "opencl:3/units=8/1"),
        ("--units=4 opencl:3", "opencl:3/units=4/3"),
        ("opencl:3 \u2013counts 1, 3", "opencl:3/counts=1+3/1"),
        ("opencl:3 counts=2+3", "opencl:3/counts=2+3/1"),
        ("opencl:3/parts=2/1 --parts 2", "opencl:3/units=8/1/units=4/1"),
        ("--affinity NUMA", "opencl:1/affinity=numa/2"),
    ],
)
def test_partition_shows_the_children(workstation, line, child):
    assert child in workstation.run(f"%sycl_partition {line}\npass").text
    assert workstation.value(ACTIVE) == "opencl:1"


def test_devices_as_a_widget_and_as_text(workstation):
    bundle = workstation.run("%sycl_devices gpu --flat").displays[0]
    assert "application/vnd.jupyter.widget-view+json" in bundle
    for text in (bundle["text/plain"], workstation.run("%sycl_devices --text gpu --flat").stdout):
        assert "opencl:1.2" in text
        assert "CPU" not in text


def test_info_is_about_the_active_device_unless_one_is_named(workstation):
    (bundle,) = workstation.run("%sycl_info").displays
    assert "Simulated Max 1100" in bundle["text/html"]
    assert "16 GiB" in bundle["text/plain"]
    assert "Simulated Arc" in workstation.run("%sycl_info gpu:2").text


def test_each_magic_has_help(workstation):
    names = workstation.value(
        "[name for name in get_ipython().magics_manager.magics['line'] if 'sycl' in name]"
    )
    assert len(names) >= 5
    for name in names:
        assert f"  %{name}" in workstation.run(f"%{name}?").pages
