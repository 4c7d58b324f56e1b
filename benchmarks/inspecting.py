"""What `kernel.check` and `kernel.explain` take, against the launch itself."""

from __future__ import annotations

import io
from contextlib import redirect_stdout
from functools import partial

import sycl_widgets as sw
from benchmarks.dialects import in_sycl
from benchmarks.harness import Comparison, in_turns
from benchmarks.problems import tuned_on

NAMES = ("5 x 5 convolution", "tiled transpose", "prefix sums in groups")


def measure() -> list[Comparison]:
    sw.select("cpu")
    rows = []
    for problem in (each for each in tuned_on(1) if each.name in NAMES):
        kernel = sw.compile(in_sycl(problem)).run
        sizes = sw.nd_range(problem.range, problem.group) if problem.group else problem.range
        arguments = *problem.sizes.values(), *problem.inputs.values(), problem.out
        ways = {"launch": kernel, "check": kernel.check, "explain": kernel.explain}
        with redirect_stdout(io.StringIO()):
            calls = {name: partial(way[sizes], *arguments) for name, way in ways.items()}
            times = in_turns(calls, rounds=2)
        rows += [
            Comparison(f"{name}, {problem.name}", times[name], "its launch", times["launch"])
            for name in ("check", "explain")
        ]
    return rows
