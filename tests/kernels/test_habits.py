"""Kernels as people paste and mistype them."""

import re
import time
from contextlib import contextmanager

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sycl_widgets as sw
from sycl_widgets.kernels import launching
from tests.support.kernel import Kernel

HEAD = "SYCL_KERNEL void k(sycl::id<1> i, sw::view<float> x)"
LANES = """void k(sycl::nd_item<1> it, sw::view<float> x) {
  x[it.get_global_id(0)] = it.get_sub_group().get_max_local_range()[0];
}"""


@pytest.fixture(autouse=True)
def on_the_cpu():
    with sw.using("opencl:cpu"):
        yield


def result(kernel, size=8):
    x = np.arange(size, dtype=np.float32)
    kernel[size](x)
    return x


def test_macros_with_everyday_names():
    source = f"#define type float\n#define function(v) (v * D)\n{HEAD} {{ x[i] = function(x[i]); }}"
    assert_allclose(result(sw.compile(source, options="-DD=0.5f").k), np.arange(8) / 2)


def test_unqualified_maths_under_using_namespace_sycl():
    body = "x[i] = sqrt(x[i]) + pow(x[i], 2.f) + abs(x[i] - 2.5f) + min(1, 2);"
    module = sw.compile(f"#include <cmath>\nusing namespace sycl;\n{HEAD} {{ {body} }}")
    x = np.arange(8)
    assert_allclose(result(module.k), x**0.5 + x**2 + abs(x - 2.5) + 1, rtol=1e-5)


@pytest.mark.parametrize("copy", ["b[i] = a[i]", "b[i, j] = a[i, j]", "b[i] = 0"])
def test_assigning_to_a_row_is_refused(copy):
    views = "sw::view<float, 2> a, sw::view<float, 2> b"
    with pytest.raises(sw.CompileError, match=r"source:2:.*one index for each"):
        sw.compile(f"SYCL_KERNEL void k(int i, int j, {views}) {{\n {copy}; }}")


def test_a_helper_without_its_return_still_ends():
    helper = "int fill(sw::view<float> x, int n) { for (int j = 0; j < n; ++j) x[j] = 1; }"
    with pytest.warns(sw.SyclWarning, match="does not return a value"):
        module = sw.compile(f"{helper}\n{HEAD} {{ if (i == 0) fill(x, 3); }}")
    assert result(module.k).tolist() == [1, 1, 1, 3, 4, 5, 6, 7]


def test_an_unset_index_stays_checked():
    with pytest.warns(sw.SyclWarning, match="uninitialized"):
        module = sw.compile(f"{HEAD} {{ size_t j; x[j + 8] = 1; }}")
    with pytest.raises(sw.BoundsError, match=r"index 8 .* size 8"):
        result(module.k)


@pytest.mark.parametrize("call", ["exit(1)", "std::abort()", 'puts("no")'])
def test_calls_into_the_host_are_refused(call):
    name = call.removeprefix("std::").partition("(")[0]
    with pytest.raises(sw.CompileError, match=f"it uses {name},"):
        sw.compile(f"#include <cstdio>\n#include <cstdlib>\n{HEAD} {{ if (x[i] < 0) {call}; }}")


@pytest.mark.parametrize(
    ("before", "name"),
    [
        ("#define FOUR [[sycl::reqd_sub_group_size(4)]]\nFOUR", "k"),
        ("#define LANES(n) [[sycl::reqd_sub_group_size(n)]]\nLANES(2 + 2)", "k"),
        ("[[sycl::reqd_sub_group_size(4)]] SYCL_KERNEL " + LANES.partition("{")[0] + ";", "k"),
        (
            "constexpr int S = 4;\ntemplate <class T, int S> [[sycl::reqd_sub_group_size(S * 2)]]",
            "k<std::pair<int, int>, 1 + 1>",
        ),
    ],
    ids=["macro", "macro with arguments", "prototype", "template"],
)
def test_a_required_sub_group_size_is_never_dropped(before, name):
    assert set(result(sw.compile(f"{before} SYCL_KERNEL {LANES}")[name], 64)) == {4}


def test_a_macro_may_both_mark_a_kernel_and_size_its_sub_groups():
    macro = "#define KERNEL(n) [[sycl::reqd_sub_group_size(n)]] SYCL_KERNEL"
    assert set(result(sw.compile(f"{macro}\nKERNEL(4) {LANES}").k, 64)) == {4}


def test_an_array_sized_at_run_time_is_refused():
    with pytest.raises(sw.CompileError, match=r"source:2:.*needs a constant here"):
        sw.compile(f"{HEAD} {{\n float copy[x.size()]; copy[i] = 1; x[i] = copy[0]; }}")


def test_a_view_taken_by_reference_is_explained():
    with pytest.raises(sw.CompileError, match="by value, with no &"):
        sw.compile("SYCL_KERNEL void k(sycl::id<1> i, sw::view<float> &x) { x[i] = 1; }")


def test_a_specialised_kernel_template():
    module = sw.compile(
        "template <class T> SYCL_KERNEL void k(sycl::id<1> i, sw::view<T> x) { x[i] = 1; }\n"
        "template <> SYCL_KERNEL void k<float>(sycl::id<1> i, sw::view<float> x) { x[i] = 2; }"
    )
    assert set(result(module.k["float"])) == {2}


def test_a_kernel_may_have_a_name_of_the_c_library():
    source = "SYCL_KERNEL void tanh(sycl::id<1> i, float *x) { x[i] = sycl::tanh(99.f); }"
    assert set(result(sw.compile(source).tanh)) == {1}


@pytest.mark.parametrize("option", ["-isystem{}", "-include{}/value.h"])
def test_headers_found_through_other_options_are_never_stale(tmp_path, option):
    include = "#include <value.h>" if "system" in option else ""
    for value in (1, 2):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        source = f"{include}\n{HEAD} {{ x[i] = VALUE; }}"
        assert set(result(sw.compile(source, options=[option.format(tmp_path)]).k)) == {value}


def test_faults_are_still_raised_after_an_interrupt_between_launch_and_wait(monkeypatch):
    @contextmanager
    def interrupted_afterwards():
        yield
        raise KeyboardInterrupt

    kernel, short = sw.compile(f"{HEAD} {{ x[i] = 1; }}").k, sw.zeros(4, np.float32)
    kernel[4](short)
    monkeypatch.setattr(launching, "moving", interrupted_afterwards())
    with pytest.raises(KeyboardInterrupt):
        kernel[4](np.zeros(8, np.float32)[::2])
    monkeypatch.undo()
    kernel[5](short)
    with pytest.raises(sw.BoundsError, match="index 4"):
        sw.wait()


def test_a_notebook_survives_a_loop_that_counts_down_for_ever():
    with Kernel(env={"ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}) as kernel:
        kernel.run("%load_ext sycl_widgets\nimport numpy as np\nx = np.ones(8, np.float32)")
        body = "float s = 0; for (size_t j = i; j >= 0; --j) s += x[j]; x[i] = s;"
        compiled = kernel.run(f"\n\n%%sycl_kernel\n{HEAD} {{\n{body} }}")
        assert re.search(r"cell:5:.*always true", compiled.stderr)
        kernel.run("k[0](x)")
        # Nothing can use the sum, so the compiler removes the reads, and their fault with them.
        request = kernel.start("print('launching', flush=True); k[8](x)")
        kernel.wait_for_output(request, "launching")
        time.sleep(0.5)
        kernel.interrupt()
        assert "Stopped k on" in kernel.finish(request, timeout=30).stderr
        assert kernel.value("x.tolist()") == [1] * 8
