"""Kernels in the life of a process: fork, exit, memory, and devices that lack something."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.compiler.build import build
from sycl_widgets.compiler.guards.guarding import guard
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.source import make_source

START = """
import os, sys, numpy as np, sycl_widgets as sw
sw.select("cpu")
def source(n=1): return "SYCL_KERNEL void add(sycl::id<1> i, sw::view<int> x) { x[i] += %d; }" % n
def resident(): return int(open("/proc/self/statm").read().split()[1]) * 4096 / 2**20
"""


def script(code):
    return subprocess.run(
        [sys.executable, "-c", START + textwrap.dedent(code)],
        capture_output=True,
        text=True,
        timeout=400,
    )


def test_a_forked_child_is_refused_and_its_parent_goes_on():
    done = script("""
        add, x = sw.compile(source()).add, sw.zeros(1 << 20, "i4")
        add[x.size](x)
        if not os.fork():
            for attempt in (lambda: add[1](x), x.numpy, lambda: sw.empty(1)):
                try: attempt()
                except sw.KernelError as error: print("spawn" in str(error), flush=True)
            del x
            sys.exit(3)
        print(os.waitstatus_to_exitcode(os.wait()[1]), x.numpy().sum() == x.size)
    """)
    assert done.stdout.split() == ["True"] * 3 + ["3", "True"], done.stderr


def test_a_child_forked_before_any_launch_can_launch():
    done = script("""
        add = sw.compile(source()).add
        if not os.fork():
            x = np.zeros(1 << 20, "i4")
            add[x.size](x)
            sw.compile(source(2)).add[x.size](x)
            print(set(x.tolist()))
        else:
            os.wait()
    """)
    assert done.stdout == "{3}\n", done.stderr


def test_a_script_ends_with_its_kernels_output_and_errors():
    done = script("""
        k = sw.compile('SYCL_KERNEL void k(sw::view<int> x) { printf("last words"); x[5] = 1; }').k
        k(sw.zeros(1, "i4"))
    """)
    assert done.stdout == "last words"
    assert done.stderr.startswith("BoundsError: k: work-item 0 wrote index 5 of 'x'")
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("ending", "status", "is_shown"),
    [
        ("overrun(); sys.exit(3)", 3, True),
        ("pool.submit(overrun).result(); sw.wait()", 1, True),
        ("with suppress(sw.BoundsError): overrun(); sw.wait()", 0, False),
        ("with suppress(sw.BoundsError): pool.submit(overrun).result(); x.numpy()", 0, False),
    ],
)
def test_only_a_fault_that_nobody_heard_of_fails_a_script(ending, status, is_shown):
    done = script(f"""
        from concurrent.futures import ThreadPoolExecutor
        from contextlib import suppress
        add, x, pool = sw.compile(source()).add, sw.zeros(4, "i4"), ThreadPoolExecutor()
        def overrun(): add[5](x)
        {ending}
    """)
    assert (done.returncode, "BoundsError" in done.stderr) == (status, is_shown), done.stderr


def test_memory_stays_flat_over_many_tasks():
    done = script("""
        import asyncio
        add, x = sw.compile(source()).add, sw.zeros(4, "i4")
        async def launch(n):
            add[4 + n % 2](x)
            await asyncio.sleep(0)
        async def main(rounds):
            for _ in range(rounds): await asyncio.gather(*map(launch, range(100)))
        asyncio.run(main(5))
        before = resident()
        asyncio.run(main(100))
        print(resident() - before, x.numpy(wait=False)[0] > 10_000)
    """)
    growth, has_run = done.stdout.split()
    assert float(growth) < 4 and has_run == "True" and done.returncode == 1


def test_memory_stays_flat():
    done = script("""
        add, x, host = sw.compile(source()).add, sw.zeros(64, "i4"), np.zeros(64, "i4")
        devices = [sw.Device("cpu"), sw.Device("cpu/counts=1/0")]
        def launch(n): add[64](x) if n % 10 else add[64](host)
        def queue(n): add[64](sw.empty(64 + n % 999, "i4"))
        def switch(n):
            with sw.using(devices[n % 2]): add[64](x)
        def recompile(n): sw.compile(source(n)).add[64](x)
        def fill(n): sw.zeros(1000, "i4")
        steps = {launch: 100_000, queue: 100_000, fill: 50_000, switch: 10_000, recompile: 300}
        for step, count in steps.items():
            for n in range(count // 10): step(count + n)
            before = resident()
            for n in range(count): step(n)
            print(step.__name__, resident() - before)
    """)
    growth = {name: float(mib) for name, mib in map(str.split, done.stdout.splitlines())}
    assert len(growth) == 5, done.stderr
    assert max(growth.values()) < 4, growth


def test_a_kernel_that_needs_what_the_device_lacks_is_refused_alone(monkeypatch):
    cpu = sw.Device("cpu")
    monkeypatch.setattr(cpu.handle, "aspects", cpu.aspects - {"fp64"})
    with sw.using(cpu):
        module = sw.compile("""
            SYCL_KERNEL void wide(float *x) { *x = *x * 0.1 + 0.2; }
            SYCL_KERNEL [[sycl::reqd_sub_group_size(3)]] void odd(sycl::nd_item<1>, float *x) {}
            SYCL_KERNEL void narrow(float *x) { *x = 2; printf("%f", *x); }
        """)
        x = np.zeros(1, np.float32)
        with pytest.raises(sw.KernelError, match=r"wide cannot run on .*: it needs fp64"):
            module.wide(x)
        with pytest.raises(sw.KernelError, match=r"odd cannot run on .* sub-groups of 3"):
            module.odd[3](x)
        module.narrow(x)
    assert x[0] == 2


def test_the_runtime_loads_spirv_itself_as_level_zero_devices_need():
    cpu = sw.Device("cpu")
    (image,) = build(make_source("SYCL_KERNEL void k(int *x) {}")).images
    guarded = guard(image, cpu.handle.target, Pins(), checked=True)
    (entry,) = cpu.queue.load(guarded.code, [image.kernels[0].entry])
    assert entry.max_group_size == cpu.info["max_work_group_size"]


def test_kernels_compile_on_a_python_without_memfd_create():
    done = script("""
        vars(os).pop("memfd_create", None)  # as in conda-forge's builds
        x = np.zeros(2, "i4")
        sw.compile(source(os.getpid())).add[2](x)
        print(x[0] == os.getpid())
    """)
    assert done.stdout == "True\n", done.stderr
