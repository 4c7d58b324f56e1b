"""From a cell's text to its result, against the stock JIT with <sycl/sycl.hpp> and --auto-pch."""

from __future__ import annotations

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from IPython.core.interactiveshell import InteractiveShell

import sycl_widgets as sw
from benchmarks.harness import Comparison, Samples, in_turns
from benchmarks.stock_sycl import StockSycl

N = 1024
ATOMIC = "sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>"
# With x = 1 and a = 2, each body leaves 2 + EDIT in y.
BODIES = {
    "plain": ("y[i] = a * x[i] + EDIT;", 10),
    "maths": ("y[i] = a * sycl::exp(x[i] - 1) * sycl::cos(x[i] - 1) + EDIT;", 5),
    "atomics": (f"{ATOMIC}(y[i]).store(a * x[i] + EDIT);", 5),
    "group algorithms": (
        "y[i] = a * sycl::reduce_over_group(it.get_group(), x[i], sycl::maximum<>()) + EDIT;",
        5,
    ),
}

_FRESH_NOTEBOOK = """
import sys, time, numpy as np
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.run_cell("%load_ext sycl_widgets\\n%sycl_select cpu").raise_error()
shell.push({"x": np.ones(1024, "f4"), "y": np.zeros(1024, "f4")})
if sys.argv[2] == "tree":
    from sycl_widgets.kernels import warm_up
    warm_up()  # as the explorer does, once a browser has drawn it
    time.sleep(2)
start = time.perf_counter()
shell.run_cell(sys.argv[1]).raise_error()
shell.run_cell("run[1024](2.0, x, y)").raise_error()
print(time.perf_counter() - start)
assert (shell.user_ns["y"] == 2).all()
"""

_edits = itertools.count(1)


def source_of(body: str) -> str:
    in_groups = "it." in body
    index = "sycl::nd_item<1> it" if in_groups else "sycl::id<1> i"
    start = "const size_t i = it.get_global_id(0); " if in_groups else ""
    parameters = f"{index}, float a, sw::view<const float> x, sw::view<float> y"
    return f"SYCL_KERNEL void run({parameters}) {{ {start}{body} }}"


def measure() -> list[Comparison]:
    sw.select("cpu")
    stock = StockSycl(N)
    x, y = stock.x, stock.y
    x[:] = 1
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext sycl_widgets")
    shell.push({"x": x, "y": y})

    def by_magic(body: str) -> None:
        shell.run_cell(f"%%sycl_kernel\n{source_of(body)}").raise_error()
        shell.run_cell(f"run[{N}](2.0, x, y)").raise_error()

    def by_python(body: str) -> None:
        sw.compile(source_of(body)).run[N](2.0, x, y)

    def by_stock(body: str) -> None:
        stock.compile(body)
        stock.launch(2.0)

    def edited(run: Callable[[str], None], body: str) -> Callable[[], None]:
        def once() -> None:
            edit = next(_edits)
            run(body.replace("EDIT", str(edit)))
            np.testing.assert_allclose(y, 2 + edit, rtol=1e-6)

        return once

    rows = []
    for name, (body, target) in BODIES.items():
        ways = {"stock": by_stock, "magic": by_magic, "sw.compile": by_python}
        times = in_turns({way: edited(run, body) for way, run in ways.items()}, rounds=7)
        rows += [
            Comparison(
                f"Changed source to result, {name}, {way}",
                times[way],
                "stock JIT",
                times["stock"],
                target,
            )
            for way in ("magic", "sw.compile")
        ]
    peer = rows[0].peer
    return [
        *rows,
        Comparison("First cell ever: no worker, empty cache", _fresh(), "warm stock JIT", peer),
        Comparison(
            "The same, 2 s after showing the tree", _fresh(tree=True), "warm stock JIT", peer
        ),
        Comparison(
            "Unchanged cell, restarted notebook", _fresh(cached=True), "stock JIT", peer, 50
        ),
        Comparison("`sycl-widgets compile`, empty cache", _command_line(), "warm stock JIT", peer),
    ]


def _output(*arguments: str, cache: str) -> str:
    environment = {**os.environ, "SYCL_WIDGETS_CACHE": cache}
    return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)


def _fresh(*, cached: bool = False, tree: bool = False) -> Samples:
    cell = "%%sycl_kernel\n" + source_of(BODIES["plain"][0].replace("EDIT", "0"))
    with tempfile.TemporaryDirectory() as folder:
        caches = [folder if cached else f"{folder}/{turn}" for turn in range(6)]
        outputs = [_output("-c", _FRESH_NOTEBOOK, cell, "tree" * tree, cache=c) for c in caches]
    return [float(output.split()[-1]) for output in outputs[1:]]


def _command_line() -> Samples:
    samples = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "run.cpp")
        file.write_text(source_of(BODIES["plain"][0].replace("EDIT", "0")))
        for turn in range(5):
            start = time.perf_counter()
            said = _output("-m", "sycl_widgets", "compile", str(file), cache=f"{folder}/{turn}")
            samples.append(time.perf_counter() - start)
            assert said.startswith("run ->")
    return samples
