"""The CPU driver folds a kernel's first tests of its index into the bounds of its own loop, and
gets them wrong where the index is a sum, as it is on every segment but the first."""

import numpy as np
import pytest

import sycl_widgets as sw

GUARDS = ["i == 0", "i == k", "i != k", "i < k", "i <= k", "i >= k", "int(i) < int(k)", "i + 2 < k"]


@pytest.fixture(scope="module")
def guarded():
    return sw.compile(
        "".join(
            f"""SYCL_KERNEL void k{number}(sycl::id<1> at, size_t k, sw::view<long, 2> x) {{
                  const size_t i = at[0];
                  if ({guard}) x(i, 0) = 1;
                }}"""
            for number, guard in enumerate(GUARDS)
        )
    )


@pytest.mark.parametrize("guard", GUARDS)
def test_a_guard_holds_for_the_global_index(guarded, three, guard):
    kernel = guarded[f"k{GUARDS.index(guard)}"]
    for rows in (9, 100):
        for k in (0, 1, 3, 4, 8, 50):
            x = three.scatter(np.zeros((rows, 1), np.int64))
            kernel[rows](k, x)
            expected = [eval(guard, {"i": i, "k": k}) for i in range(rows)]
            assert x.gather()[:, 0].tolist() == expected, f"{rows=}, {k=}"


def test_only_the_first_segment_has_work_item_zero(three):
    first = sw.compile("""
        SYCL_KERNEL void first(sycl::id<1> i, long row, sw::view<long, 2> x) {
          if (i[0] == 0) x(row, 0) = 1;
        }""").first
    x = three.scatter(np.zeros((9, 1), np.int64))
    first[9](3, x)
    with pytest.raises(sw.BoundsError, match="row 3 of 'x', which is outside"):
        sw.wait()
    assert not x.gather().any()
    first[9](1, x)
    assert x.gather()[:, 0].tolist() == [0, 1, *[0] * 7]
