"""Precompiled headers change no result of a compile, and little of them is read."""

import threading

import pytest

from sycl_widgets.compiler import build, jobs
from sycl_widgets.compiler.intel import sycl_front_end
from sycl_widgets.compiler.source import make_source
from sycl_widgets.compiler.worker import Worker
from sycl_widgets.errors import CompileError

# Templates of ours and of the library stand between the entry point and each fault.
KERNEL = """SYCL_KERNEL void k(sycl::id<1> i, sw::view<int> x) {
    const std::pair<S, int> one{S{x[i]}, 1}, other{S{x[0]}, 2};
    x[i] = one < other;
}"""
LESS = "struct S { int n; bool operator<(S b) const { return %s; } };"


def outcome(source):
    try:
        built = jobs.compile_source(source, None, None)
    except CompileError as error:
        return str(error)
    return built.warnings, built.images


def without_and_with(source):
    """Runs in the worker."""
    outcome(source)
    for thread in threading.enumerate():
        if "precompile" in thread.name:
            thread.join()
    headers, second = sycl_front_end._precompiled, outcome(source)
    sycl_front_end._precompiled = {key: h._replace(inputs=None) for key, h in headers.items()}
    try:
        return outcome(source), second
    finally:
        sycl_front_end._precompiled = headers


def compiled(text, options=()):
    return build._call(build._worker, without_and_with, make_source(text, options=options))


@pytest.mark.parametrize(
    ("head", "said"),
    [
        (LESS % "n && std::pair(b, 0) < std::pair(b, n)", "recursive"),
        ("int (*const f[])(int) = {0, 0};" + LESS % "f[n](b.n)", "function pointer"),
        ("SYCL_EXTERNAL int f(int n) { return f(n - 1); }" + LESS % "n < b.n", "recursive"),
        (
            "int most;" + LESS % "n < most" + "SYCL_EXTERNAL bool f(std::pair<S, S> p) "
            "{ return p < p; }",
            "global variable",
        ),
        (
            "int f(int n) { return n ? f(n - 1) : 0; }"
            "struct S { int n; S(int n) : n(n) {} S(const S &b) : n(f(b.n)) {} "
            "bool operator<(const S &b) const { return n < b.n; } };",
            "recursive",
        ),
    ],
    ids=["recursion", "pointer", "uncalled", "deferred", "constructor"],
)
def test_the_same_errors(head, said):
    plain, precompiled = compiled(f"{head}\n{KERNEL}")
    assert said in precompiled
    assert sorted(plain.splitlines()) == sorted(precompiled.splitlines())


def test_the_same_code():
    plain, precompiled = compiled(f"{LESS % 'n < b.n'}\n{KERNEL}")
    assert plain == precompiled
    assert [kernel.name for image in plain[1] for kernel in image.kernels] == ["k"]


def test_the_c_library_comes_back_when_called():
    text = 'extern "C" float cbrtf(float); SYCL_KERNEL void k(float *x) { *x = cbrtf(*x); }'
    worker = Worker()  # one in which nothing has called it yet
    plain, precompiled = build._call(worker, without_and_with, make_source(text))
    worker.stop()
    assert plain == precompiled
    assert [kernel.name for image in plain[1] for kernel in image.kernels] == ["k"]


def test_what_a_source_does_not_use_is_not_read():
    options = ["-Xclang", "-error-on-deserialized-decl=uint_fast16_t"]
    text = "SYCL_KERNEL void k(%s *x) { *x = 1; }"
    plain, precompiled = compiled(text % "int", options)
    assert plain == precompiled
    assert "was deserialized" in compiled(text % "uint_fast16_t", options)[1]
