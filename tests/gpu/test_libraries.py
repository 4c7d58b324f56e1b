"""The GPU has its own builds of the maths and group libraries. The CPU's are the reference."""

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.sources import load

pytestmark = pytest.mark.gpu


def compare(gpu, name, sizes, count, tolerance):
    kernel, x = load("library")[name], np.random.default_rng(1).uniform(0.1, 0.9, count)
    ours, reference = np.zeros((2, count, 40), kernel.dtypes["out"])
    with sw.using("cpu"):
        kernel[sizes](x, reference)
    kernel[sizes](x, ours)
    assert reference.any()
    np.testing.assert_allclose(ours, reference, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("of_float", 1e-5),
        ("of_double", 1e-13),
        ("of_complex_float", 1e-5),
        ("of_complex_double", 1e-13),
        ("of_integers", 1e-3),
        ("of_atomics", 1e-12),
        ("of_builtins", 1e-5),
    ],
)
def test_functions(gpu, name, tolerance):
    compare(gpu, name, 500, 500, tolerance)


@pytest.mark.parametrize("group", [(1, 32), (2, 48), (5, 9), (8, 32), (31, 32), (32, 32)])
def test_group_algorithms(gpu, group):
    rows, columns = 2 * group[0], 3 * group[1]
    compare(gpu, "of_groups", sw.nd_range((rows, columns), group), rows * columns, 1e-12)


def test_every_atomic_operation_on_every_type(gpu):
    compare(gpu, "of_atomic_types", 1, 2, 0)
