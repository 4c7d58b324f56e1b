"""On an NVIDIA GPU: kernels, compiles and copies against CuPy's, launches against C, and slices."""

from __future__ import annotations

import ctypes
import importlib.util
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import sycl_widgets as sw
from benchmarks.harness import Comparison, in_turns, repeated
from benchmarks.throughput import INNER_LOOP, KERNELS, STREAMING, Case

POINTERS = 0.97
LAUNCHES = 20
CASES = [
    *(Case("saxpy", n, (n,), (n,), (n,), STREAMING) for n in (1 << 27,)),
    *(Case("difference", n, (n - 1,), (n,), (n,), STREAMING) for n in (100_000_001,)),
    *(Case("stencil", n, (n, n), (n, n), (n, n), STREAMING) for n in (5000, 8192)),
    *(Case("reduction", n, (n,), (n,), (n // 256,), STREAMING, 256) for n in (1 << 27,)),
    *(Case("tree_sum", n, (1 << 20,), (n,), (4096,), STREAMING, 256) for n in (1 << 27,)),
    *(Case("product", n, (n, n), (n, n), (n, n), INNER_LOOP) for n in (1500, 2048)),
    Case("nbody", 50_000, (50_000,), (50_000, 3), (50_000,), INNER_LOOP),
    Case("nbody_2d", 50_000, (50_000,), (3, 50_000), (50_000,), INNER_LOOP),
]


def measure() -> list[Comparison]:
    if not sw.devices("cuda:*") or not importlib.util.find_spec("cupy"):
        return []
    import cupy

    with sw.using("cuda:0"):
        source = "".join((KERNELS / name).read_text() for name in ("throughput.cpp", "gpu.cpp"))
        modules = {"views": sw.compile(source), "pointers": sw.compile(source, options="-DRAW")}
        peer = cupy.RawModule(code=(KERNELS / "throughput.cu").read_text())
        return [
            *(row for case in CASES for row in _kernels(case, modules, peer)),
            *_launches(modules["views"].saxpy, peer.get_function("saxpy")),
            _changed_source(),
            *_copies(),
            *_overlap(modules["views"].converge),
        ]


def _then(
    run: Callable[[], object], times: int, wait: Callable[[], object]
) -> Callable[[], object]:
    return lambda: (repeated(run, times)(), wait())


def _kernels(case: Case, modules: dict[str, sw.Module], peer: Any) -> list[Comparison]:
    import cupy

    data = cupy.random.default_rng(0).random(case.shape_in, np.float32)
    sizes = sw.nd_range(case.range, case.group) if case.group else case.range
    given = sw.asarray(data)
    outputs = {name: sw.zeros(case.shape_out, np.float32) for name in modules}
    expected = cupy.zeros(case.shape_out, np.float32)

    def ours(name: str) -> Callable[[], object]:
        kernel = modules[name][case.name]
        return _then(lambda: kernel[sizes](case.n, given, outputs[name]), LAUNCHES, sw.wait)

    def theirs(block: tuple[int, ...]) -> Callable[[], object]:
        grid = tuple(-(-n // size) for n, size in zip(case.range[::-1], block, strict=True))
        kernel, arguments = peer.get_function(case.name), (np.uint64(case.n), data, expected)
        wait = cupy.cuda.runtime.deviceSynchronize
        return _then(lambda: kernel(grid, block, arguments), LAUNCHES, wait)

    blocks = [(256,)] if len(case.range) == 1 else [(256, 1), (32, 8)]
    contenders = {name: ours(name) for name in modules} | {str(b): theirs(b) for b in blocks}
    times = in_turns(contenders, rounds=7, per=LAUNCHES)
    best = min((times[str(block)] for block in blocks), key=statistics.median)
    assert expected.any()
    for output in outputs.values():
        assert abs(cupy.from_dlpack(output) - expected).max() <= 1e-4 * abs(expected).max()
    what, peer_name = f"{case.name}, n = {case.n:,}", "CuPy RawKernel"
    return [
        Comparison(f"{what}, pointers", times["pointers"], peer_name, best, POINTERS),
        Comparison(f"{what}, checked views", times["views"], peer_name, best, case.views_target),
    ]


def _c_loop() -> Any:
    ctypes.CDLL("libcuda.so.1", mode=ctypes.RTLD_GLOBAL)
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("cuda_loop.c"), f"{folder}/loop.so"
        subprocess.run(["gcc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
        loop = ctypes.CDLL(library).launch_and_wait
    pointer = ctypes.c_void_p
    loop.argtypes = [pointer, pointer, ctypes.c_int, ctypes.c_size_t, pointer, pointer]
    return loop


def _launches(saxpy: sw.Kernel, peer: Any) -> list[Comparison]:
    import cupy

    n, count, rounds = 32, 5000, 15
    x, y = sw.asarray(np.ones(n, np.float32)), sw.zeros(n, np.float32)
    their_x, their_y = cupy.ones(n, np.float32), cupy.zeros(n, np.float32)
    loop, stream = _c_loop(), cupy.cuda.Stream(non_blocking=True)
    arguments = (np.uint64(n), their_x, their_y)

    def ours() -> None:
        for _ in range(count):
            saxpy[n](n, x, y)
        sw.wait()

    def in_c() -> None:
        assert not loop(peer.kernel.ptr, stream.ptr, count, n, their_x.data.ptr, their_y.data.ptr)

    def in_cupy() -> None:
        for _ in range(count):
            peer((1,), (n,), arguments)
        cupy.cuda.runtime.deviceSynchronize()

    times = in_turns({"ours": ours, "C": in_c, "CuPy": in_cupy}, rounds=rounds, per=count)
    assert 2 * y.numpy()[0] == their_y[0].item() == 4 * count * (rounds + 1)
    return [
        Comparison("launch, queued", times["ours"], "a C loop", times["C"], round(1 / 1.15, 2)),
        Comparison("launch, queued", times["ours"], "CuPy RawKernel", times["CuPy"]),
    ]


def _changed_source() -> Comparison:
    import cupy

    x, their_x = sw.zeros(256, np.float32), cupy.zeros(256, np.float32)
    # CuPy's cache outlasts the process.
    our_numbers, their_numbers = (random.Random(seed) for seed in [time.time()] * 2)

    def ours() -> None:
        body = f"x[i] = x[i] * 2 + {our_numbers.randrange(1_000_000)};"
        sw.compile(f"SYCL_KERNEL void k(sycl::id<1> i, sw::view<float> x) {{ {body} }}").k[256](x)
        sw.wait()

    def theirs() -> None:
        body = f"int i = threadIdx.x; x[i] = x[i] * 2 + {their_numbers.randrange(1_000_000)};"
        kernel = cupy.RawKernel(f'extern "C" __global__ void k(float *x) {{ {body} }}', "k")
        kernel((1,), (256,), (their_x,))
        cupy.cuda.runtime.deviceSynchronize()

    times = in_turns({"ours": ours, "CuPy": theirs}, rounds=15)
    assert (x.numpy() == their_x.get()).all()
    what = "changed source to result"
    return Comparison(what, times["ours"], "CuPy RawKernel", times["CuPy"], 0.5)


def _copies() -> list[Comparison]:
    import cupy

    rows = []
    for mebibytes in (64, 512):
        host = np.random.default_rng(0).random(mebibytes << 17)
        ours, theirs = sw.asarray(host), cupy.asarray(host)
        assert (ours.numpy() == host).all()
        contenders = {
            "ours in": lambda host=host: sw.asarray(host),
            "CuPy in": _then(
                lambda host=host: cupy.asarray(host), 1, cupy.cuda.Device().synchronize
            ),
            "ours out": ours.numpy,
            "CuPy out": theirs.get,
        }
        times = in_turns(contenders, rounds=7)
        for way, words in (("in", "from"), ("out", "to")):
            what = f"copy {mebibytes} MiB {words} NumPy"
            rows.append(Comparison(what, times[f"ours {way}"], "CuPy", times[f"CuPy {way}"], 2))
    return rows


def _overlap(converge: sw.Kernel) -> list[Comparison]:
    if not sw.active_device().split_offers:
        return []
    halves = sw.active_device().partition(parts=2)
    arrays = {half: sw.zeros(1 << 22, np.float32, device=half) for half in halves}

    def run(*devices: sw.Device) -> None:
        for device in devices:
            with sw.using(device):
                converge[arrays[device].size](100_000, arrays[device])
        sw.wait()

    times = in_turns({"both": lambda: run(*halves), "alone": lambda: run(halves[0])}, rounds=7)
    assert all((array.numpy() == 2).all() for array in arrays.values())
    what = "two halves of the GPU at once, bound by arithmetic"
    return [Comparison(what, times["both"], "one half alone", times["alone"], round(1 / 1.1, 2))]
