"""A hot kernel gets a build for the sizes that it keeps being launched with."""

import re

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.kernels.hot import finish_builds, warming_up
from tests.support.guarded import fault

pytestmark = pytest.mark.usefixtures("device")

N = 1 << 18
SYCL = """
SYCL_KERNEL void blend(sycl::id<1> i, int reach, int step, sw::view<const float> x, float *y) {
    y[i] = 0.3f * x[i + reach] + x[i] / 7 + step;
}"""
OPENCL = """
kernel void blend(int reach, int step, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = 0.3f * x[i + reach] + x[i] / 7 + step;
}"""
COUNTING = """
global int calls;
kernel void count(global int *y) { y[get_global_id(0)] = get_global_id(0) ? 0 : ++calls; }"""


def pinning_of(kernel):
    return kernel._definition.plan(sw.active_device(), N, ()).pinning


def heat(kernel, launch):
    """Launch until it has one more pinned build. Each launch adds heat, however fast it is."""
    pinning = pinning_of(kernel)
    before = len(pinning.builds)
    for turn in range(20_000):
        launch(turn)
        sw.wait()
        finish_builds()
        if len(pinning.builds) > before:
            return pinning
    pytest.fail("it got no pinned build")


@pytest.fixture(params=["sycl", "opencl"])
def blend(request):
    return sw.compile(SYCL if request.param == "sycl" else OPENCL, lang=request.param).blend


@pytest.fixture
def x():
    return sw.asarray(np.random.default_rng(0).random(N + 1, np.float32))


def test_a_pinned_build_gives_the_same_bits_and_serves_no_other_launch(blend, x):
    general, y = np.zeros(N, np.float32), sw.zeros(N, np.float32)
    blend[N](1, 0, x, general)
    pinning = heat(blend, lambda _: blend[N](1, 0, x, y))
    assert pinning.builds[0].global_size and pinning.builds[0].words
    y = sw.zeros(N, np.float32)
    blend[N](1, 0, x, y)
    assert y.numpy().tobytes() == general.tobytes()

    short = sw.zeros(N - 1, np.float32)
    assert f"work-item {N - 1} read index {N + 1} of 'x'" in fault(blend[N], 2, 0, x, y)
    assert f"work-item {N - 1} read index {N} of 'x'" in fault(blend[N], 1, 0, y, y)
    assert f"work-item {N - 1} wrote index {N - 1} of 'y'" in fault(blend[N], 1, 0, x, short)
    assert f"work-item {N} wrote index {N} of 'y'" in fault(blend[N + 1], 0, 0, x, y)


@pytest.mark.parametrize("lang", ["sycl", "opencl"])
@pytest.mark.parametrize("real", ["float", "double"])
def test_maths_of_pinned_values_is_not_rounded_by_the_compiler(lang, real):
    calls = [
        "sin",
        "cos",
        "tan",
        "exp",
        "exp2",
        "exp10",
        "log",
        "log2",
        "sqrt",
        "rsqrt",
        "cbrt",
        "tanh",
        "atan",
        "erf",
    ]
    terms = [
        *(f"{call}(t)" for call in calls),
        *("pow(t, v)", "pow(v, t)", "pow(v, (T)n / 12)", "pow(v, (T)n / 48)", "pown(v, k)"),
        *("v / t", "t / 7", "t * t + v", "t * (T)0.3 - v", "v * t + t", "v * k + t * k"),
        *("sum", "product + v", "sin(running)", "v * (n + 0.1f) + t", "v * v + k", "v * v - t"),
    ]
    body = f"""
        T v = x[i], sum = 0, running = 1;
        for (int k = 0; k < n; ++k) {{
            T t = (k + n) * (T)0.0371, product = t * v;
            sum += product;
            running *= n > 3 ? (T)1.1 : (T)1.3;
            {"".join(f"y[(i * n + k) * {len(terms)} + {j}] = {t};" for j, t in enumerate(terms))}
        }}"""
    text = {
        "sycl": "using namespace sycl; SYCL_KERNEL void run(id<1> at, int n, T *x, T *y) {"
        "size_t i = at[0];",
        "opencl": "kernel void run(int n, global T *x, global T *y) { size_t i = get_global_id(0);",
    }[lang]
    if lang == "sycl":
        body = re.sub(r"\b(?!for)(\w+)\(", r"sycl::\1(", body)
    run = sw.compile(f"typedef {real} T;\n{text}{body} }}", lang=lang).run
    x = np.random.default_rng(0).random(83).astype({"float": "f4", "double": "f8"}[real])
    for n in (3, 24):
        general, pinned = np.zeros((2, x.size, n, len(terms)), x.dtype)
        with warming_up():
            pinning = run._definition.plan(sw.active_device(), x.size, ()).pinning
            pinning.builds.clear()
            run[x.size](n, x, general)
        assert pinning.builds
        run[x.size](n, x, pinned)
        differs = (general != pinned).any(axis=(0, 1))
        assert not [term for term, is_other in zip(terms, differs, strict=True) if is_other]


def test_a_pinned_build_reports_its_own_faults_alike(blend, x):
    y, messages = sw.zeros(N, np.float32), set()
    heat(blend, lambda _: messages.add(fault(blend[N], 2, 0, x, y)))
    assert messages == {fault(blend[N], 2, 0, x, y)}


def test_a_step_counter_is_left_unpinned(blend, x):
    y, expected = sw.zeros(N, np.float32), np.zeros(N, np.float32)
    blend[N](1, -1, x, expected)
    pinning = heat(blend, lambda step: blend[N](1, step, x, y))
    for step in range(7_000):  # enough to make it hot again, if that build did not serve
        blend[N](1, step, x, y)
    blend[N](1, -1, x, y)
    assert y.numpy().tobytes() == expected.tobytes()
    finish_builds()
    assert len(pinning.builds) == 1


def test_a_kernel_with_global_variables_keeps_its_one_build():
    count, y = sw.compile(COUNTING, lang="opencl").count, sw.zeros(N, np.int32)
    count[N](y)
    count[N](y)
    assert y.numpy()[0] == 2
    assert pinning_of(count) is None
