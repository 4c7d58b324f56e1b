"""SPIR-V: our own, other compilers', and what is none."""

import random
import shutil
import subprocess
import sys
from array import array
from dataclasses import replace

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.backends.interface import Target
from sycl_widgets.backends.targets import NAMED_TARGETS
from sycl_widgets.compiler.build import build, file_of
from sycl_widgets.compiler.guards.guarding import guard
from sycl_widgets.compiler.intel import opencl_front_end, sycl_front_end
from sycl_widgets.compiler.packing import Pins, pinnable_words
from sycl_widgets.compiler.source import Variant, make_source, read_source
from sycl_widgets.compiler.spirv.loading import load_spirv
from sycl_widgets.compiler.worker import Worker
from sycl_widgets.spirv.binary import Instruction, parse
from sycl_widgets.spirv.codes import Capability, Op
from tests.support.sources import SOURCES

SYCL = """
SYCL_KERNEL void shift(sycl::id<1> i, unsigned by, sw::view<unsigned> x) {
    if (i == 0) printf("by %u\\n", by);
    x[i] += by;
}"""

OPENCL = """
typedef uint count;
typedef struct { float weight; uint visits; } Cell;
kernel void visit(count n, global const ushort *step, global Cell *cells, global count *seen) {
    size_t i = get_global_id(0);
    cells[i].visits += n + step[i];
    seen[i] = n;
    if (!i) printf("%u %f", n, cells[i].weight);
}
kernel void precise(global double *x) { *x /= 3; }"""

FREE_FUNCTIONS = """
#include <sycl/nd_item.hpp>
#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/ext/oneapi/free_function_kernel_properties.hpp>
namespace ext = sycl::ext::oneapi;
struct Line { float slope; int offset; };

extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ext::experimental::nd_range_kernel<1>))
void ramp(Line line, const float *x, float *y) {
    size_t i = ext::this_work_item::get_nd_item<1>().get_global_linear_id();
    y[i] = line.slope * x[i] + line.offset;
}
namespace grid {
SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ext::experimental::nd_range_kernel<2>))
void rows(unsigned *out) {
    auto item = ext::this_work_item::get_nd_item<2>();
    out[item.get_global_linear_id()] = item.get_global_id(0);
}
}"""

CELL = np.dtype([("weight", "f4"), ("visits", "u4")])
TARGETS = {
    "cpu": Target(cpu=True),
    "nvidia": NAMED_TARGETS["cuda"].target,
    "gpu": Target(cpu=False),
}

needs_spirv_val = pytest.mark.skipif(not shutil.which("spirv-val"), reason="needs spirv-tools")


@pytest.fixture(autouse=True)
def on_the_cpu():
    with sw.using("cpu"):
        yield


@pytest.fixture(scope="module")
def worker():
    worker = Worker()
    yield lambda *call: worker.call(*call, seconds=120, memory=2**33)
    worker.stop()


@pytest.fixture(scope="module")
def plain(worker):
    """As any OpenCL C compiler leaves it: no debug information, and nothing of ours."""
    return worker(opencl_front_end.run, OPENCL, {}, [], ["-cl-ext=+all", "-spirv-ext=-all"])[1]


def rewritten(code, change):
    module = parse(code)
    return bytes(module.rewritten(filter(None, map(change, module))))


def test_what_the_command_line_writes_runs_again(tmp_path, capsys):
    (tmp_path / "shift.cpp").write_text(SYCL)
    command = ["-m", "sycl_widgets", "compile", "shift.cpp", "--target", "spirv", "-o", "out.spv"]
    subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)
    module = sw.compile((tmp_path / "out.spv").read_bytes())
    x = np.zeros(7, np.uint32)
    module.shift[7](x=x, by=3)
    assert (x.tolist(), capsys.readouterr().out) == ([3] * 7, "by 3\n")
    with pytest.raises(TypeError, match="'x' takes uint32"):
        module.shift[7](3, x.view(np.int32))
    with pytest.raises(sw.BoundsError, match="work-item 7 read index 7 of 'x', which has size 7"):
        module.shift[8](3, x)


def test_our_own_opencl_images_keep_their_types_and_need_only_what_they_use(capsys):
    source = make_source(OPENCL, lang="opencl")
    single, double = build(source).images
    needs_fp64 = Instruction(Op.CAPABILITY, (Capability.FLOAT64,))
    assert [needs_fp64 in parse(image.code).head for image in (single, double)] == [False, True]
    visit = sw.compile(file_of(single, source, None)).visit
    assert visit.dtypes["cells"] == CELL
    visit[1](5, np.ones(1, np.uint16), np.ones(1, CELL), np.zeros(1, np.uint32))
    assert capsys.readouterr().out == "5 1.000000"


def complaints(code):
    checked = subprocess.run(["spirv-val", "-"], input=code, capture_output=True)
    return checked.stderr.decode() or "refused" if checked.returncode else None


def guarded_builds(image):
    """For every kind of device. The pinned ones are of one kernel each, as a hot kernel's are."""
    for name, target in TARGETS.items():
        for checked in (True, False):
            yield (name, checked), guard(image, target, Pins(doubts=()), checked=checked).code
            for kernel in image.kernels if checked else image.kernels[:1]:
                sizes = (128, 4, 2)[: kernel.dimensions or 1]
                pins = Pins(tuple((place, 16) for place in pinnable_words(kernel)), sizes, sizes)
                pins = pins._replace(width=16 * (kernel is image.kernels[0] and not checked))
                alone = replace(image, kernels=(kernel,))
                yield (name, checked, kernel.name), guard(alone, target, pins, checked=checked).code


@needs_spirv_val
def test_rewritten_modules_are_valid(plain):
    source = make_source(OPENCL, lang="opencl")
    for image in (*build(source).images, *load_spirv(plain, "plain", {}).images):
        # spirv-val 2023 refuses the front end's own way to pass printf its format.
        if image.kernels[0].name != "visit":
            assert not complaints(file_of(image, source, None))
        for which, code in guarded_builds(image):
            assert not complaints(code), which


@needs_spirv_val
@pytest.mark.parametrize(
    ("file", "variant"),
    [
        ("faults.cpp", None),
        ("groups.cpp", None),
        ("portable.cl", None),
        ("groups.cpp", Variant("matmul", local_arguments=(3, 4))),
        ("basics.cpp", Variant("relax", sharded=True)),
    ],
)
def test_guarded_modules_are_valid(file, variant):
    for image in build(read_source(SOURCES / file), variant).images:
        for which, code in guarded_builds(image):
            assert not complaints(code), which


@pytest.mark.parametrize("byte_order", ["little", "big"])
def test_another_compilers_opencl(plain, byte_order, capsys):
    words = array("I", plain)
    if byte_order == "big":
        words.byteswap()
    visit = sw.compile(words.tobytes()).visit
    step, cells, seen = np.ones(2, np.uint16), np.zeros(2, CELL), np.zeros(2, np.uint32)
    visit[2](2**31, step, cells, seen)
    assert cells["visits"].tolist() == [2**31 + 1] * 2
    assert capsys.readouterr().out == f"{2**31} 0.000000"
    visit[2](-1, step, cells, seen.view(np.int32))  # a typedef hides the sign
    assert seen.tolist() == [2**32 - 1] * 2
    with pytest.raises(OverflowError):
        visit[2](2**32, step, cells, seen)
    with pytest.raises(TypeError, match="'step' takes uint16"):
        visit[2](1, step.view(np.int16), cells, seen)
    with pytest.raises(TypeError, match="'cells' is a struct"):
        visit[2](1, step, np.zeros(2, "u4,f4"), seen)
    with pytest.raises(TypeError, match="'seen' takes int32"):
        visit[2](1, step, cells, seen.view(np.float32))


def test_a_stripped_module_still_runs(plain):
    bare = rewritten(plain, lambda i: None if i.op in (Op.NAME, Op.STRING) else i)
    precise, x = sw.compile(bare).precise, np.array([6.0])
    precise[1](x)
    assert x[0] == 2
    with pytest.raises(TypeError, match="argument 1 takes float64"):
        precise[1](np.zeros(1, np.float32))


def test_free_function_kernels_from_dpcpp(worker):
    images = worker(sycl_front_end.run, "", FREE_FUNCTIONS, {}, []).images
    modules = [sw.compile(image.code) for image in images]
    kernels = {name: module[name] for module in modules for name in module}
    x, y = np.arange(5, dtype=np.float32), np.zeros(5, np.float32)
    x.flags.writeable = False
    kernels["ramp"][5]((2.0, -1), x, y)
    assert np.array_equal(y, 2 * x - 1)
    out = np.zeros((3, 5), np.uint32)
    kernels["grid::rows"][out.shape](out)
    assert np.array_equal(out, np.indices(out.shape)[0])
    with pytest.raises(TypeError, match="takes uint32"):
        kernels["grid::rows"][out.shape](out.view(np.int32))


def setting(op, value):
    return lambda i: Instruction(op, (value, *i.operands[1:])) if i.op == op else i


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda code: b"", "is empty"),
        (lambda code: OPENCL.encode(), "Source code is passed as a str"),
        (lambda code: code[:-2], "cut short"),
        (lambda code: code[:-4], "cut short"),
        (lambda code: code[:20], "cut short"),
        (lambda code: code[:12] + bytes(4) + code[16:], "damaged"),
        (lambda code: rewritten(code, setting(Op.ENTRY_POINT, 5)), "shaders for Vulkan"),
        (lambda code: rewritten(code, setting(Op.MEMORY_MODEL, 1)), "64-bit pointers"),
        (lambda code: rewritten(code, lambda i: i.op != Op.ENTRY_POINT and i), "no kernel"),
        (lambda code: rewritten(code, lambda i: i.op != Op.TYPE_INT and i), "damaged"),
        (lambda code: rewritten(code, lambda i: i.op != Op.LABEL and i), "damaged"),
    ],
)
def test_what_is_no_kernel_is_a_clear_error(plain, damage, message):
    with pytest.raises(sw.CompileError, match=message):
        sw.compile(damage(plain))


def test_any_change_to_a_file_of_ours_is_noticed():
    source = make_source(SYCL)
    (image,) = build(source).images
    whole = file_of(image, source, None)
    assert load_spirv(whole, "ours", {}).images
    chance = random.Random(0)
    for _ in range(60):
        code = bytearray(whole)
        code[chance.randrange(len(code))] ^= 1 << chance.randrange(8)
        with pytest.raises(sw.CompileError):
            load_spirv(bytes(code), "ours", {})


def test_random_damage_gives_no_other_error(plain):
    chance = random.Random(0)
    refused = 0
    for _ in range(400):
        words = array("I", plain)
        words[chance.randrange(len(words))] = chance.choice([0, 1, 2**32 - 1, *range(2, 90)])
        try:
            load_spirv(words.tobytes(), "damaged", {})
        except sw.CompileError:
            refused += 1
    assert refused > 100
