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
    other = notebook.run(f"sw.Device('{clicked}')\n%sycl_devices")
    explorer = notebook.run("%sycl_devices")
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
    queued = notebook.start("print('ran on', sw.active_device().id, '.')")
    expect(cell).to_contain_text("started")
    if heard:
        row(explorer, clicked).click()
    else:
        explorer.get_by_label("Selector").fill(clicked)
        explorer.get_by_label("Selector").press("Enter")
    expect(cell).to_contain_text("waiting")
    for each in (explorer, other):
        expect(row(each, clicked)).to_contain_text("pending")
        expect(each).to_contain_text("when this cell ends" if heard else "running or queued")
    expect_active(explorer, "opencl:0")
    if not heard:
        expect(explorer.locator(".sw-wait")).to_be_visible()
        expect(explorer.locator(".sw-verdict")).not_to_contain_text("Matches")
        other.get_by_role("button", name="Details of opencl:0", exact=True).click()
        expect(other.locator(".sw-fact", has_text="Max compute units")).to_be_visible()

    release.touch()
    expect(cell).to_contain_text("ended on opencl:0 .")
    expect(queued).to_contain_text(f"ran on {clicked if heard else 'opencl:0'} .")
    for each in (explorer, other):
        expect_active(each, clicked)
        expect(each).not_to_contain_text("pending")


def expect_ended(explorer):
    expect(explorer.get_by_text("This tree is dead")).to_be_visible()
    expect(explorer.locator(".sw-active, .sw-pending, .sw-waiting")).to_have_count(0)
    expect(explorer.locator("progress").filter(visible=True)).to_have_count(0)
    expect(explorer.locator(".sw-scroller")).to_have_attribute("inert", "")


def test_a_tree_ends_with_its_kernel(open_notebook):
    notebook = open_notebook("real")
    forgotten = notebook.run("lost = sw.Explorer(); lost")
    restarted = notebook.run("%sycl_select cpu/parts=2/0\n%sycl_devices")
    expect_active(restarted, notebook.value("sw.active_device().id"))
    # As in a front end that tells a widget nothing of a restart.
    notebook.run("__import__('comm').get_comm_manager().unregister_comm(lost.comm)")
    row(forgotten, "opencl:0").click()
    expect_ended(forgotten)
    expect(restarted.locator(".sw-active")).to_have_count(1)
    notebook.restart_kernel()
    expect_ended(restarted)

    crashed = notebook.run("%load_ext sycl_widgets\n%sycl_devices")
    crashed.get_by_role("button", name="Measure", exact=True).click()
    crashed.get_by_role("button", name="Measure opencl:0").click()
    expect(crashed.get_by_role("progressbar")).to_be_visible()
    notebook.start("import os; os._exit(1)")
    notebook.page.locator(".jp-Dialog .jp-mod-accept").click()
    expect_ended(crashed)
    notebook.problems.clear()  # the front end's own complaints about the crash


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
