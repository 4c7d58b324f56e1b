"""Clicks reach a real kernel as comm messages, also while it runs a cell."""

import pytest

from tests.simulated_driver import environment
from tests.support.kernel import Kernel

SET_UP = """
import asyncio, threading, comm, sycl_widgets as sw
from sycl_widgets import selection

selection.follow_cells(get_ipython())
selection.follow_cells(get_ipython())
clicked, heard = threading.Event(), []
selection.observe(lambda: heard.append((sw.active_device().id, str(selection.pending()))))

def click(_, message):
    selection.request(message["content"]["data"]["device"])
    clicked.set()

async def wait_for_click():
    print("running", flush=True)
    await asyncio.to_thread(clicked.wait, 60)

comm.get_comm_manager().register_target("click", click)
"""
REPORT = "sw.active_device().id, str(selection.pending())"


@pytest.fixture(scope="module")
def shared_kernel():
    with Kernel(environment()) as kernel:
        kernel.run("%load_ext sycl_widgets\n" + SET_UP)
        yield kernel


@pytest.fixture
def kernel(shared_kernel):
    shared_kernel.run("sw.select('opencl:1'); clicked.clear(); heard.clear()")
    return shared_kernel


def click(kernel, device, subshell=None):
    content = {"comm_id": device, "target_name": "click", "data": {"device": device}}
    kernel.send("comm_open", content, subshell)


def click_during(kernel, code, subshell=None):
    request = kernel.start(code)
    kernel.wait_for_output(request, "running")
    click(kernel, "opencl:4", subshell)
    return kernel.finish(request)


def test_a_click_between_cells_applies_at_once(kernel):
    click(kernel, "opencl:4")
    assert kernel.value("heard") == [("opencl:4", "None")]


def test_a_click_during_an_await_waits_for_the_end_of_the_cell(kernel):
    cell = click_during(kernel, f"await wait_for_click()\n{REPORT}")
    assert cell.result == "('opencl:1', 'opencl:4')"
    assert kernel.value("heard") == [("opencl:1", "opencl:4"), ("opencl:4", "None")]


def test_a_click_on_a_subshell_waits_even_for_a_cell_that_fails(kernel):
    code = f"print('running', flush=True); clicked.wait(60); raise ValueError({REPORT})"
    cell = click_during(kernel, code, kernel.new_subshell())
    assert cell.error == "ValueError: ('opencl:1', 'opencl:4')"
    assert kernel.value("sw.active_device().id") == "opencl:4"


def test_a_click_outlasts_the_device_of_one_cell(kernel):
    cell = click_during(kernel, f"%%sycl_select opencl:0\nawait wait_for_click()\n{REPORT}")
    assert cell.result == "('opencl:0', 'opencl:4')"
    assert kernel.value("sw.active_device().id") == "opencl:4"


def test_the_end_of_an_inner_cell_is_not_the_end(kernel):
    inner = "get_ipython().run_cell('pass'); get_ipython().run_cell('')"
    cell = click_during(kernel, f"await wait_for_click()\n{inner}\n{REPORT}")
    assert cell.result == "('opencl:1', 'opencl:4')"


def test_the_end_of_a_cell_on_a_subshell_is_not_the_end(kernel):
    subshell = kernel.new_subshell()
    request = kernel.start("done = threading.Event(); print('running', flush=True); done.wait(60)")
    kernel.wait_for_output(request, "running")
    click(kernel, "opencl:4", subshell)
    for _ in range(2):
        assert kernel.finish(kernel.start(REPORT, subshell)).result == "('opencl:1', 'opencl:4')"
    kernel.finish(kernel.start("done.set()", subshell))
    kernel.finish(request)
    assert kernel.value(f"({REPORT})") == ("opencl:4", "None")


def test_a_click_applies_when_an_await_is_interrupted(kernel):
    # ipykernel acts on an interrupt only when its event loop next wakes.
    idle = "while True: await asyncio.sleep(0.05)"
    request = kernel.start(f"await wait_for_click(); print('clicked', flush=True)\n{idle}")
    kernel.wait_for_output(request, "running")
    click(kernel, "opencl:4")
    kernel.wait_for_output(request, "clicked")
    kernel.interrupt()
    assert kernel.finish(request).status == "error"
    assert kernel.value(f"({REPORT})") == ("opencl:4", "None")


def test_an_inner_cell_that_never_announces_its_end_does_not_block_clicks(kernel):
    kernel.run("await get_ipython().run_cell_async('1', transformed_cell='1')")
    click(kernel, "opencl:4")
    assert kernel.value("heard") == [("opencl:4", "None")]


def test_the_cell_that_starts_following_counts_as_running():
    with Kernel(environment()) as kernel:
        cell = click_during(kernel, f"{SET_UP}\nawait wait_for_click()\n{REPORT}")
        assert cell.result == "('opencl:0', 'opencl:4')"
        assert kernel.value("sw.active_device().id") == "opencl:4"
