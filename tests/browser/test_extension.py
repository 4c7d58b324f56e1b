"""The lab extension: C++ cells, underlines, and the device in the toolbar."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.front_end import row

pytestmark = pytest.mark.browser

TYPED = """\
%%sycl_kernel
#define N 4
// don't {
SYCL_KERNEL void fill(sycl::id<1> i,
                      sw::view<float> x) {
    if (i < 9) {
        x[i] = nope;
    } else
        return;
}"""


def test_a_kernel_cell_is_typed_corrected_and_run_as_cpp(open_notebook):
    notebook = open_notebook("real")
    keyboard = notebook.page.keyboard
    output = notebook.add("")
    cell = notebook.cells.last
    underlined = notebook.page.locator(".sw-underline")
    notebook.command("notebook:enter-edit-mode")
    magic, *body = TYPED.splitlines()
    keyboard.type(magic)
    expect(cell.locator(".sw-magic-line")).to_have_text(magic)
    keyboard.type("".join(f"\n{line.strip()}" for line in body))
    assert notebook.source == TYPED

    def colour(text):
        token = cell.locator(".cm-line span", has_text=text).last
        return token.evaluate("e => getComputedStyle(e).color")

    assert colour("// don't {") == "rgb(64, 128, 128)"  # the light theme's for a comment
    assert colour("return") == "rgb(0, 128, 0)"  # and for a keyword

    cell.get_by_text("#define").click()
    keyboard.press("Control+/")
    assert notebook.source == TYPED.replace("#define", "// #define")
    keyboard.press("Control+/")
    keyboard.press("Control+a")
    keyboard.press("Control+/")
    assert all(line.startswith("# ") for line in notebook.source.splitlines())
    expect(cell.locator(".sw-magic-line")).to_have_count(0)
    keyboard.press("Control+/")

    notebook.command("notebook:run-cell")
    expect(underlined).to_have_text("nope")
    expect(underlined).to_have_attribute("title", "error: use of undeclared identifier 'nope'")
    underlined.dblclick()
    keyboard.type("x.si")
    expect(underlined).to_have_count(0)
    keyboard.press("Tab")
    expect(notebook.page.locator(".jp-Completer-match")).to_have_text(["size"])
    keyboard.press("Enter")
    keyboard.type("()")
    notebook.command("notebook:run-cell")
    expect(output).to_have_text("")

    # The fault comes in another cell, and a later one has the same line in another kernel.
    notebook.run(notebook.source.replace("fill", "other"))
    notebook.run("n = globals().get('n', 6) - 1\nfill[n](sw.zeros(4, 'f4'))")
    expect(underlined).to_have_text("x[i] = x.size();")
    expect(underlined).to_have_attribute("title", re.compile("^BoundsError: fill: work-item 4"))
    expect(notebook.cells.filter(has=underlined)).to_contain_text("void fill")
    notebook.command("notebook:run-cell")
    expect(underlined).to_have_count(0)

    notebook.run("# shared\n%%sycl_header unset.h\nfloat unset() { float sum; return sum; }")
    notebook.run(
        '%%sycl_kernel\n#include "unset.h"\nSYCL_KERNEL void k(float *x) { *x = unset(); }'
    )
    expect(notebook.page.locator(".sw-underline.sw-warning")).to_have_text("sum")
    expect(notebook.cells.filter(has=underlined)).to_contain_text("%%sycl_header")


def test_the_toolbar_shows_the_active_device_and_opens_the_tree(open_notebook):
    notebook = open_notebook("workstation")
    button = notebook.page.locator(".sw-device-button button")
    tree = notebook.page.get_by_role("dialog", name="SYCL devices")
    expect(button).to_have_text("gpuopencl:0")
    notebook.run("%sycl_select opencl:3.1")
    expect(button).to_have_text("cpuopencl:3.1")

    cells = notebook.cells.count()
    button.click()
    row(tree, "opencl:4").click()
    expect(button).to_have_text("gpuopencl:4")
    assert notebook.value("sw.active_device().id") == "opencl:4"
    notebook.page.keyboard.press("Escape")
    expect(tree).to_be_hidden()
    expect(button).to_be_focused()
    assert notebook.cells.count() == cells

    notebook.run("%unload_ext sycl_widgets")
    expect(button).to_be_hidden()
    notebook.run("%load_ext sycl_widgets")
    expect(button).to_have_text("gpuopencl:0")
    notebook.shut_down_kernel()
    expect(button).to_be_hidden()
