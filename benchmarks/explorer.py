"""The explorer against the same tree made of stock ipywidgets, in JupyterLab in Chromium.

The 512 sub-devices are slices of a GPU that the tests' simulated driver describes.
"""

import tempfile
from pathlib import Path

from benchmarks.harness import Comparison
from tests import simulated_driver
from tests.browser.front_end import Notebook, chromium, find_chromium
from tests.browser.server import serve

SLICES = 512
CLICKS = 8
# Quicker than any hand, TCP holds back the server's answers for 40 ms, whatever the widget.
CLICK_PAUSE_MS = 250

SETUP = f"""
import ipywidgets as w, sycl_widgets as sw
root = sw.Device("opencl:0")
slices = root.partition(parts={SLICES})
sw.Explorer  # so that neither contender is timed importing

def stock_tree():
    buttons = {{}}

    def select(device):
        for button in buttons.values():
            button.button_style = ""
        sw.selection.request(device)
        buttons[device].button_style = "primary"

    def line(device):
        buttons[device] = button = w.Button(description=device.id)
        button.on_click(lambda _: select(device))
        memory = device.global_mem_size / 2**30
        facts = f"{{device.device_type}} {{device.name}} {{device.max_compute_units}} {{memory}}G"
        return w.HBox([button, w.Label(facts)])

    lines = w.VBox([line(device) for device in slices], layout={{"margin": "0 0 0 2em"}})
    return w.VBox([line(root), lines], layout={{"max_height": "560px", "display": "block"}})
"""

# For each: its cell, and CSS selectors for its device rows and for the active one.
CONTENDERS = {
    "sycl_widgets": ("sw.Explorer(root)", ".sw-device", '[aria-selected="true"]'),
    "ipywidgets": ("stock_tree()", ".widget-button", ".mod-primary"),
}

# Times stop when the frame that shows the change has been drawn.
_UNTIL = """
const until = (done) => new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
        if (!done()) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(resolve));
    });
    watcher.observe(output, { subtree: true, childList: true, attributes: true });
});
"""
_TIME_SHOWING = f"""async (output, [rows, count]) => {{
    {_UNTIL}
    const shown = until(() => output.querySelectorAll(rows).length === count);
    const start = performance.now();
    window.jupyterapp.commands.execute("notebook:run-cell");
    await shown;
    return (performance.now() - start) / 1000;
}}"""
_TIME_CLICK = f"""async (output, [rows, active, number]) => {{
    {_UNTIL}
    const row = output.querySelectorAll(rows)[number];
    const shown = until(() => row.matches(active));
    const start = performance.now();
    row.click();
    await shown;
    return (performance.now() - start) / 1000;
}}"""


def measure() -> list[Comparison]:
    if find_chromium() is None:
        return []
    showing, clicking = samples()
    ours, stock = CONTENDERS
    return [
        Comparison(f"{SLICES} sub-devices on screen", showing[ours], stock, showing[stock], 10),
        Comparison("Click to active", clicking[ours], stock, clicking[stock]),
        Comparison("Click to active", clicking[ours], "the limit of 50 ms", [0.05], 1),
    ]


def samples(repeats=5):
    """Seconds to show and to click, by contender. Each repeat has a fresh page and kernel."""
    showing, clicking = ({name: [] for name in CONTENDERS} for _ in range(2))
    kernels = {"wafer": simulated_driver.environment(simulated_driver.HUGE)}
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), kernels) as server,
        chromium() as browser,
    ):
        for _ in range(repeats):
            for name, contender in CONTENDERS.items():
                notebook = Notebook(browser, server, "lab", "wafer")
                seconds, clicks = _sample(notebook, *contender)
                notebook.close()
                showing[name].append(seconds)
                clicking[name] += clicks
    return showing, clicking


def _sample(notebook, cell, rows, active):
    notebook.run(SETUP)
    output = notebook.add(cell)
    showing = output.evaluate(_TIME_SHOWING, [rows, SLICES + 1])
    notebook.page.wait_for_timeout(2000)  # as a person reads the tree before clicking
    clicks = []
    for number in range(CLICKS):
        clicks.append(output.evaluate(_TIME_CLICK, [rows, active, number + 1]))
        assert notebook.value(f"sw.active_device() is slices[{number}]")
        notebook.page.wait_for_timeout(CLICK_PAUSE_MS)
    return showing, clicks
