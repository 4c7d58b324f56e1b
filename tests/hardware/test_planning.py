"""Split sizes for hardware that grants any size, and for hardware that grants multiples of 8."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sycl_widgets.backends.interface import SplitOffers
from sycl_widgets.hardware.planning import Refusal, offered_splits, plan_by_size
from sycl_widgets.selectors import Split

ANY_SIZE = SplitOffers(equal=True, counts=True, max_children=8)
EIGHTS = SplitOffers(equal=True, counts=True, max_children=16, min_units=8, unit_step=8)


@pytest.mark.parametrize(
    ("kind", "sizes", "total", "offers", "recipe", "counts", "remainder"),
    [
        ("parts", (2,), 8, ANY_SIZE, "units=4", (4, 4), 0),
        ("parts", (3,), 8, ANY_SIZE, "units=2", (2, 2, 2), 2),
        ("units", (3,), 8, ANY_SIZE, "units=3", (3, 3), 2),
        ("units", (1,), 10, ANY_SIZE, "units=1", (1,) * 8, 2),
        ("counts", (1, 3), 8, ANY_SIZE, "counts=1+3", (1, 3), 4),
        ("parts", (2,), 132, EIGHTS, "units=64", (64, 64), 4),
        ("parts", (1,), 132, EIGHTS, "units=128", (128,), 4),
        ("counts", (8, 96), 132, EIGHTS, "counts=8+96", (8, 96), 28),
    ],
)
def test_plans(kind, sizes, total, offers, recipe, counts, remainder):
    plan = plan_by_size(Split(kind, sizes), total, offers)
    assert (str(plan.split), plan.counts, plan.remainder) == (recipe, counts, remainder)


@pytest.mark.parametrize(
    ("kind", "sizes", "ending"),
    [
        ("units", (20,), "is 16 or 24"),
        ("units", (3,), "is 8"),
        ("units", (0,), "is 8"),
        ("units", (-8,), "is 8"),
        ("units", (132,), "is 128"),
        ("parts", (17,), "is parts=16"),
        ("parts", (0,), "is parts=1"),
        ("counts", (8, 12), "is 8 or 16"),
        ("counts", (64, 72), "add up to 136, and it has 132 compute units"),
        ("counts", (8,) * 17, "at most 16 children"),
        ("counts", (), "at least one count"),
    ],
)
def test_a_refusal_names_the_nearest_size(kind, sizes, ending):
    with pytest.raises(Refusal, match=f"{ending}$"):
        plan_by_size(Split(kind, sizes), 132, EIGHTS)


def test_offers_in_words():
    assert offered_splits(132, EIGHTS._replace(counts=False, affinity=("numa",))) == [
        "parts=1 to 16",
        "units=8 to 128 in multiples of 8",
        "affinity=numa",
    ]
    assert offered_splits(4, EIGHTS) == []


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(1, 300), st.integers(1, 16), st.sampled_from([ANY_SIZE, EIGHTS]))
def test_parts_are_as_large_as_can_be_and_have_the_ids_of_units(total, parts, offers):
    try:
        plan = plan_by_size(Split("parts", (parts,)), total, offers)
    except Refusal:
        assert parts > offers.max_children or parts * offers.min_units > total
        return
    assert plan.counts == plan.split.sizes * parts
    assert 0 <= plan.remainder < parts * offers.unit_step
    assert plan_by_size(plan.split, total, offers).counts[:parts] == plan.counts
