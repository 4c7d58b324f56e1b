"""What a check says of a race, of a flag and of memory that nothing has written."""

import re
import xml.dom.minidom

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.kernels.checking import trial

SOURCE = """\
SYCL_KERNEL void add_up(sycl::id<1> i, const int *x, int *total) {
    total[0] += x[i];
}
SYCL_KERNEL void smooth(sycl::id<2> p, sw::view<const int, 2> u, sw::view<int, 2> out) {
    const int below = u(p[0] + 1, p[1]);
    out[p] = below + p[1];
}
SYCL_KERNEL void flag(sycl::id<1> i, const int *x, int *found) {
    if (x[i]) found[0] = x[i];
}
SYCL_KERNEL void move(sycl::id<1> i, const int *from, const int *x, int *y) { y[from[i]] = x[i]; }
struct Padded { char small; double large; };
SYCL_KERNEL void padded(sycl::nd_item<1> item, sw::view<Padded> tile, Padded *out) {
    const int own = item.get_local_id(0);
    tile[own].small = own, tile[own].large = own;
    sycl::group_barrier(item.get_group());
    out[own] = tile[own ^ 1];
}
SYCL_KERNEL void first_only(sycl::nd_item<1> item, sw::view<int> tile, int *out) {
    if (item.get_global_id(0) == 0) tile[0] = 1;
    sycl::group_barrier(item.get_group());
    out[item.get_global_id(0)] = tile[0];
}
SYCL_KERNEL void slow(sycl::nd_item<1> item, sw::view<int> tile, int *x) {
    const int own = item.get_local_id(0);
    while (own == 7 && *(volatile int *)(x + 7)) {}
    tile[own] = 1;
    if (own % 2) sycl::group_barrier(item.get_group());
    else sycl::group_barrier(item.get_group(), sycl::memory_scope::device);
    x[own] = tile[7];
}
"""


@pytest.fixture(scope="module")
def module():
    return sw.compile(SOURCE)


def ints(*values):
    return np.array(values, np.int32)


def race_of(launch, *arguments):
    with pytest.raises(sw.RaceError) as caught:
        launch(*arguments)
    return caught.value


def test_a_lost_update_is_told_in_full(module, device):
    total = sw.zeros(1, np.int32)
    error = race_of(module.add_up.check[100], np.ones(100, np.int32), total)
    assert str(error).splitlines() == [
        "add_up: work-items 0 and 1 race for element 0 of 'total'.",
        "Work-item 0 writes it:",
        "    2 |     total[0] += x[i];",
        "Work-item 1 reads it:",
        "    2 |     total[0] += x[i];",
        "Each reads it and writes it back, so updates get lost.",
        "Declare the parameter as sw::reducer<int> total, or use sycl::atomic_ref.",
        "The check ran on copies, so your arrays are unchanged.",
    ]
    assert isinstance(error, sw.KernelError) and total.numpy()[0] == 0
    drawn = xml.dom.minidom.parseString(error.picture).getElementsByTagName("title")[0]
    assert drawn.firstChild.data == "100 work-items touch element 0 of 'total'"
    assert "and 92 more" in error.picture


def test_one_array_in_two_places_is_named_by_both(module):
    u = np.zeros((6, 37), np.int32)
    module.smooth.check[5, 37](u, u.copy())
    said = str(race_of(module.smooth.check[5, 37], u, u))
    assert "work-items (0, 0) and (1, 0) race for element (1, 0) of 'u'" in said
    assert "Work-item (1, 0) writes it as element (1, 0) of 'out':\n    6 |" in said
    assert "Pass a second array" in said


@pytest.mark.parametrize("pair", [(0, 1), (4095, 4096), (17, 99_999)])
def test_one_pair_among_many_is_found_wherever_it_is(module, pair):
    x = np.arange(100_000, dtype=np.int32)
    places = x.copy()
    places[pair[1]] = pair[0]
    said = str(race_of(module.move.check[x.size], places, x, np.zeros_like(x)))
    assert f"work-items {pair[0]} and {pair[1]} race for element {pair[0]} of 'y'" in said


def test_a_flag_gets_a_note_until_the_values_differ(module, capsys):
    module.flag.check[4](ints(0, 7, 0, 7), ints(0))
    assert re.search(r"Note: work-items 1 and 3 both write .*\n +9 \|", capsys.readouterr().out)
    assert "Whichever comes last" in str(race_of(module.flag.check[4], ints(7, 7, 8, 7), ints(0)))


def test_an_empty_array_is_unwritten_until_something_writes_to_it(module, device):
    x, order = sw.empty(3, np.int32), ints(0, 1, 2)
    with pytest.raises(sw.KernelError, match=r"item 0 read element 0 of 'x', which nothing has"):
        module.move.check[3](order, x, sw.empty(3, np.int32))
    with pytest.raises(sw.KernelError, match=r"'total', which nothing(.|\n)*sw.zeros"):
        module.add_up.check[1](order, x)
    module.move[3](order, order, x)
    shared = sw.empty(3, np.int32)
    shared.__dlpack__()
    for written in (x, shared, sw.zeros(3, np.int32), sw.asarray(order), x.to("cpu")):
        module.move.check[3](order, written, sw.empty(3, np.int32))


def test_one_group_leaves_nothing_to_the_next(module):
    arguments = sw.local(1, np.int32), np.zeros(8, np.int32)
    module.first_only.check[sw.nd_range(4, 4)](*arguments)
    with pytest.raises(sw.KernelError, match="work-item 4 read element 0 of 'tile', which nothing"):
        module.first_only.check[sw.nd_range(8, 4)](*arguments)


def test_padding_is_no_unwritten_read(module, capsys):
    dtype = module.padded.dtypes["out"]
    module.padded.check[sw.nd_range(4, 4)](sw.local(4, dtype), np.zeros(4, dtype))
    assert "no races" in capsys.readouterr().out


def test_a_long_check_shows_its_progress(module, capsys, monkeypatch):
    monkeypatch.setattr(trial, "_SECONDS_BETWEEN_LOOKS", 0.001)
    x = np.arange(1 << 21, dtype=np.int32)
    module.move.check[x.size](x, x, np.zeros_like(x))
    assert re.search(r"\rChecking move: \d+% of 2,097,152 work-items", capsys.readouterr().err)


def test_what_a_stop_leaves_unwritten_is_not_the_kernels_doing(module, monkeypatch):
    monkeypatch.setenv("SYCL_WIDGETS_CHECK_SECONDS", "0.05")
    with pytest.raises(sw.KernelError, match="stopped at the limit"):
        module.slow.check[sw.nd_range(8, 8)](sw.local(8, np.int32), ints(*range(8)))
