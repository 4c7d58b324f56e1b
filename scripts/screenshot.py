"""Takes the pictures in docs/ from JupyterLab in Chromium: python -m scripts.screenshot

explorer-simulated.png shows the machine that the tests simulate, and the others the real devices of
this machine.
"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests import simulated_driver
from tests.browser.front_end import Notebook, chromium, row
from tests.browser.server import serve

DOCS = Path(__file__).parents[1] / "docs"
WINDOW = {"viewport": {"width": 1040, "height": 1500}, "device_scale_factor": 2}

MAIN_JOB = [
    "%load_ext sycl_widgets\n%sycl_devices",
    """%%sycl_kernel
SYCL_KERNEL void saxpy(sycl::id<1> i, float a, sw::view<const float> x, sw::view<float> y) {
    y[i] += a * x[i];
}""",
    """import numpy as np
x, y = np.arange(5, dtype="float32"), np.ones(5, dtype="float32")
saxpy[x.size](2.0, x, y)
y""",
]
FAULT = [
    "%load_ext sycl_widgets\nimport numpy as np",
    """%%sycl_kernel
// Each work-item's step to its neighbour
SYCL_KERNEL void slope(sycl::id<1> i, sw::view<const float> x, sw::view<float> out) {
    out[i] = x[i + 1] - x[i];
}""",
    'x = np.ones(100, "float32")\nslope[x.size](x, np.empty_like(x))',
]


def main_job(notebook):
    explorer = notebook.output(0)
    notebook.command("notebook:run-cell-and-select-next")
    cpu = notebook.value("__import__('sycl_widgets').Device('cpu').id")
    explorer.get_by_role("button", name=f"Split {cpu}").click()
    explorer.get_by_label("Equal parts").press("Enter")
    explorer.locator(".sw-tab", has_text="Split").click()
    explorer.get_by_role("treeitem", name="Slice 1").click()
    expect(explorer.get_by_role("treeitem", selected=True)).to_contain_text("Slice 1")
    for index in (1, 2):
        notebook.cells.nth(index).locator(".jp-InputPrompt").click()
        notebook.command("notebook:run-cell")
    expect(notebook.output(2)).to_contain_text("[1., 3., 5., 7., 9.]")

    toolbar = notebook.page.locator(".jp-NotebookPanel-toolbar").bounding_box()
    shoot(notebook, "explorer.png", toolbar, notebook.cells.nth(2).bounding_box())


def many_devices(notebook):
    explorer = notebook.run("import sycl_widgets as sw\nsw.Explorer('opencl:0,1,2,3')")
    for id in ("opencl:0", "opencl:0.1"):
        row(explorer, id).locator(".sw-twisty").click()
    row(explorer, "opencl:0.1.2").click()
    explorer.get_by_role("button", name="Split opencl:3").click()
    explorer.get_by_role("button", name="Counts").click()
    explorer.get_by_label("Compute units of each").fill("2, 4, 8")
    expect(explorer).to_contain_text("2 + 4 + 8")
    explorer.locator(".sw-explorer").screenshot(path=DOCS / "explorer-simulated.png")


def editing(notebook):
    notebook.command("notebook:run-all-cells")
    expect(notebook.page.locator(".sw-underline")).to_be_visible()
    notebook.cells.nth(1).get_by_text("void").click()
    notebook.page.keyboard.press("End")
    notebook.page.keyboard.type("\nbool is_last = i[0] + 1 == x.s")
    notebook.page.keyboard.press("Tab")
    expect(notebook.page.locator(".jp-Completer-item").first).to_be_visible()
    toolbar = notebook.page.locator(".jp-NotebookPanel-toolbar").bounding_box()
    shoot(notebook, "jupyterlab.png", toolbar, notebook.cells.nth(2).bounding_box())


def shoot(notebook, name, first, last):
    notebook.page.add_style_tag(content=".jp-cell-toolbar { display: none !important }")
    clip = {**first, "height": last["y"] + last["height"] - first["y"]}
    notebook.page.screenshot(path=DOCS / name, clip=clip)


def main():
    kernels = {"sycl": {}, "simulated": simulated_driver.environment()}
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), kernels) as server,
        chromium() as browser,
    ):
        main_job(Notebook(browser, server, "lab", "sycl", MAIN_JOB, **WINDOW))
        many_devices(Notebook(browser, server, "lab", "simulated", **WINDOW))
        editing(Notebook(browser, server, "lab", "sycl", FAULT, **WINDOW))


if __name__ == "__main__":
    main()
