"""The guards on what only SYCL has: views, its kinds of local memory, assert and the C library."""

import re

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.guarded import check_vector_casts, counting, fault, ints, load, quoted

FILE = "views.cpp"
GROUPS = sw.nd_range(8, 4)


@pytest.fixture
def k(device):
    return load(FILE)


def test_a_work_item_is_named_by_all_its_indices(k):
    said = "smooth: work-item 99 read index 100 of 'x', which has size 100."
    assert fault(k.smooth[100], ints(100), ints(100)) == said + quoted(FILE, "x[i + 1]")
    rows, last = ints(3, 5), ints(2, 3, 4)
    rows[1, 4], last[1, 0, 2] = 3, 4
    said = "plane: work-item (1, 4) wrote index 3 on axis 0 of 'a', which has size 3."
    assert fault(k.plane[3, 5], rows, ints(3, 5)) == said + quoted(FILE, "rows[at]")
    said = "cube: work-item (1, 0, 2) wrote index 4 on axis 2 of 'a', which has size 4."
    assert fault(k.cube[2, 3, 4], last, ints(2, 3, 4)) == said + quoted(FILE, "last[at]")


def test_a_sharded_work_item_has_its_index_in_the_whole_range(k, device):
    group = sw.devices(device).cycle(3)
    x, out = group.scatter(counting(9), halo=1), group.scatter(ints(9))
    said = "smooth: work-item 8 read index 9 of 'x', which has size 9."
    assert fault(k.smooth[9], x, out) == said + quoted(FILE, "x[i + 1]")
    assert out.gather().tolist() == [1] * 8 + [0]


@pytest.mark.parametrize("lang", ["sycl", "opencl"])
def test_a_fault_in_a_header_names_it(device, tmp_path, lang):
    helper = "void put(int *x, int at) { x[at] = 1; }"
    (tmp_path / "put.h").write_text(f"\n{helper}\n")
    head = "SYCL_KERNEL void k(int at, " if lang == "sycl" else "kernel void k(int at, global "
    text = f'#include "put.h"\n{head}int *x) {{ put(x, at); }}'
    kernel = sw.compile(text, lang=lang, options=[f"-I{tmp_path}"]).k
    said = fault(kernel if lang == "sycl" else kernel[1], 2, ints(2))
    assert said.startswith("k: work-item 0 wrote index 2 of 'x', which has size 2. In ")
    assert said.endswith(f"put.h:\n    2 | {helper}")


@pytest.mark.parametrize("name", ["by_helper", "by_select", "by_swap"])
@pytest.mark.parametrize("second", [0, 1])
def test_each_axis_is_checked_however_the_view_is_reached(k, name, second):
    arrays = ints(3, 5), ints(6, 2)
    (height, width), own = arrays[second].shape, "ab"[second]
    for row, column, said in [
        (0, width, f"index {width} on axis 1 of '{own}', which has size {width}."),
        (1, -1, f"index -1 on axis 1 of '{own}', which has size {width}."),
        (height, 0, f"index {height} on axis 0 of '{own}', which has size {height}."),
    ]:
        assert said in fault(k[name], second, row, column, *arrays)
    k[name](second, height - 1, width - 1, *arrays)
    assert arrays[second][-1, -1] == 7 == arrays[0].sum() + arrays[1].sum()


def test_the_address_of_a_views_end(k):
    x, a = ints(3), ints(2, 3)
    k.ends(x, a)
    assert (x.tolist(), a.tolist()) == ([1, 1, 1], [[0, 0, 0], [1, 1, 1]])


def test_data_reaches_all_of_a_view_and_no_more(k):
    memory = ints(3, 3)
    k.flat(5, memory[:2])
    assert "wrote index 6 of 'a', which has size 6, counting" in fault(k.flat, 6, memory[:2])
    assert np.flatnonzero(memory).tolist() == [5]


def test_a_cast_to_a_vector(k):
    check_vector_casts(k.as_vector)


def test_memcpy_and_memset(k):
    y = ints(8)
    assert "read index 3 of 'x'" in fault(k.copy_bytes, 13, counting(3), y[:4])
    assert "wrote index 4 of 'y'" in fault(k.copy_bytes, 17, counting(9), y[:4])
    assert "wrote index 4 of 'y'" in fault(k.set_bytes, 2**64 - 1, y[:4])
    k.copy_bytes(0, None, None)
    assert not y[4:].any()
    k.copy_bytes(16, counting(4), y[:4])
    assert y.tolist() == [0, 1, 2, 3, 0, 0, 0, 0]


def test_a_failed_assert_ends_its_work_item(k):
    out = ints(3)
    said = fault(k.positive[3], np.int32([1, 0, 1]), out, kind=sw.KernelError)
    assert said == "positive: assert(x[i] > 0) failed in work-item 1." + quoted(FILE, "assert(")
    assert out.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    "form", ["static", "view", "pointer", "accessor", "local_ptr", "group_memory"]
)
def test_every_form_of_local_memory(k, form):
    launch, out = k[f"in_{form}"][GROUPS], ints(8)
    tile = [] if form == "static" else [sw.local(4, np.int32)]
    launch(3, out, *tile)
    name = "'memory'" if form == "static" else "'tile'"
    for at in (4, -1):
        assert f"read index {at} of {name}, which has size 4." in fault(launch, at, out, *tile)
    assert set(out) == {3}


def test_group_local_memory_in_a_helper_that_is_called_twice_is_two_blocks(k):
    out = ints(8)
    k.two_tiles[GROUPS](out)
    assert set(out) == {21}


@pytest.mark.parametrize(
    ("slips", "advice"),
    [
        (["rand()", "std::rand()", "srand(1)", "random()", "drand48()"], "numpy.random"),
        (["y = x", "y = 0"], "as in y[i] = x[i]"),
        # A template complains once for each type.
        (["x[1.5f]", "a(0, 0.5)", "a[0][sycl::half(1)]"], "an index must be an integer"),
        (["a(0.5f, 0)", "a[0.5][0]"], "an index must be an integer"),
    ],
    ids=["rand", "assigning a view", "last index", "first index"],
)
def test_slips_that_are_compile_errors_with_advice(slips, advice):
    head = "SYCL_KERNEL void k(sw::view<int> x, sw::view<int> y, sw::view<int, 2> a) {"
    with pytest.raises(sw.CompileError) as caught:
        sw.compile(head + "".join(f"\n{slip};" for slip in slips) + "}")
    for line, slip in enumerate(slips, 2):
        assert re.search(rf"source:{line}:.*{re.escape(advice)}", str(caught.value)), slip
