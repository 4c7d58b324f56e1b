"""The widget's Python side, in a real kernel."""

import subprocess
import sys

import pytest

from tests import simulated_driver
from tests.support.kernel import Kernel

WIDGET = "application/vnd.jupyter.widget-view+json"
CENSUS = """
def census():
    gc.collect()
    return {
        "comms": len(comm.get_comm_manager().comms),
        "explorers": sum(isinstance(each, sw.Explorer) for each in gc.get_objects()),
        "of the selection": len(sw.selection.active._observers.callbacks),
        "of splits": len(sw.hardware.observers._of_splits.callbacks),
        "hooks": sum(map(len, get_ipython().events.callbacks.values())),
    }
"""


@pytest.fixture(scope="module")
def kernel():
    with Kernel(env=simulated_driver.environment()) as kernel:
        kernel.run("%load_ext sycl_widgets\nimport comm, gc, ipywidgets, sycl_widgets as sw")
        kernel.run(CENSUS)
        yield kernel


@pytest.mark.parametrize(
    ("cell", "runs"),
    [("%sycl_devices", 200), ("kept = sw.Explorer()", 5), ("display(sw.Explorer(), kept)", 5)],
)
def test_reruns_leak_nothing(kernel, cell, runs):
    kernel.run("kept = sw.Explorer()")
    kernel.run(cell)
    before = kernel.value("census()")
    for _ in range(runs):
        kernel.run(cell)
    assert kernel.value("census()") == before


def test_an_explorer_that_another_cell_shows_outlives_a_rerun(kernel):
    kernel.run("made = sw.Explorer()")
    kernel.run("old = made; ipywidgets.HBox([old])")
    kernel.run("made = sw.Explorer()")
    assert kernel.value("old.comm is not None")


def test_a_replaced_explorer_follows_the_selection_and_can_be_shown_again(kernel):
    kernel.run("all_made = []")
    for _ in range(2):
        kernel.run("all_made.append(sw.Explorer())")
    kernel.run("sw.select('opencl:1.2')")
    assert kernel.value("[all_made[0].comm, all_made[0].value]") == [None, "opencl:1.2"]
    cell = kernel.run("all_made[0]")
    *_, opened = (m["content"] for m in cell.messages if m["msg_type"] == "comm_open")
    assert opened["comm_id"] == cell.displays[0][WIDGET]["model_id"]
    assert "opencl:1.2" in [row.get("id") for row in opened["data"]["state"]["_listing"]["rows"]]


def test_value_takes_any_name_and_a_bad_one_changes_nothing(kernel):
    kernel.run("explorer = sw.Explorer(value='gpu:1'); explorer.value = ' GPU:2'")
    assert kernel.value("[explorer.value, sw.active_device().id]") == ["opencl:4"] * 2
    assert kernel.execute("explorer.value = 'gpu:9'").error.startswith("DeviceNotFoundError")
    assert kernel.value("explorer.value") == "opencl:4"
    kernel.run("explorer.value = sw.Device('opencl:1')")
    assert kernel.value("explorer.value") == "opencl:1"
    kernel.run("explorer.value = None")
    assert kernel.value("[explorer.value, sw.selection.selected()]") == ["opencl:0", None]


def test_value_ignores_using(kernel):
    kernel.run("sw.select('opencl:1')\nwith sw.using('opencl:4'): inside = sw.Explorer()")
    assert kernel.value("inside.value") == "opencl:1"


def test_a_bad_selector_opens_no_comm(kernel):
    before = kernel.value("census()")["comms"]
    cell = kernel.execute("sw.Explorer('gpo')")
    assert cell.error.startswith("SelectorError") and not cell.stderr
    assert kernel.value("census()")["comms"] == before


def test_the_output_holds_a_tree_for_readers_without_widgets(kernel):
    bundle = kernel.run("sw.Explorer('opencl:4')").displays[0]
    assert set(bundle) == {WIDGET, "text/html", "text/plain"}
    assert "└─ GPU Simulated Arc  opencl:4" in bundle["text/plain"]
    assert "opencl:4" in bundle["text/html"]


@pytest.mark.parametrize(
    ("restriction", "shown"), [("*:*", "Simulated Arc"), ("hip:*", "No SYCL device was found")]
)
def test_terminal_ipython_prints_the_tree_once(restriction, shown):
    code = "import sycl_widgets as sw; display(sw.Explorer())"
    command = [sys.executable, "-m", "IPython", "--HistoryManager.enabled=False", "-c", code]
    environment = simulated_driver.environment(ONEAPI_DEVICE_SELECTOR=restriction)
    process = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert process.stdout.count(shown) == 1
