"""Whole notebooks: the main job, re-runs, and reopening."""

import re

import nbconvert
import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from tests.browser.front_end import Notebook, row

pytestmark = pytest.mark.browser

SAXPY = """%%sycl_kernel
SYCL_KERNEL void saxpy(sycl::id<1> i, float a, sw::view<const float> x, sw::view<float> y) {
    y[i] += a * x[i];
}"""
LAUNCH = """import numpy as np
x, y = np.arange(5, dtype=np.float32), np.ones(5, dtype=np.float32)
saxpy[x.size](2.0, x, y)
print(y, "on", sw.active_device().id, ".")"""


def test_click_the_cpu_and_run_a_kernel_on_it(open_notebook):
    # The default here is a simulated GPU that runs nothing, so the numbers prove the click.
    notebook = open_notebook("workstation")
    explorer = notebook.run("%sycl_devices")
    row(explorer, "opencl:5").click()
    expect(row(explorer, "opencl:5")).to_have_attribute("aria-selected", "true")
    notebook.run(SAXPY)
    expect(notebook.run(LAUNCH)).to_contain_text("[1. 3. 5. 7. 9.] on opencl:5 .")

    explorer.get_by_role("button", name="Split opencl:5").click()
    explorer.get_by_role("button", name="Units").click()
    explorer.get_by_label("Compute units each").fill("1")
    explorer.get_by_label("Compute units each").press("Enter")
    row(explorer, "opencl:5/units=1/1").click()
    expect(row(explorer, "opencl:5/units=1/1")).to_have_attribute("aria-selected", "true")
    expect(notebook.run(LAUNCH)).to_contain_text("[1. 3. 5. 7. 9.] on opencl:5/units=1/1 .")


def test_a_rerun_replaces_its_own_explorer_and_no_other(open_notebook):
    notebook = open_notebook("workstation")
    comms = "len(__import__('comm').get_comm_manager().comms)"
    other = notebook.run("%sycl_devices")
    rerun = notebook.run("%sycl_devices")
    expect(rerun.get_by_role("tree")).to_be_visible()
    before = notebook.value(comms)
    for _ in range(5):
        notebook.command("notebook:run-cell")
        expect(rerun.get_by_role("tree")).to_be_visible()
    assert notebook.value(comms) == before
    row(rerun, "opencl:4").click()
    expect(row(other, "opencl:4")).to_have_attribute("aria-selected", "true")


def test_a_reopened_notebook_shows_a_readable_tree(browser, server, front_end):
    notebook = Notebook(browser, server, front_end, "workstation")
    output = notebook.run("%load_ext sycl_widgets\n%sycl_devices")
    saved_tree = output.locator(".sw-static-tree")
    expect(output.get_by_role("tree")).to_be_visible()
    expect(saved_tree).to_be_hidden()
    notebook.command("docmanager:save")

    notebook.load()  # The kernel lives on, and so does the explorer.
    expect(notebook.page.locator(".sw-device-button")).to_contain_text("opencl:0")
    row(output, "opencl:4").click()
    expect(row(output, "opencl:4")).to_have_attribute("aria-selected", "true")

    notebook.shut_down_kernel()
    notebook.load()
    expect(saved_tree).to_be_visible()
    expect(saved_tree).to_contain_text("Simulated Max 1550")
    expect(saved_tree.locator("b")).to_have_text(re.compile(r"^● .*opencl:0 "))
    assert "Error" not in output.inner_text()

    # Someone else's notebook is not trusted, so it gets neither widgets nor style sheets.
    notebook.shut_down_kernel()
    notebook.path.write_text(notebook.path.read_text().replace("1550", "1551"))
    notebook.load()
    expect(saved_tree).to_have_count(2)
    expect(saved_tree.filter(visible=True)).to_contain_text("Simulated Max 1551")
    expect(output.get_by_text("A saved view").filter(visible=True)).to_have_count(1)
    notebook.close()


@pytest.mark.parametrize("with_state", [False, True])
def test_nbconvert_shows_one_tree_offline(browser, with_state):
    cell = nbformat.v4.new_code_cell("%load_ext sycl_widgets\n%sycl_devices cpu")
    source = nbformat.v4.new_notebook(cells=[cell])
    executed = NotebookClient(
        source, kernel_name="python3", store_widget_state=with_state
    ).execute()
    html, _ = nbconvert.HTMLExporter().from_notebook_node(executed)
    with browser.new_context(java_script_enabled=False) as context:
        context.route("**", lambda route: route.abort())
        page = context.new_page()
        page.set_content(html)
        expect(page.locator(".sw-static-tree").filter(visible=True)).to_contain_text("opencl:")
