"""Overruns of an array variable that the optimiser can foresee, and would delete."""

import functools

import pytest

import sycl_widgets as sw
from tests.support.guarded import counting, fault

pytestmark = pytest.mark.usefixtures("device")

WRONG = [
    "for (int k = 0; k <= 4; ++k) x[0] += a[k];",
    "for (int k = 0; k <= 4; ++k) a[k] = x[k];",
    "for (int k = 3; k >= -1; --k) x[0] += a[k];",
    "x[0] = a[4];",
    "if (x[1] < 100) a[9] = 1;",
    "x[0] = x[1] & a[4];",
    "for (int k = 0; k <= 3; ++k) x[0] += s.v[k];",
    "for (int k = 0; k <= 2; ++k) x[0] += t[k][1];",
    "int one[1] = {x[2]}; x[0] = one[x[1]];",
    "for (int k = 0; k <= 4; ++k) x[0] += TABLE[k];",
]
RIGHT = {
    "int *p = a - 1; x[0] = p[x[4]];": 4,
    "/* größer */\tint *p = a + 5; x[0] = p[-x[4]];": 2,
    "int *p = &a[6]; x[0] = p[-x[4]];": 3,
    "x[0] = &s.v[7] - s.v;": 7,
    "for (int *p = a; p != a + 4; ++p) x[0] += *p;": 10,
    "x[0] = t[x[0]][x[3]];": 4,
}
HEAD = "struct S { int n, v[3]; }; constexpr int TABLE[] = {1, 2, 3, 4};\n"
START = (
    "int a[4] = {x[1], x[2], x[3], x[4]}, t[2][2] = {x[1], x[2], x[3], x[4]};"
    "S s{0, {x[1], x[2], x[3]}};"
)


@functools.cache
def kernels():
    texts = (
        f"SYCL_KERNEL void k{n}(int *x) {{ {START}\n{line}\nx[7] = a[0] + a[3]; }}\n"
        for n, line in enumerate([*WRONG, *RIGHT])
    )
    module = sw.compile(HEAD + "".join(texts), options=["-w"])
    return {line: module[f"k{n}"] for n, line in enumerate([*WRONG, *RIGHT])}


@pytest.mark.parametrize("line", WRONG)
def test_it_is_a_fault_on_that_line(line):
    assert fault(kernels()[line], counting(8)).endswith(f"| {line}")


@pytest.mark.parametrize(("line", "expected"), RIGHT.items())
def test_forming_an_address_or_staying_in_the_variable_is_none(line, expected):
    kernels()[line](x := counting(8))
    assert x[0] == expected
