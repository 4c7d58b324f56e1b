import pickle

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.kernels.deduction import Deduction
from tests.support.sources import load

F4, I2 = np.ones(3, "f4"), np.ones((2, 2), "i2")


def deduced(head, parameters, *arguments, **named):
    return Deduction("k", f"template <{head}> void k({parameters})").arguments_for(arguments, named)


def test_dtypes_choose_the_instance(device):
    scale = load("basics").scale
    x, counts = sw.asarray(F4), np.ones(3, np.int16)
    for sizes in (3, x.shape, sw.nd_range(3, 1)):
        scale[sizes](x)
    scale[np.int64(3)](x=counts)
    pickle.loads(pickle.dumps(scale))[2](counts)
    assert (x.numpy().tolist(), counts.tolist()) == ([8] * 3, [4, 4, 2])
    with pytest.raises(sw.BoundsError):
        scale.check[4](x)


def test_integers_are_a_range_only_where_they_are_no_template_arguments():
    module = sw.compile("""
        template <int N> SYCL_KERNEL void put(sw::view<short, N> x) { *x.data() = N; }
        template <int D, class T> SYCL_KERNEL void add(sycl::id<D> i, T a, sw::view<T, D> x) {
            x[i] += a;
        }
        template <class T, int N> SYCL_KERNEL void open(sycl::id<1> i, T *x) {}""")
    x = np.zeros((2, 2), "i2")
    module.put[2](x)
    module.add[2, 2](3, x)
    module.put(x[1])
    assert x.tolist() == [[5, 3], [1, 3]]
    with pytest.raises(sw.CompileError, match=r"(?s)in open<short>:.*do not tell what N is"):
        module.open[4](x)


@pytest.mark.parametrize(
    ("head", "parameters", "arguments", "expected"),
    [
        ("class T", "sycl::id<1> i, T a, sw::view<const T> x", (np.float64(2), F4), "float"),
        ("class T", "const T *__restrict x, const sycl::nd_item<1> &it, T *", (None, F4), "float"),
        ("class T", "sycl::id<2> i, const T &a, int *out", (np.uint8(1), I2), "std::uint8_t"),
        ("class T", "int n, sycl::id<1> at, item<1> it, view<T> x", (1, 2, F4), "float"),
        ("class A, class B", "sw::reducer<B, sycl::plus<>> t, A *x", (F4, I2), "short, float"),
        ("class T, int N, int M", "sw::view<T, N> x", (I2,), "short, 2"),
        ("class T", "sycl::local_accessor<T, 1> tile", (sw.local(4, "f2"),), "sycl::half"),
    ],
)
def test_what_tells_a_type(head, parameters, arguments, expected):
    assert deduced(head, parameters, *arguments) == expected


@pytest.mark.parametrize(
    ("head", "parameters", "arguments", "message"),
    [
        ("class T", "T *x, T *y", (F4, I2), "T is float for 'x', but short for 'y'"),
        ("class T", "T a, float *y", (2.0, F4), r'do not tell what T is.*k\["float"\]'),
        ("class T", "sw::view<T> x", (np.zeros(1, "f4, f4"),), "do not tell what T is"),
        ("class U, class T", "sw::view<T> x", (F4,), "do not tell what U is"),
    ],
)
def test_what_is_ambiguous_is_refused(head, parameters, arguments, message):
    with pytest.raises(TypeError, match=message):
        deduced(head, parameters, *arguments)
