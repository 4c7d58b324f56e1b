"""The guards on what only OpenCL C has, from its source and from SPIR-V."""

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.guarded import check_vector_casts, counting, fault, ints, load


@pytest.fixture(params=["opencl", "spirv"])
def k(request, device):
    return load("vectors.cl", request.param)


def test_a_work_item_is_named_in_opencls_order(k):
    at = ints(3, 5)
    at[1, 4] = 2
    assert fault(k.plane[3, 5], at, ints(2)).startswith("plane: work-item (1, 4) wrote index 2 of")


def test_vload_and_vstore_are_whole_or_nothing(k):
    x, y = counting(6), ints(8)
    assert "read index 6 of 'x'" in fault(k.fours[1], 3, 0, x, y[:6])
    assert "wrote index 6 of 'y'" in fault(k.fours[1], 0, 3, x, y[:6])
    k.fours[1](2, 1, x, y[:6])
    assert y.tolist() == [0, 2, 3, 4, 5, 0, 0, 0]


def test_a_cast_to_a_vector(k):
    check_vector_casts(k.as_vector[1])


@pytest.mark.parametrize(
    ("sizes", "said"),
    [
        ((5, 6, 6), "read index 5 of 'x'"),
        ((6, 5, 6), "wrote index 5 of 'y'"),
        ((6, 6, 5), "wrote index 5 of 'tile'"),
    ],
)
def test_async_copies(k, sizes, said):
    launch, y = k.staged[sw.nd_range(4, 4)], ints(8)
    assert said in fault(launch, 6, 6, counting(sizes[0]), y[: sizes[1]], sw.local(sizes[2], "i4"))
    assert not y[sizes[1] :].any()
    launch(6, 6, counting(6), y[:6], sw.local(6, "i4"))
    assert y.tolist() == [0, 1, 2, 3, 4, 5, 0, 0]


def test_a_built_in_that_writes_through_a_pointer(k):
    x = np.float32([2.5, 0, 0])
    assert "wrote index 2 of 'wholes'" in fault(k.split[1], 2, x[:2])
    k.split[1](1, x[:2])
    assert x.tolist() == [0.5, 2, 0]


def test_constant_memory(k):
    out = ints(1)
    k.look_up[1](3, 2, counting(3), out)
    assert "read index 4 of 'primes', which has size 4" in fault(k.look_up[1], 4, 0, ints(3), out)
    assert "read index 3 of 'table', which has size 3" in fault(k.look_up[1], 0, 3, ints(3), out)
    assert out[0] == 9
