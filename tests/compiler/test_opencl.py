"""OpenCL C: its types, its launches and its options."""

import pickle

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.compiler.source import read_source
from sycl_widgets.kernels import Module
from tests.support.sources import SOURCES

SOURCE = (SOURCES / "parameters.cl").read_text()


@pytest.fixture(autouse=True)
def on_the_cpu():
    with sw.using("cpu"):
        yield


@pytest.fixture(scope="module")
def module():
    with sw.using("cpu"):
        return sw.compile(SOURCE, lang="opencl")


def opencl(text, *options):
    return sw.compile(text, lang="opencl", options=options)


def test_runs_on_host_and_device_arrays_over_a_prime_range(device, module):
    x, y = np.arange(1009, dtype=np.float32), np.ones(1009, np.float32)
    module.saxpy[x.size](2, x, y)
    on_device = sw.asarray(y)
    module.saxpy[x.size](y=on_device, x=sw.asarray(x), a=0.5)
    assert np.array_equal(on_device.numpy(), 2.5 * x + 1)


def test_typedefs_and_macros_are_seen_through(module):
    x = np.zeros(4, np.float32)
    with pytest.raises(TypeError, match="'x' takes float32, and this array is float64"):
        module.saxpy[4](1, np.zeros(4), x)
    with pytest.raises(TypeError, match=r"takes 3 arguments \(a, x, y\)"):
        module.saxpy[4](x, x)
    frozen = np.frombuffer(bytes(16), np.float32)
    module.saxpy[4](1, frozen, x)
    with pytest.raises(TypeError, match="'y' may be written to"):
        module.saxpy[4](1, x, frozen)
    assert "saxpy(real a, global const real* x, global real* y)" in module.saxpy.__doc__


def test_numbers_keep_their_signs_and_ranges(device, module):
    values, out = [-5, 250, -300, 2**32 - 1, 2**63, 0.1, -1], np.zeros(7)
    module.numbers[1](*values, out)
    assert out.tolist() == values
    with pytest.raises(OverflowError, match="'d' is uint32"):
        module.numbers[1](0, 0, 0, -1, 0, 0, 1, out)
    with pytest.raises(OverflowError, match="'a' is int8"):
        module.numbers[1](200, 0, 0, 0, 0, 0, 1, out)


def test_vectors(device, module):
    points, scale = np.ones((2, 4), np.float32), np.array([[0, 2], [0, 3]], np.uint32)
    module.vectors[2]((1, 2, 3), scale, points)
    assert points[:, :3].tolist() == [[3, 4, 5], [4, 5, 6]]
    with pytest.raises(TypeError, match=r"must end in \(4,\)"):
        module.vectors[2]((1, 2, 3), scale, np.ones((2, 3), np.float32))


def test_structs_have_the_compilers_layout(device, module):
    body = module.structs.dtypes["bodies"]
    offsets = {name: body.fields[name][1] for name in body.names}
    assert (offsets, body.itemsize) == ({"tag": 0, "place": 16, "counts": 32, "id": 48}, 64)
    bodies, step = np.zeros(3, body), np.zeros((), body)
    step["place"], step["counts"] = [1, 2, 3, 0], [[0, 0, 0], [0, 0, 40]]
    packed = np.array([(0, 1), (0, 2), (0, 3)], [("tag", "i1"), ("value", "i4")])
    module.structs[3](step, bodies, packed)
    assert bodies["id"].tolist() == [41, 42, 43]
    assert bodies["place"][2, :3].tolist() == [1, 2, 3]
    with pytest.raises(TypeError, match="'packed' is a struct whose layout differs"):
        module.structs[3](step, bodies, np.zeros(3, np.dtype("i1,i4", align=True)))


@pytest.mark.parametrize("shape", [(5,), (3, 7), (2, 3, 5)])
def test_the_first_axis_of_a_range_is_dimension_zero(device, module, shape):
    out = np.zeros(shape, np.int32)
    module.axes[shape](out)
    assert np.array_equal(
        out, sum(w * i for w, i in zip((100, 10, 1), np.indices(shape), strict=False))
    )


def test_a_required_group_size_is_used_and_enforced(device, module):
    out = np.zeros(2, np.int32)
    module.shaped[8, 6](out)
    assert out.tolist() == [4, 2]
    with pytest.raises(sw.KernelError, match=r"requires work-groups of \(4, 2, 1\)"):
        module.shaped[sw.nd_range((8, 8), (2, 4))](out)
    with pytest.raises(sw.KernelError, match="does not divide"):
        module.shaped[6, 8](out)


def test_local_memory(device, module):
    x, out = np.arange(64, dtype=np.int32), np.zeros(4, np.int32)
    launch = module.sums[sw.nd_range(64, 16)]
    launch(x, sw.local(16, np.int32), out)
    assert np.array_equal(out, x.reshape(4, 16).sum(axis=1))
    with pytest.raises(TypeError, match="'tile' is in local memory"):
        launch(x, x, out)
    with pytest.raises(TypeError, match="'x' is in global memory"):
        launch(sw.local(16, np.int32), sw.local(16, np.int32), out)
    with pytest.raises(sw.KernelError, match="bytes of local memory"):
        launch(x, sw.local(1 << 28, np.int32), out)


def test_the_built_in_library(device, module):
    out, count = np.zeros(4, np.float32), np.zeros(1, np.int32)
    module.library[sw.nd_range(4, 2)](np.array([1, 4, 9, 16], np.float16), out, count)
    assert (out.tolist(), count[0]) == ([3, 3, 7, 7], 4)


@pytest.mark.parametrize("standard", ["CL1.2", "CL2.0", "CL3.0"])
def test_doubles_have_their_own_vectors_and_functions(standard):
    text = """#pragma OPENCL EXTENSION cl_khr_fp64 : enable
        kernel void k(global double4 *x) { x->x = sqrt(x->x), x->y = M_PI; }"""
    x = np.full((1, 4), 2.0)
    opencl(text, f"-cl-std={standard}").k[1](x)
    assert x[0, :2].tolist() == [np.sqrt(2.0), np.pi]


def test_only_arithmetic_on_halves_needs_fp16(monkeypatch):
    text = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void stores(global half *x) { vstore_half(3.0f, 0, x); }
        kernel void computes(global half2 *x) { *x = sqrt(*x * *x * *x * *x); }"""
    x = np.zeros((1, 2), np.float16)
    module = opencl(text)
    module.stores[1](x)
    module.computes[1](x)
    assert x.tolist() == [[9, 0]]
    handle = sw.active_device().handle
    monkeypatch.setattr(handle, "aspects", handle.aspects - {"fp16"})
    module = opencl(text)
    module.stores[1](x)
    with pytest.raises(sw.KernelError, match=r"computes .* needs fp16"):
        module.computes[1](x)


def test_a_void_pointer_takes_any_array(device, module):
    x = np.zeros(1, np.uint16)
    pickle.loads(pickle.dumps(module.untyped))[2](x)
    assert x[0] == 0x0101


def test_a_kernel_may_call_another_and_share_a_variable_with_it(device):
    module = opencl("""
        global int total;
        kernel void add(int n) { total += n; }
        kernel void fetch(global double *out) { add(1); *out = total; }""")
    out = np.zeros(1)
    module.add[1](41)
    module.fetch[1](out)
    assert out[0] == 42


def test_a_kernel_that_takes_an_image_is_left_out():
    picture = "kernel void blur(read_only image2d_t picture) {}"
    with pytest.warns(sw.SyclWarning, match="blur: parameter 'picture' is an image"):
        assert list(opencl(picture + "kernel void other() {}")) == ["other"]
    with pytest.raises(sw.CompileError, match="'picture' is an image"):
        opencl(picture)
    with pytest.raises(sw.CompileError, match="'list' holds a pointer"):
        opencl("struct N { global struct N *next; }; kernel void k(global struct N *list) {}")


def test_options_and_headers(tmp_path):
    folder = tmp_path / "my héaders"
    folder.mkdir()
    header = folder / "base.h"
    text = """#include <base.h>
        kernel void k(global int *x) {
            x[0] = BASE + SUM(1), x[1] = sizeof(TEXT), x[2] = __OPENCL_C_VERSION__;
        #ifdef __FAST_RELAXED_MATH__
            x[3] = 1;
        #endif
        }"""
    options = ("-I", str(folder), "-DSUM(n)=(n + 2)", '-DTEXT="a b"')
    x = np.zeros(4, np.int32)
    header.write_text("#define BASE 10")
    opencl(text, *options).k[1](x)
    assert x.tolist() == [13, 4, 300, 0]
    header.write_text("#define BASE 20")
    opencl(text, *options, "-ffast-math", "-cl-std=CL1.2").k[1](x)
    assert x.tolist() == [23, 4, 120, 1]
    with pytest.raises(sw.CompileError, match="no option -cl-quick"):
        opencl(text, "-cl-quick")


def test_a_file_as_windows_saves_it_with_a_header_beside_it(tmp_path):
    (tmp_path / "seven.h").write_bytes("\ufeff#define SEVEN \\\r\n 7\r\n".encode())
    path = tmp_path / "noyau é.CL"
    text = '\ufeff// déjà\r\n#include "seven.h"\r\nkernel void k(global int *x) { *x = SEVEN; }'
    path.write_bytes(text.encode())
    x = np.zeros(1, np.int32)
    Module(read_source(path)).k[1](x)
    assert x[0] == 7


def test_errors_and_warnings_point_at_the_users_lines(tmp_path):
    with pytest.raises(sw.CompileError) as caught:
        opencl("kernel void k(global int *x) {\n  x[0] = missing;\n}", "-DN=1")
    assert str(caught.value).splitlines()[:2] == [
        "source:2:10: error: use of undeclared identifier 'missing'",
        "    2 |   x[0] = missing;",
    ]
    with pytest.warns(sw.SyclWarning, match="source:3:8: warning: variable 'n' is uninit"):
        opencl("kernel void k(global int *x) {\n  int n;\n  *x = n;\n}")
    (tmp_path / "bad.h").write_text("\n\nnonsense x;")
    with pytest.raises(sw.CompileError, match=r"bad\.h:3:1: error"):
        opencl('#include "bad.h"', f"-I{tmp_path}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "defines no kernel"),
        ("void helper() {}", "defines no kernel"),
        ("kernel void k() {\n\n", r"source:1:17: .*'\{'"),
        ("void absent(); kernel void k() { absent(); }", "absent"),
        ("#include <math.h>", "source:1:10: error: 'math.h' file not found"),
        ("SYCL_KERNEL void k(sycl::id<1> i) {}", "source:1:1: error"),
    ],
)
def test_what_cannot_be_built_says_why(text, message):
    with pytest.raises(sw.CompileError, match=message) as caught:
        opencl(text)
    assert "sycl_widgets" not in str(caught.value)


def test_fp64_is_refused_by_name_while_its_neighbours_run(monkeypatch, capsys):
    handle = sw.active_device().handle
    monkeypatch.setattr(handle, "aspects", handle.aspects - {"fp64"})
    module = opencl("""
        double third(double x) { return x / 3; }
        kernel void precise(global float *x) { *x = third(*x); }
        kernel void plain(global float *x) { *x += 1; printf("%g %g", *x, 0.5f); }""")
    x = np.zeros(1, np.float32)
    module.plain[1](x)
    assert capsys.readouterr().out == "1 0.5"
    with pytest.raises(sw.KernelError, match=r"precise cannot run on .* it needs fp64"):
        module.precise[1](x)


def test_printf_formats_as_opencl_does(device, capsys):
    opencl(r"""
        void inner(int n) {
            printf("%s %5.2f %d %u %lx|", n ? "yes" : "no", 1.5f * n, -n, -n, -1L);
        }
        void outer(int n) { inner(n); inner(0); }
        kernel void k(int n, double d) {
            outer(n);
            printf("%v4hld %.1v2hlf %v2hhu %c %g 100%%\n",
                   (int4)(1, -2, 3, n), (float2)(n, 2), (uchar2)(200, n), 'x', d);
        }""").k[1](1, 1e300)
    sw.wait()
    assert capsys.readouterr().out == (
        "yes  1.50 -1 4294967295 ffffffffffffffff|no  0.00 0 0 ffffffffffffffff|"
        "1,-2,3,1 1.0,2.0 200,1 x 1e+300 100%\n"
    )


def test_every_work_item_prints_and_runaway_printing_is_cut_off(capsys):
    module = opencl(r'kernel void k() { printf("%d\n", (int)get_global_id(0)); }')
    module.k[20_000_000]()
    sw.wait()
    printed = capsys.readouterr()
    assert 0 < len(printed.out) < 1 << 20
    assert "may print 1 MiB" in printed.err
    module.k[1000]()
    sw.wait()
    assert sorted(map(int, capsys.readouterr().out.split())) == list(range(1000))
