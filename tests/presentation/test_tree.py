import copy

import pytest

from sycl_widgets.presentation import html_tree, text_tree
from tests import simulated_driver


@pytest.fixture(scope="module")
def described():
    """Descriptions that came through JSON from another process, as a cluster's would."""
    return simulated_driver.run("""
        from sycl_widgets.presentation import describe_tree
        result = {"fresh": describe_tree()}
        result["splits after describing"] = sum(len(d.partitions) for d in sw.devices())
        sw.select("opencl:3/counts=2+4/1/units=2/1")
        result["nested"] = describe_tree("opencl:3")
        result["flat"] = describe_tree("gpu", flat=True)
        result["parent and child"] = describe_tree("opencl:1,1.0")
        sw.Device("opencl:3").partition(parts=6)
        splits = describe_tree("opencl:3")["platforms"][0]["devices"][0]["partitions"]
        result["named and shown"] = [
            ([d.id for d in sw.devices(split["id"])], [d["id"] for d in split["devices"]])
            for split in splits
        ]
        result["none"] = describe_tree("cuda:*")
        sw.select("opencl:3/units=1/9")
        result["many"] = describe_tree(sw.devices("opencl:3/units=1/*"))
    """)


def top_ids(description):
    return [device["id"] for platform in description["platforms"] for device in platform["devices"]]


def test_describing_counts_tiles_without_making_them(described):
    assert described["splits after describing"] == 0
    lines = text_tree(described["fresh"]).splitlines()
    assert lines[2].endswith("<- active  (2 tiles)")
    assert "(cannot run kernels: its driver has no unified shared memory (USM))" in lines[5]


def test_nested_splits_as_text(described):
    lines = [line.rstrip() for line in text_tree(described["nested"]).splitlines()[:10]]
    assert [line.split("  opencl:")[0].rstrip() for line in lines[1:]] == [
        "Simulated Compute  (opencl)",
        "└─ CPU Simulated Server CPU",
        "   ├─ 2 slices of 2 + 4 units",
        "   │  ├─ CPU Slice 0",
        "   │  └─ CPU Slice 1",
        "   │     └─ 2 slices of 2 units",
        "   │        ├─ CPU Slice 0",
        "   │        └─ CPU Slice 1",
        "   └─ 2 domains",
    ]
    assert len({line.index("opencl:") for line in lines[2:]}) == 1
    assert "opencl:3/counts=2+4/*" in lines[3] and "(10 left over)" in lines[3]
    assert "opencl:3/counts=2+4/1/units=2/1" in lines[-2] and lines[-2].endswith("<- active")


def test_a_splits_id_names_exactly_its_slices(described):
    named, shown = zip(*described["named and shown"], strict=True)
    assert named == shown
    assert [len(ids) for ids in shown] == [2, 6]


def test_a_strip_is_a_share_of_the_parent(described):
    assert "margin-left:12.50%;width:25.00%" in html_tree(described["nested"])


def test_flat_lists_tiles_in_their_parents_place(described):
    tiles = ["opencl:0.0", "opencl:0.1", "opencl:1.0", "opencl:1.1", "opencl:1.2"]
    assert top_ids(described["flat"]) == [*tiles, "opencl:4"]
    assert "Simulated Max 1100, tile 2" in text_tree(described["flat"])


def test_a_device_under_a_matched_parent_is_listed_once(described):
    assert top_ids(described["parent and child"]) == ["opencl:1"]


@pytest.mark.parametrize("draw", [text_tree, html_tree])
def test_no_match_says_so(described, draw):
    assert "No device matches" in draw(described["none"])
    assert "%sycl_doctor" in draw(described["none"])


@pytest.mark.parametrize("draw", [text_tree, html_tree])
def test_a_long_split_is_cut_short_around_the_active_slice(described, draw):
    drawn = draw(described["many"], most_slices=4)
    assert [n for n in range(16) if f"slice {n}<" in drawn or f"slice {n} " in drawn] == [
        0, 1, 2, 9, 15,
    ]  # fmt: skip
    assert "... 6 more" in drawn and "... 5 more" in drawn


def test_names_stay_text(described):
    description = copy.deepcopy(described["fresh"])
    platform = description["platforms"][0]
    platform["name"] = platform["devices"][0]["name"] = "<script>\x1b[31m\nx"
    platform["devices"][0]["unusable_reason"] = "<script>\x1b"
    assert "<script>" not in html_tree(description)
    text = text_tree(description)
    assert "\x1b" not in text
    assert text.count("\n") == text_tree(described["fresh"]).count("\n")


@pytest.mark.parametrize("draw", [text_tree, html_tree])
def test_marks_take_the_place_of_the_active_one(described, draw):
    drawn = draw(described["many"], 4, {"opencl:3/units=1/7": "engine 2"})
    assert "engine 2" in drawn and "slice 7" in drawn and "active" not in drawn
