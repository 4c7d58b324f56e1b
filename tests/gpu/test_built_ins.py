"""An NVIDIA GPU's built-in functions and conversions, against those of the CPU's driver."""

import itertools

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.built_ins import DTYPES, TABLES

pytestmark = pytest.mark.gpu


def operands(table):
    dtype, chance = np.dtype(DTYPES[table.given]), np.random.default_rng(0)
    if table.tame:
        return chance.uniform(0.1, 3, (2048, 3)).astype(dtype)
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        edges = [0, 0.5, 1, 2.5, 3, 255.5, np.inf, limits.max, limits.smallest_subnormal]
        edges = [*edges, *(-float(edge) for edge in edges), np.nan]
        usual = chance.normal(size=(2048, 3)) * chance.choice([1, 30, 5000], (2048, 1))
    else:
        limits = np.iinfo(dtype)
        edges = [0, 1, 7, limits.max, limits.max - 1, limits.min, limits.min + 1]
        usual = chance.integers(limits.min, limits.max, (2048, 3), dtype)
    return np.vstack([np.array([*itertools.product(edges, repeat=3)], dtype), usual.astype(dtype)])


@pytest.mark.parametrize("name", TABLES)
def test_as_on_the_cpu(name):
    table = TABLES[name]
    given = operands(table)
    found, expected = np.zeros((2, len(given), len(table.expressions)), DTYPES[table.result])
    for device, out in (("cuda:0", found), ("cpu", expected)):
        with sw.using(device):
            sw.compile(table.source, lang="opencl").table[len(given)](given, out)
    with np.errstate(all="ignore"):
        agree = (found == expected) | (found != found) & (expected != expected)
        if table.ulps:
            agree |= abs(found - expected) <= table.ulps * np.spacing(abs(expected))
    wrong = [
        f"{text} of {given[row]} in row {row} is {found[row, n]}, not {expected[row, n]}"
        for n, text in enumerate(table.expressions)
        for row in np.flatnonzero(~agree[:, n])[:2]
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("type", ["long", "ulong"])
def test_saturated_products_of_64_bits(type):
    table = TABLES[type]._replace(expressions=["mad_sat(a, b, c)"])
    given, limits = operands(table), np.iinfo(DTYPES[type])
    found = np.zeros(len(given), given.dtype)
    with sw.using("cuda:0"):
        sw.compile(table.source, lang="opencl").table[len(given)](given, found)
    exact = [a * b + c for a, b, c in given.tolist()]
    assert found.tolist() == [min(max(n, limits.min), limits.max) for n in exact]
