"""Kernels for NVIDIA GPUs, as far as they can be followed without one: through its assembler."""

import re
import threading
from contextlib import suppress
from pathlib import Path

import pytest

import sycl_widgets as sw
from sycl_widgets.backends.cuda import toolkit
from sycl_widgets.backends.cuda.nvvm import to_ptx
from sycl_widgets.backends.targets import NAMED_TARGETS
from sycl_widgets.compiler.build import build, file_of
from sycl_widgets.compiler.guards.guarding import guard
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.source import Variant, make_source, read_source
from sycl_widgets.spirv.binary import parse
from sycl_widgets.spirv.codes import Op
from tests.support import guarded
from tests.support.built_ins import TABLES
from tests.support.sources import SOURCES, which_multiprocessor

pytestmark = pytest.mark.skipif(toolkit.find() is None, reason="the cuda extra is not installed")

CUDA = NAMED_TARGETS["cuda"]
BENCHMARKS = Path(__file__).parents[2] / "benchmarks" / "kernels"


def assemble(ptx, architecture):
    with toolkit.assembler(architecture) as run:
        return run(ptx)


def assembled(source, variant=None, architecture="sm_75"):
    """The names of the kernels, once ptxas has accepted them with their guards."""
    images = build(source, variant).images
    for image in images:
        code = assemble(file_of(image, source, CUDA), architecture)
        assert code.startswith(b"\x7fELF")
        assert all(kernel.entry.encode() in code for kernel in image.kernels)
    return {kernel.name for image in images for kernel in image.kernels}


def ptx_of(text, **keywords):
    source = make_source(text, **keywords)
    (image,) = build(source).images
    return file_of(image, source, CUDA).decode()


@pytest.mark.parametrize("file", sorted(SOURCES.iterdir()), ids=lambda file: file.stem)
def test_the_whole_kernel_test_set(file):
    source = read_source(file)
    declared = re.findall(r"^(?:SYCL_KERNEL|kernel) void (\w+)", file.read_text(), re.MULTILINE)
    assert assembled(source) >= set(declared)
    for template, _ in build(source).templates:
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


@pytest.mark.parametrize("name", ["views.cpp", "vectors.cl", "pointers.c", "groups.c", "endless.c"])
def test_the_kernels_that_test_the_guards(name, monkeypatch):
    monkeypatch.setenv("SYCL_WIDGETS_COMPILE_SECONDS", "30")
    lang = "sycl" if name.endswith(".cpp") else "opencl"
    assert assembled(make_source(guarded.text_of(name), lang=lang))


def test_every_built_in_function_of_opencl():
    for table in TABLES.values():
        assert assembled(make_source(table.source, lang="opencl")) == {"table"}


def test_the_benchmarks_use_only_registers_and_the_instructions_for_each_memory():
    text = "".join((BENCHMARKS / name).read_text() for name in ("throughput.cpp", "gpu.cpp"))
    for ptx in (
        ptx_of(text, options="-DRAW"),
        ptx_of((BENCHMARKS / "throughput.cl").read_text(), lang="opencl"),
    ):
        spaces = re.findall(r"\b(?:ld|st)(?:\.volatile)?\.(\w+)", ptx)
        assert set(spaces) == {"param", "global", "shared"}
        assert "call" not in ptx
        assert assemble(ptx.encode(), "sm_90").startswith(b"\x7fELF")


def test_spirv_may_ask_for_the_multiprocessor():
    assert "%smid" in ptx_of(which_multiprocessor())


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("sycl", "SYCL_KERNEL void k(float *x) { x[0] = sycl::sqrt(x[0]), x[1] /= x[2]; }"),
        ("opencl", "kernel void k(global float *x) { x[0] = sqrt(x[0]), x[1] /= x[2]; }"),
    ],
)
def test_roots_and_ratios_are_exact_unless_fast_math_is_asked_for(lang, text):
    for options, rounding in (((), "rn"), ("-ffast-math", "approx")):
        ptx = ptx_of(text, lang=lang, options=options)
        assert dict(re.findall(r"(sqrt|div)\.(\w+)", ptx)) == {"sqrt": rounding, "div": rounding}


def test_printf_claims_room_in_the_report():
    assert "atom." in ptx_of('SYCL_KERNEL void k() { printf("here"); }', checked=False)


def test_loops_are_unrolled_as_asked_and_group_sizes_are_kept():
    text = """
        kernel __attribute__((reqd_work_group_size(8, 4, 2))) void k(global float *x, int n) {
            __attribute__((opencl_unroll_hint(TIMES)))
            for (int i = 0; i < 60; ++i) x[i * n] = native_sin(x[i]);
        }
    """
    for times in (1, 3):
        ptx = ptx_of(text, lang="opencl", options=f"-DTIMES={times}")
        assert ptx.count("sin.approx") == times
        assert ".reqntid 8, 4, 2" in ptx


@pytest.mark.parametrize(
    ("lang", "text", "said"),
    [
        ("sycl", 'SYCL_KERNEL void k() { asm volatile("nop"); }', "inline assembly"),
        ("opencl", "int absent(void); kernel void k(global int *x) { *x = absent(); }", "absent"),
    ],
)
def test_what_cannot_be_translated_is_named(lang, text, said):
    with pytest.raises(sw.CompileError, match=f"it uses {said}"):
        ptx_of(text, lang=lang)


def test_what_the_hardware_cannot_do_is_named():
    text = """kernel void k(global int *x) {
        local int memory[100000];
        memory[*x] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        *x = memory[5];
    }"""
    with pytest.raises(sw.SyclError, match="too much shared data"):
        assembled(make_source(text, lang="opencl"), architecture="sm_90")


def test_the_assembler_ends_if_it_gets_no_ptx():
    children = Path(f"/proc/self/task/{threading.get_native_id()}/children")
    before = children.read_text()
    with suppress(sw.CompileError), toolkit.assembler("sm_90"):
        assert children.read_text() != before
        raise sw.CompileError("there is none")
    assert children.read_text() == before


def test_a_gpu_newer_than_the_assembler_gets_ptx():
    ptx = ptx_of("kernel void k(global int *x) { *x = 1; }", lang="opencl").encode()
    assert assemble(ptx, "sm_990") == ptx


def test_a_kernel_gets_more_than_64_registers_only_if_it_needs_them():
    text = """kernel void k(global float *x, int n) {
        float kept[COUNT] = {0};
        for (int turn = 0; turn < n; ++turn)
            _Pragma("unroll") for (int i = 0; i < COUNT; ++i) kept[i] += x[turn + i];
        _Pragma("unroll") for (int i = 0; i < COUNT; ++i) x[i] = kept[i];
    }"""
    for count, is_limited in ((20, True), (100, False)):
        ptx = ptx_of(text, lang="opencl", options=f"-DCOUNT={count}").encode()
        # The attribute that holds a function's number of registers, after its symbol's number.
        (registers,) = re.findall(rb"\x04\x2f\x08\0....(.)", assemble(ptx, "sm_90"), re.S)
        assert (ord(registers) <= 64) == is_limited


def test_instructions_that_do_not_fit_together_are_refused():
    (image,) = build(make_source(which_multiprocessor())).images
    binary = parse(guard(image, CUDA.target, Pins(), checked=True).code)
    without_loads = binary.rewritten(i for i in binary if i.op != Op.LOAD)
    with pytest.raises(sw.CompileError, match="spirv-val"):
        to_ptx(bytes(without_loads))
