"""Takes the pictures in docs/ from JupyterLab in Chromium: python -m scripts.screenshot

explorer.png shows the real devices of this machine. explorer-simulated.png shows the machine that
the tests simulate.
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

    notebook.page.add_style_tag(content=".jp-cell-toolbar { display: none !important }")
    first, last = (notebook.cells.nth(index).bounding_box() for index in (0, 2))
    clip = {**first, "height": last["y"] + last["height"] - first["y"]}
    notebook.page.screenshot(path=DOCS / "explorer.png", clip=clip)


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


def main():
    kernels = {"real": {}, "simulated": simulated_driver.environment()}
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), kernels) as server,
        chromium() as browser,
    ):
        main_job(Notebook(browser, server, "lab", "real", MAIN_JOB, **WINDOW))
        many_devices(Notebook(browser, server, "lab", "simulated", **WINDOW))


if __name__ == "__main__":
    main()
