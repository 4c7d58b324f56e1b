"""Kernels for NVIDIA GPUs, as far as they can be followed without one: through its assembler."""

import re

import pytest

import sycl_widgets as sw
from sycl_widgets.backends.cuda import toolkit
from sycl_widgets.backends.cuda.toolchain import CudaToolchain
from sycl_widgets.backends.interface import Target
from sycl_widgets.compiler import build as building
from sycl_widgets.compiler.build import build
from sycl_widgets.compiler.source import Variant, make_source, read_source
from tests.support.sources import SOURCES

pytestmark = pytest.mark.skipif(toolkit.find() is None, reason="the cuda extra is not installed")

PTX = Target(CudaToolchain(), False, "")


def assembled(source, variant=None):
    """The names of the kernels, once ptxas has accepted them for the oldest GPU and for an H100."""
    images = build(source, PTX, variant).images
    for image in images:
        for architecture in ("sm_75", "sm_90"):
            code = toolkit.assemble(image.code, architecture)
            assert code.startswith(b"\x7fELF")
            assert all(kernel.entry.encode() in code for kernel in image.kernels)
    return {kernel.name for image in images for kernel in image.kernels}


def ptx_of(text, **keywords):
    (image,) = build(make_source(text, **keywords), PTX, force=True).images
    return image.code.decode()


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.parametrize("file", sorted(SOURCES.glob("*.cpp")), ids=lambda file: file.stem)
def test_the_whole_kernel_test_set(file, checked):
    source = read_source(file, checked=checked)
    names = assembled(source)
    assert names >= set(re.findall(r"^SYCL_KERNEL void (\w+)", file.read_text(), re.MULTILINE))
    for template, _ in build(source, PTX).templates:
        assert assembled(source, Variant(f"{template}<float>"))


@pytest.mark.parametrize(
    ("file", "variant"),
    [
        ("groups", Variant("matmul", local_arguments=(3, 4))),
        ("groups", Variant("reverse_view", local_arguments=(1,))),
        ("groups", Variant("reverse_pointer", local_arguments=(1,))),
        ("basics", Variant("relax", sharded=True)),
    ],
)
def test_variants(file, variant):
    assert assembled(read_source(SOURCES / f"{file}.cpp"), variant) == {variant.name}


def test_a_workers_first_compile_is_as_good_as_its_later_ones():
    building._worker.stop()
    text = "SYCL_KERNEL void k(sycl::id<1> i, sw::view<float> x) { x[i] *= 2; }"
    first = ptx_of(text)
    assert first == ptx_of(text)
    assert "call" not in first
    assert ".local" not in first
    assert first.count(".entry") == 1


def test_checks_leave_the_inner_loop_of_a_matrix_product():
    ptx = ptx_of("""
        using matrix = sw::view<float, 2>;
        SYCL_KERNEL void k(sycl::id<2> p, matrix a, matrix b, matrix c) {
            float sum = 0;
            for (size_t k = 0; k < a.shape(1); ++k) sum += a(p[0], k) * b(k, p[1]);
            c[p] = sum;
        }
    """)
    # One block that branches back to its own start, in the form that ptxas unrolls.
    assert re.search(r"^(\$\w+):\n(\t[^@\n].*\n)*\t@\w+ bra \t\1;", ptx, re.MULTILINE)


def test_roots_are_exact_unless_fast_math_is_asked_for():
    text = "SYCL_KERNEL void k(float *x) { *x = sycl::sqrt(*x); }"
    assert "sqrt.rn" in ptx_of(text)
    assert "sqrt.approx" in ptx_of(text, options="-ffast-math")


def test_what_the_hardware_cannot_do_is_named():
    ptx = ptx_of("""
        SYCL_KERNEL void k(sycl::nd_item<1> it, int *x) {
            static sycl::ext::oneapi::experimental::work_group_static<int[100000]> memory;
            memory[*x] = 1;
            sycl::group_barrier(it.get_group());
            *x = memory[5];
        }
    """)
    with pytest.raises(sw.SyclError, match="too much shared data"):
        toolkit.assemble(ptx.encode(), "sm_90")


def test_a_gpu_newer_than_the_assembler_gets_ptx():
    ptx = ptx_of("SYCL_KERNEL void k(int *x) { *x = 1; }").encode()
    assert toolkit.assemble(ptx, "sm_990") == ptx
