from hypothesis import given
from hypothesis import strategies as st

from sycl_widgets.sharding.rows import apportion, halo_sources, share_range, with_halo

counts = st.integers(0, 60)
weights = st.lists(st.integers(1, 132), min_size=1, max_size=9)


@given(counts, weights)
def test_rows_are_shared_out_in_order_and_in_proportion(count, weights):
    owned = apportion(count, weights)
    assert [row for rows in owned for row in rows] == list(range(count))
    for rows, weight in zip(owned, weights, strict=True):
        assert abs(len(rows) - count * weight / sum(weights)) < 1


@given(counts, weights, st.integers(0, 70))
def test_each_halo_row_comes_once_and_from_its_owner(count, weights, halo):
    owned = apportion(count, weights)
    stored = [with_halo(rows, halo, count) for rows in owned]
    copies = [(s, t, row) for s, t, rows in halo_sources(owned, stored) for row in rows]
    assert sorted(copies) == [
        (source, target, row)
        for source, theirs in enumerate(owned)
        for target, ours in enumerate(owned)
        for row in theirs
        if source != target and any(abs(row - own) <= halo for own in ours)
    ]


@given(counts, weights, counts)
def test_every_work_item_runs_once_where_its_row_is(count, weights, length):
    owned = apportion(count, weights)
    shares = share_range(length, owned)
    assert [item for share in shares for item in share] == list(range(length))
    for share, rows in zip(shares, owned, strict=True):
        assert all(item in rows or item >= count for item in share)
        assert rows or not share or not count
