"""What the tree shows, and the selector box above it."""

import pytest
from playwright.sync_api import expect

from tests.browser.front_end import row

pytestmark = pytest.mark.browser


def ids(rows):
    return rows.evaluate_all("rows => rows.map(row => row.dataset.id)")


def test_rows_strips_and_the_flat_switch(open_notebook):
    notebook = open_notebook("workstation")
    explorer = notebook.run(
        "sw.Device('opencl:3/counts=2+4+8/1/units=1/0'); explorer = sw.Explorer(); explorer"
    )
    expect(explorer.get_by_role("treeitem").first).to_contain_text("Simulated Graphics")
    cells = row(explorer, "opencl:0").locator(".sw-kind, .sw-name, .sw-id, .sw-units, .sw-memory")
    expect(cells).to_have_text(["gpu", "Simulated Max 1550", "opencl:0", "128", "16 GiB"])
    deepest = row(explorer, "opencl:3/counts=2+4+8/1/units=1/3")
    expect(deepest).to_have_attribute("aria-level", "6")

    strip = row(explorer, "opencl:3/counts=2+4+8/1").locator(".sw-strip")
    strip.scroll_into_view_if_needed()
    whole, part = strip.bounding_box(), strip.locator("span").bounding_box()
    assert (part["x"] - whole["x"]) / whole["width"] == pytest.approx(2 / 16, abs=0.01)
    assert part["width"] / whole["width"] == pytest.approx(4 / 16, abs=0.01)

    expect(row(explorer, "opencl:0")).to_contain_text("2 tiles")
    row(explorer, "opencl:0").locator(".sw-twisty").click()
    expect(row(explorer, "opencl:0.1")).to_contain_text("Tile 1")

    row(explorer, "opencl:3.*").click()  # it has been split by counts, and still has its domains
    expect(row(explorer, "opencl:3.1")).to_contain_text("Domain 1")

    # A device gives way to its tiles, unless it is active, split in another way, or ticked.
    explorer.get_by_role("button", name="Flat").click()
    expect(row(explorer, "opencl:1")).to_have_count(0)
    expect(row(explorer, "opencl:0")).to_have_attribute("aria-selected", "true")
    expect(deepest).to_have_count(1)
    listed = ids(explorer.locator('[aria-level="2"]'))
    flat = notebook.value("[device.id for device in sw.devices(flat=True)]")
    assert [id for id in listed if id not in ("opencl:0", "opencl:3")] == flat
    notebook.run("explorer.group = 'opencl:1'")
    expect(row(explorer, "opencl:1").get_by_role("checkbox")).to_be_checked()
    explorer.get_by_role("button", name="Tree").click()
    expect(row(explorer, "opencl:0.1")).to_have_attribute("aria-level", "4")


def test_the_selector_box_highlights_and_points_at_errors(open_notebook, machine):
    notebook = open_notebook(machine.kernel)
    explorer = notebook.run("explorer = sw.Explorer(); explorer")
    box, verdict = explorer.get_by_label("Selector"), explorer.locator(".sw-verdict")
    cpus = notebook.value("[device.id for device in sw.devices('cpu')]")

    box.press_sequentially("*:CPU")
    expect(verdict).to_contain_text(f"Matches {len(cpus)} device")
    assert ids(explorer.locator(".sw-match")) == cpus

    box.fill("opencl:gpo")
    expect(verdict).to_contain_text("at character 8")
    assert "\n  opencl:gpo\n         ^^^" in verdict.inner_text()
    expect(explorer.locator(".sw-match")).to_have_count(0)
    box.press("Enter")
    notebook.value("0")  # by now, any answer to that has come
    expect(explorer.get_by_role("alert")).to_have_count(1)
    box.press("Escape")
    expect(explorer.get_by_role("alert")).to_have_count(0)

    box.fill(f"{machine.cpu}/units=1/1")
    expect(verdict).to_contain_text(f"Enter splits {machine.cpu} into")
    assert notebook.value(f"len(sw.Device('{machine.cpu}').partitions)") == 0
    box.press("Enter")
    expect(row(explorer, f"{machine.cpu}/units=1/1")).to_have_attribute("aria-selected", "true")

    box.fill("cpu/counts=1+1/*")
    explorer.get_by_role("button", name="Tick them").click()
    expect(row(explorer, f"{machine.cpu}/counts=1+1/1").get_by_role("checkbox")).to_be_checked()
    ticked = notebook.value("[device.id for device in explorer.group]")
    assert ticked == notebook.value("[device.id for device in sw.devices('cpu/counts=1+1/*')]")


def test_names_from_drivers_stay_text(open_notebook):
    notebook = open_notebook("odd")
    explorer = notebook.run("%sycl_devices")
    name = notebook.value("sw.Device('opencl:0').name")
    expect(row(explorer, "opencl:0").locator(".sw-name")).to_have_text(name)
    expect(explorer.get_by_role("treeitem").first).to_contain_text("<b>Platform</b> & 'co'")
    for id in ("opencl:0", "opencl:2"):
        row(explorer, id).get_by_role("checkbox").check()
    row(explorer, "opencl:0").click()
    for pane in ("Details", "Split", "Compare"):
        explorer.get_by_role("button", name=pane, exact=True).click()
        expect(explorer.get_by_role("group", name=pane, exact=True)).to_contain_text(name)
        expect(explorer.locator("img")).to_have_count(0)
    assert notebook.page.evaluate("window.injected") is None
    assert explorer.locator(".sw-explorer").evaluate("e => e.scrollWidth <= e.clientWidth")
