"""Clicks, magics and Python agree on the active device."""

import pytest
from playwright.sync_api import expect

from tests.browser.front_end import row

pytestmark = pytest.mark.browser


def expect_active(output, id):
    expect(output.get_by_role("treeitem", selected=True)).to_have_attribute("data-id", id)


def test_every_way_of_selecting_reaches_every_explorer(open_notebook, machine):
    notebook = open_notebook(machine.kernel)
    first, second = (f"{machine.cpu}/units=1/{number}" for number in (0, 1))
    notebook.run(f"sw.Device('{first}');")
    plain = notebook.run(f"%sycl_devices {machine.cpu}")
    boxed = notebook.run(
        f"explorer, label, seen = sw.Explorer('{machine.cpu}'), ipywidgets.Label(), []\n"
        "explorer.observe(lambda change: seen.append(change.new), 'value')\n"
        "ipywidgets.link((explorer, 'value'), (label, 'value'))\n"
        "ipywidgets.Tab([ipywidgets.HBox([explorer, label])])"
    )

    expect(row(boxed, second)).to_be_visible()  # until then the page may move under the mouse
    row(plain, second).click()
    expect_active(plain, second)
    expect_active(boxed, second)
    expect(boxed.locator(".widget-label")).to_have_text(second)
    assert notebook.value("sw.active_device().id") == second

    row(boxed, first).click()
    expect_active(plain, first)
    notebook.run(f"%sycl_select {machine.cpu}")
    expect_active(plain, machine.cpu)
    notebook.run(f"sw.select('{second}')")
    expect_active(boxed, second)
    notebook.run(f"label.value = '{first}'")
    expect_active(plain, first)
    assert notebook.value("seen") == [second, first, machine.cpu, second, first]

    interactive = notebook.run(
        f"ipywidgets.interact(lambda on: print('runs on', on), on=sw.Explorer('{machine.cpu}'));"
    )
    row(interactive, second).click()
    expect(interactive).to_contain_text(f"runs on {second}")


@pytest.mark.parametrize(
    ("subshells", "pause", "heard"),
    [
        ("disabled", "time.sleep(0.02)", False),
        ("disabled", "await asyncio.sleep(0.02)", True),
        ("perCommTarget", "time.sleep(0.02)", True),
    ],
    ids=["blocking", "await", "subshell"],
)
def test_a_click_during_a_cell_waits_for_its_end(open_notebook, tmp_path, subshells, pause, heard):
    notebook = open_notebook("real", subshells)
    clicked, release = "opencl:0/units=1/0", tmp_path / "release"
    explorer = notebook.run(f"sw.Device('{clicked}')\n%sycl_devices")
    if subshells != "disabled":
        notebook.wait_for_comm_subshells()
    # ipykernel hands a comm's messages to the shell that last answered on it.
    explorer.get_by_label("Selector").fill("cpu")
    expect(explorer).to_contain_text("Matches 1 device")
    cell = notebook.start(
        "import asyncio, os, time\n"
        "print('started', flush=True)\n"
        f"while {heard} and not sw.selection.pending(): {pause}\n"
        "print('waiting', flush=True)\n"
        f"while not os.path.exists('{release}'): {pause}\n"
        "print('ended on', sw.active_device().id, '.')"
    )
    expect(cell).to_contain_text("started")
    row(explorer, clicked).click()
    expect(cell).to_contain_text("waiting")
    expect(row(explorer, clicked)).to_contain_text("pending")
    expect_active(explorer, "opencl:0")
    if not heard:
        expect(explorer.get_by_text("Waiting for the kernel")).to_be_visible()

    release.touch()
    expect(cell).to_contain_text("ended on opencl:0 .")
    expect_active(explorer, clicked)
    expect(row(explorer, clicked)).not_to_contain_text("pending")


def test_the_lines_that_repeat_a_click_can_be_copied(open_notebook):
    notebook = open_notebook("workstation")
    explorer = notebook.run("%sycl_devices")
    row(explorer, "opencl:4").click()
    for line in ("%sycl_select opencl:4", "opencl:gpu:2", "opencl:4"):
        explorer.get_by_role("button", name=f"Copy {line}", exact=True).click()
        assert notebook.page.evaluate("navigator.clipboard.readText()") == line

    notebook.run("%sycl_select opencl:3.1/units=2/1")
    expect(explorer.locator(".sw-recipe > div")).to_have_text(
        [
            "Active: Simulated Server CPU, slice 1. To repeat this in a cell:"
            "%sycl_select opencl:3.1/units=2/1",
            "Filter stringnone for a sub-device",
            "ONEAPI_DEVICE_SELECTOR (a parent)opencl:3.1",
        ]
    )

    unusable = row(explorer, "opencl:2")
    expect(unusable).to_contain_text("Cannot run kernels: its driver has no unified shared memory")
    unusable.click()
    expect(explorer.get_by_role("alert")).to_contain_text("opencl:2 cannot run kernels")
    expect_active(explorer, "opencl:3.1/units=2/1")
