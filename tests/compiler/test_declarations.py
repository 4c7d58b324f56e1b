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


def test_attributes_have_the_values_of_their_own_scope():
    module = sw.compile("""
        namespace ex = sycl::ext::oneapi::experimental;
        namespace here = sycl::ext::oneapi::this_work_item;
        #define BODY { *x = here::get_nd_item<1>().get_local_range(0); }
        #define OPEN(name) namespace name {
        #define SIZED(name, n) SYCL_KERNEL [[sycl::reqd_work_group_size(n)]] \\
            void name##_##n(sycl::nd_item<1>, int *x) BODY
        constexpr int TILE = 4;
        OPEN(wide) constexpr int TILE = 8;
        SYCL_KERNEL [[sycl::reqd_work_group_size(TILE)]] void scoped(sycl::nd_item<1>, int *x) BODY
        SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ex::nd_range_kernel<TILE / 8>))
        SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ex::work_group_size<TILE * 2>)) void free(int *x) BODY
        }
        SIZED(pasted, 2)
        struct Holder { static constexpr int TILE = 1; SYCL_KERNEL
          static void member [[sycl::reqd_work_group_size(TILE)]] (sycl::nd_item<1>, int *x) BODY };
        SYCL_KERNEL [[sycl::reqd_work_group_size(sizeof(sycl::half4))]]
        [[sycl::reqd_sub_group_size(TILE)]] [[sycl::device_has(sycl::aspect::fp64)]]
        void of_sycl(sycl::nd_item<1>, int *x) BODY
        template <class T, int G = TILE * 2> SYCL_KERNEL [[sycl::reqd_work_group_size(G)]]
        void generic(sycl::nd_item<1>, T *x) BODY
    """)
    sizes = {"scoped": 8, "free": 16, "pasted_2": 2, "member": 1, "of_sycl": 8}
    sizes |= {"generic<int>": 8, "generic<int, 2>": 2}
    assert {name: run(module[name][32]) for name in sizes} == sizes
    assert module.of_sycl._definition.signature.sub_group_size == 4
    assert module.generic.__doc__.startswith(
        "template <class T, int G> void generic(sycl::nd_item<1>, T *x)"
    )


def test_overloads_are_numbered_in_their_order():
    module = sw.compile("""
        #define PUT(type, n) SYCL_KERNEL void put(type *made) { *made = n; }
        namespace a { using small = short;
        SYCL_KERNEL void put(int *first) { *first = 1; }
        void put(char *helper) {}
        SYCL_KERNEL void put(sw::view<small> second) { second[0] = 2; }
        PUT(sycl::half, 3) PUT(float, 4) }
        #include <stdlib.h>
        SYCL_KERNEL void div(int *x) { *x = 5; }
    """)
    dtypes = {"put": "i4", "put_2": "i2", "put_3": "f2", "put_4": "f4", "div": "i4"}
    assert [run(module[name], dtype) for name, dtype in dtypes.items()] == [1, 2, 3, 4, 5]
    assert repr(module.put_2) == "<kernel a::put_2(second)>"
    module.put_2(sw.local(1, np.int16))  # a variant finds the same overload


def test_kernels_that_depend_on_sycls_own_macros():
    module = sw.compile("""
        #ifdef SYCL_EXT_ONEAPI_FREE_FUNCTION_QUERIES
        SYCL_KERNEL void a(int *x) { *x = 1; }
        void b(int *x) {}
        #else
        void a(int *x) {}
        SYCL_KERNEL void b(int *x) {}
        #endif
    """)
    assert (list(module), run(module.a)) == (["a"], 1)


def test_a_mark_on_no_kernel_is_pointed_out():
    with pytest.warns(sw.SyclWarning, match="marks no kernel: .* after any template"):
        module = sw.compile("""SYCL_KERNEL template <class T> void lost(T *x) {}
            SYCL_KERNEL void k(int *x) {}""")
    assert list(module) == ["k"]


def test_the_index_may_be_any_parameter():
    module = sw.compile("""
        SYCL_KERNEL void last(int *x, int n, const sycl::nd_item<1> &it) {
            x[it.get_global_id(0)] += n;
        }
        SYCL_KERNEL void middle(sw::view<int> x, sycl::id<1> i, int n) { x[i] += n; }
        SYCL_KERNEL void both(int *x, sycl::id<1> n, sycl::item<1> i) { x[i.get_id(0)] += n[0]; }
    """)
    x = np.zeros(4, np.int32)
    module.last[sw.nd_range(4, 2)](x, n=1)
    module.middle[3](n=10, x=x)
    module.both[2](x, n=(100,))
    assert x.tolist() == [111, 111, 11, 1]
    with pytest.raises(sw.BoundsError, match=r"\bx\b"):
        module.middle[5](x, 1)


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
