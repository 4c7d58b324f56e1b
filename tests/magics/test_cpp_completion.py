"""Tab in a cell of C++, as any front end asks for it."""

import re

import pytest

import sycl_widgets as sw
from sycl_widgets.magics import cpp_names

CELL = """# a comment
%%sycl_kernel
SYCL_KERNEL void k(const sycl::nd_item<2> &it, sw::view<sycl::vec<float, 2>, 2> x, int count) {
    auto team = it.get_sub_group();
    """


@pytest.fixture
def offers(workstation_kernel):
    def complete(typed, head=CELL):
        start = len(head) + len(re.sub(r"\w*\Z", "", typed))
        return [text[start:] for text in workstation_kernel.complete(head + typed, "\n}")]

    return complete


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("sycl::group_b", ["group_barrier", "group_broadcast"]),
        ("y = sycl :: sq", ["sqrt"]),
        ("sycl::memory_order::rel", ["relaxed", "release"]),
        ("sw::v", ["view"]),
        ("x(0, x.sh", ["shape"]),
        ("it.get_global_l", ["get_global_linear_id"]),
        ("it.get_group().lea", ["leader"]),
        ("team.get_m", ["get_max_local_range"]),
        ("cou", ["count"]),
        ("pri", ["printf"]),
        ("zi", ["zi"]),
        ("// sycl::sq", ["sq"]),
        ("count.si", ["si"]),
        ("sycl::qu", ["qu"]),
    ],
)
def test_it_offers_cpp_and_nothing_of_python(offers, typed, expected):
    assert offers(typed) == expected


def test_our_names_are_the_public_ones_of_the_headers(offers):
    assert {"random", "reducer", "view"} <= set(offers("sw::")) and "detail" not in offers("sw::")
    members = set(offers("x."))
    assert {"begin", "data", "shape", "size"} <= members
    assert members.isdisjoint({"view", "at", "state", "operator", "decltype"})


def test_each_kind_of_cell_has_its_own_words(offers):
    assert offers("sycl::qu", "%%sycl\n") == ["queue"]
    assert offers("get_n", "%%sycl_select cpu\n%%sycl_kernel --lang opencl\n") == ["get_num_groups"]
    assert "zip" in offers("zi", "%%sycl_select cpu\n")
    assert offers("--unc", "%%sycl_kernel ") == ["unchecked"]


def test_every_name_on_offer_exists():
    classes = {
        "view": "sw::view<int>",
        "reducer": "sw::reducer<int>",
        "random": "sw::random",
        "atomic_ref": "sycl::atomic_ref<int, sycl::memory_order::relaxed, "
        "sycl::memory_scope::device>",
        "local_accessor": "sycl::local_accessor<int>",
        **{name: f"sycl::{name}<1>" for name in ("id", "range", "item", "nd_item", "group")},
        **{name: f"sycl::{name}" for name in ("sub_group", "queue", "handler")},
    }
    assert set(cpp_names.SYCL_MEMBERS) < set(classes)
    lines = ["#include <sycl/sycl.hpp>", "using sycl::access::address_space;"]
    for space in ("sycl", "sw"):
        lines += [f"using {space}::{name};" for name in cpp_names.in_namespace(space, True)]
    for enum, names in cpp_names.SYCL_ENUMS.items():
        lines += [f"static_assert(sizeof({enum}::{name}));" for name in names]
    for name, type in classes.items():
        members = "".join(f"using {type}::{member};" for member in cpp_names.members_of(name))
        lines.append(f"struct of_{name} : {type} {{ {members} }};")
    source = "\n".join([lines[0], "namespace all {", *lines[1:], "}", "SYCL_KERNEL void k() {}"])
    assert list(sw.compile(source)) == ["k"]
