"""Keyboards, screen readers, dark themes and narrow windows."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.front_end import row

pytestmark = pytest.mark.browser

PANES = {
    "Details": ".sw-fact",
    "Split": ".sw-preview .sw-strip",
    "Compare": ".sw-differs",
    "Measure": ".sw-primary",
}


def serious_findings(page):
    violations = Axe().run(page, context=".sw-explorer").response["violations"]
    return [
        (violation["id"], node["html"], node["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def test_the_keyboard_does_everything_and_the_notebook_hears_none_of_it(open_notebook):
    notebook = open_notebook("workstation")
    explorer = notebook.run("explorer = sw.Explorer(); explorer")
    cells, keyboard = notebook.cells.count(), notebook.page.keyboard
    explorer.get_by_label("Selector").click()

    def press(keys, lands_on):
        for key in keys.split():
            keyboard.press(key)
        expect(row(explorer, lands_on)).to_be_focused()

    press("Tab Tab Tab", "opencl:0")
    press("ArrowDown ArrowRight", "opencl:1")
    expect(row(explorer, "opencl:1")).to_have_attribute("aria-expanded", "true")
    press("ArrowRight ArrowRight ArrowDown Enter Space", "opencl:1.1")
    expect(row(explorer, "opencl:1.1")).to_have_attribute("aria-selected", "true")
    expect(row(explorer, "opencl:1.1").get_by_role("checkbox")).to_be_checked()
    press("ArrowLeft ArrowLeft ArrowLeft ArrowLeft", "opencl:1")
    expect(row(explorer, "opencl:1.1")).to_be_hidden()
    press("End", "opencl:5")
    press("Home ArrowDown c", "opencl:2")

    # In a notebook these add, delete, cut and convert cells, and restart the kernel.
    press("a b d d x m 0 0 Shift+M End", "opencl:5")
    assert notebook.cells.count() == cells
    assert notebook.value("[explorer.value, *map(str, explorer.group)]") == ["opencl:1.1"] * 2

    saved = notebook.page.expect_response(
        lambda response: response.request.method == "PUT" and notebook.path.name in response.url
    )
    with saved:
        press("Control+s", "opencl:5")

    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        keyboard.press(key)
    expect(explorer.get_by_role("group", name="Split", exact=True)).to_contain_text("opencl:5")

    cell = notebook.cells.filter(has=notebook.page.get_by_role("tree"))
    row(explorer, "opencl:4").focus()
    keyboard.press("Escape")
    expect(cell).to_be_focused()
    row(explorer, "opencl:4").get_by_role("checkbox").click()
    notebook.value("globals().update(first=explorer)")
    keyboard.press("Shift+Enter")
    expect(notebook.cells).to_have_count(cells + 1)
    assert notebook.value("[explorer is first, explorer.value]") == [False, "opencl:1.1"]


def test_light_dark_and_narrow_have_no_serious_finding(open_notebook):
    notebook = open_notebook("workstation")
    page = notebook.page
    explorer = notebook.run(
        "%sycl_select opencl:3/units=8/1\nsw.Explorer(group='gpu', layout={'width': '500px'})"
    )
    explorer.get_by_label("Selector").fill("cpu")
    frame = explorer.locator(".sw-explorer")
    backgrounds = set()
    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        backgrounds.add(frame.evaluate("e => getComputedStyle(e).backgroundColor"))
        for title, content in PANES.items():
            explorer.get_by_role("button", name=title, exact=True).click()
            expect(explorer.locator(content).first).to_be_visible()
            assert serious_findings(page) == []
            assert frame.evaluate("e => e.scrollWidth <= e.clientWidth && e.clientWidth <= 500")
    assert len(backgrounds) == 2

    cells = row(explorer, "opencl:3/units=8/1").locator(".sw-name, .sw-id, .sw-memory, .sw-state")
    assert cells.evaluate_all("cells => cells.every(e => e.scrollWidth <= e.clientWidth)")

    frame.evaluate("e => e.style.width = '330px'")  # what a window of 500 px leaves of it
    expect(explorer.get_by_role("button", name="Clear 3 ticked")).to_be_visible()
    assert explorer.locator(".sw-tabs").evaluate("e => e.scrollWidth <= e.clientWidth")
