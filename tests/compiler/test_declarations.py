"""Kernels are found however they are written, and their types are the compiler's."""

import numpy as np
import pytest

import sycl_widgets as sw


def run(kernel, dtype=np.int32):
    out = np.zeros(1, dtype)
    kernel(out)
    return out[0]


def test_comments_strings_and_scopes():
    module = sw.compile(r"""
        // SYCL_KERNEL void commented(int *x) {}
        /* SYCL_KERNEL void also(int *x) { */
        constexpr auto text = R"x(SYCL_KERNEL void quoted(int *x) { )x";
        constexpr int brace = '{', million = 1'000'000;
        using namespace sycl;
        SYCL_KERNEL void announced(int *);
        namespace a::b { SYCL_KERNEL void same(int *x) { *x = 1; } }
        namespace c { inline namespace d { SYCL_KERNEL void same(int *x) { *x = 2; } } }
        namespace { static inline SYCL_KERNEL void hidden(int *__restrict__ x) noexcept {*x = 3;} }
        extern "C" { void SYCL_KERNEL plain(int x[]) { *x = 4; } }
        struct Holder { SYCL_KERNEL static auto member(int *x) -> void { *x = 5; } };
        SYCL_KERNEL
        void
        announced(int *x /* ) */) { *x = million; }
    """)
    found = {name: run(module[name]) for name in module}
    assert found == {
        "a::b::same": 1,
        "c::d::same": 2,
        "hidden": 3,
        "plain": 4,
        "Holder::member": 5,
        "announced": 10**6,
    }
    assert dir(module) == ["announced", "hidden", "member", "plain"]
    with pytest.raises(AttributeError, match=r"no kernel same. It has: .*a::b::same"):
        _ = module.same


def test_macros_and_conditions():
    source = """
        #define FILL(name, type) SYCL_KERNEL void name(type *x) { *x = N; }
        #define KERNEL SYCL_KERNEL void
        FILL(ints, int) namespace more {
        FILL(floats, T) }
        KERNEL aliased(int *out) { *out = 1; }
        #if N > 5
        SYCL_KERNEL void chosen(int *large) { *large = 2; }
        #else
        SYCL_KERNEL void chosen(int *small) { *small = 3; }
        SYCL_KERNEL void dropped(int *x) {}
        #endif
    """
    # Names like N and T would break SYCL's own headers, were they defined before those.
    module = sw.compile(source, options="-DN=7 -D T=float")
    assert list(module) == ["aliased", "chosen", "ints", "more::floats"]
    assert (run(module.ints), run(module.floats, np.float32), run(module.chosen)) == (7, 7, 2)
    assert (repr(module.aliased), repr(module.chosen)) == (
        "<kernel aliased(out)>",
        "<kernel chosen(large)>",
    )


def test_types_are_seen_through():
    kernel = sw.compile("""
        #include <array>
        template <class T> using input = sw::view<const T>;
        typedef unsigned short count;
        struct alignas(16) Odd { char c; alignas(8) int i; std::array<float, 2> pair; };
        class Private { double d; public: Private() {} };
        struct Bits { int a : 3, b : 5; };
        SYCL_KERNEL void k(const sycl::id<1> &, input<decltype(1.0)> x, count n, Odd odd,
                           Private *p, Bits bits, std::array<int, 3> triple) {}
    """).k
    dtypes = kernel.dtypes
    assert [dtypes[name] for name in ("x", "n", "bits", "triple")] == ["f8", "u2", "V4", "(3,)i4"]
    assert [offset for _, offset in dtypes["odd"].fields.values()] == [0, 8, 12]
    assert (dtypes["odd"].itemsize, dtypes["p"].names) == (32, ("d",))


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("float(sycl::ext::oneapi::bfloat16(1.5f))", 1.5),
        ("sycl::span<float>(x, 1).size()", 1),
        ("sycl::known_identity_v<sycl::multiplies<>, float>", 1),
        ("SYCL_EXT_ONEAPI_FREE_FUNCTION_QUERIES + SYCL_LANGUAGE_VERSION * 0", 1),
    ],
)
def test_whatever_the_whole_header_has(expression, value):
    module = sw.compile(f"SYCL_KERNEL void k(float *x) {{ *x = {expression}; }}")
    assert run(module.k, np.float32) == value


def test_the_library_that_the_link_step_skips_comes_back_when_called():
    source = """#include <sycl/ext/intel/math.hpp>
        SYCL_KERNEL void k(float *x) { *x = sycl::ext::intel::math::saturate(*x + %d); }"""
    assert [run(sw.compile(source % n).k, np.float32) for n in (5, -5)] == [1, 0]


def test_ndebug_turns_assertions_off():
    source = "#include <cassert>\nSYCL_KERNEL void k(int *x) { assert(*x); *x = 1; }"
    assert run(sw.compile(source, options=["-DNDEBUG"]).k) == 1
    with pytest.raises(sw.KernelError, match="assert"):
        run(sw.compile(source).k)


def test_unchecked_views_do_not_check():
    source = "SYCL_KERNEL void k(sw::view<int> x) { x[1] = 7; }"
    both = np.zeros(2, np.int32)
    sw.compile(source, checked=False).k(both[:1])
    assert both.tolist() == [0, 7]
