"""Splitting, details, comparing and measuring."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.front_end import row

pytestmark = pytest.mark.browser


def open_pane(explorer, title):
    explorer.get_by_role("button", name=title, exact=True).click()
    return explorer.get_by_role("group", name=title, exact=True)


def test_splitting_previews_and_refuses_in_place(open_notebook, machine):
    notebook = open_notebook(machine.kernel)
    explorer = notebook.run("%sycl_devices")
    units = notebook.value(f"sw.Device('{machine.cpu}').max_compute_units")
    explorer.get_by_role("button", name=f"Split {machine.cpu}", exact=True).click()
    pane = explorer.get_by_role("group", name="Split", exact=True)
    submit = pane.get_by_role("button", name="Split")

    pane.get_by_label("Equal parts").fill(str(units + 1))
    expect(pane.get_by_role("alert")).to_contain_text(f"nearest that it can grant is parts={units}")
    expect(submit).to_be_disabled()

    pane.get_by_role("button", name="Counts").click()
    pane.get_by_label("Compute units of each").fill("1")
    expect(pane).to_contain_text(f"1 slice of 1 unit, with {units - 1} unit")
    expect(pane.locator(".sw-strip > span")).to_have_text(["1"])
    assert notebook.value(f"len(sw.Device('{machine.cpu}').partitions)") == 0

    submit.click()
    expect(row(explorer, f"{machine.cpu}/counts=1/0")).to_be_visible()


def test_only_supported_splits_are_offered(open_notebook):
    explorer = open_notebook("workstation").run("%sycl_devices")
    explorer.get_by_role("button", name="Split opencl:1").click()
    pane = explorer.get_by_role("group", name="Split", exact=True)
    expect(pane.get_by_role("group", name="Split by").get_by_role("button")).to_have_text(
        ["Affinity"]
    )
    expect(pane).to_contain_text("of 16 units")
    expect(explorer.get_by_role("button", name="Split opencl:4")).to_have_count(0)
    row(explorer, "opencl:4").click()
    expect(pane).to_contain_text("It offers no splits.")


def test_ticked_devices_fill_the_group_and_compare(open_notebook, machine):
    notebook = open_notebook(machine.kernel)
    ticked = [f"{machine.cpu}/units=1/1", machine.cpu]
    explorer = notebook.run(f"sw.Device('{ticked[0]}'); explorer = sw.Explorer(); explorer")
    active = notebook.value("explorer.value")
    pane = open_pane(explorer, "Compare")
    expect(pane).to_contain_text("Tick two or more")
    for id in ticked:
        row(explorer, id).get_by_role("checkbox").check()

    units = notebook.value(f"sw.Device('{machine.cpu}').max_compute_units")
    line = pane.get_by_role("row").filter(has_text="Max compute units")
    expect(line.get_by_role("cell")).to_have_text(["1", str(units)])
    assert notebook.value("[device.id for device in explorer.group]") == ticked
    assert notebook.value("explorer.value") == active
    same = pane.get_by_role("rowheader", name="Vendor", exact=True)
    expect(same).to_have_count(0)
    pane.get_by_label("Only differences").uncheck()
    expect(same).to_have_count(1)

    notebook.run("explorer.group = []")
    expect(explorer.locator(".sw-tick:checked")).to_have_count(0)


def test_details_are_searchable_and_show_our_arrays_and_launches(open_notebook):
    notebook = open_notebook("real")
    notebook.run("%%sycl_kernel\nSYCL_KERNEL void ones(sycl::id<1> i, float *x) { x[i] = 1; }")
    explorer = notebook.run("x = sw.empty(1 << 20, 'float32'); ones[x.size](x)\n%sycl_devices")
    explorer.get_by_role("button", name="Details of opencl:0").click()
    facts = explorer.locator(".sw-fact")
    expect(facts.filter(has_text="Memory held by arrays")).to_contain_text("4 MiB")
    expect(facts.filter(has_text="ones[")).to_contain_text("1048576")

    explorer.get_by_label("Search properties").fill("max_compute_units")
    expect(facts).to_have_text([re.compile(r"Max compute units\d+")])
    explorer.get_by_label("Search properties").fill("aspects FP64")
    expect(facts.locator(".sw-chip")).to_have_text(["fp64"])


def test_measuring_draws_bars_and_says_what_it_could_not_measure(open_notebook):
    notebook = open_notebook("workstation")
    explorer = notebook.run(
        "explorer = sw.Explorer(group=['opencl:2', 'opencl:5', 'opencl:5/units=1/1']); explorer"
    )
    pane = open_pane(explorer, "Measure")
    pane.get_by_role("button", name="Measure 3 ticked devices").click()
    expect(pane.get_by_role("progressbar")).to_be_visible()
    expect(pane.get_by_role("progressbar")).to_be_hidden(timeout=120_000)

    for title, unit in [("bandwidth", "B/s"), ("Arithmetic", "FLOP/s"), ("latency", "s")]:
        bars = pane.get_by_role("group", name=title).locator(".sw-bar")
        figure = rf"[\d.]+ \S?{unit}$"
        expect(bars).to_have_text([re.compile(f"opencl:5{figure}"), re.compile(f"=1/1{figure}")])
    expect(pane.get_by_role("alert")).to_contain_text("opencl:2")
    explorer.get_by_role("button", name="Details of opencl:5", exact=True).click()
    expect(explorer.locator(".sw-fact", has_text="Launches")).to_contain_text("none yet")
