"""Whole programs, against the `icpx` on PATH: the wait after an edit, and the speed of the code."""

from __future__ import annotations

import itertools
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import sycl_widgets as sw
from benchmarks.harness import Comparison, Samples, in_turns

SOURCES = Path(__file__).with_name("whole_programs")
ROUNDS = 3

_edits = itertools.count(1)


def measure() -> list[Comparison]:
    if not (icpx := shutil.which("icpx")):
        print("Skipped: there is no icpx on PATH. conda-forge has it, as dpcpp_impl_linux-64.")
        return []
    sw.select("cpu")
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for name in ("usm", "tiles", "reduction") for row in waits(name, icpx, folder)]
        return [*rows, *speeds(icpx, folder)]


def waits(name: str, icpx: str, folder: str) -> list[Comparison]:
    """Each program prints the number that stands in its text for EDIT."""
    text, file = (SOURCES / f"{name}.cpp").read_text(), Path(folder, f"{name}.cpp")
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext sycl_widgets")

    def by_magic() -> str:
        with capture_output() as shown:
            shell.run_cell(f"%%sycl\n{file.read_text()}").raise_error()
        return shown.stdout

    def by_shell() -> str:
        return _output(sys.executable, "-m", "sycl_widgets", "run", file)

    def edited(run: Callable[[], str], renames: bool = False) -> Callable[[], None]:
        def once() -> None:
            edit = next(_edits)
            named = f"parallel_for<class kernel{edit}>" if renames else "parallel_for"
            file.write_text(text.replace("EDIT", str(edit)).replace("parallel_for", named))
            assert int(run()) == edit

        return once

    def by_icpx() -> None:
        _output(icpx, "-fsycl", "-O2", file, "-o", f"{folder}/theirs")

    ways = {
        "`%%sycl`": edited(by_magic),
        # The build before is then no guide to its kernels.
        "`sw.run`, a new kernel": edited(lambda: sw.run(file.read_text()).stdout, renames=True),
        "shell": edited(by_shell),
    }
    times = in_turns({**ways, "icpx": by_icpx}, rounds=ROUNDS)
    _output(sys.executable, "-m", "sycl_widgets", "build", file, "-o", f"{folder}/ours")
    again = in_turns(
        {"run": lambda: sw.run(file), "bare": lambda: _output(f"{folder}/ours")}, rounds=7
    )
    changed = f"Changed program to its output, {name}"
    return [
        *(Comparison(f"{changed}, {w}", times[w], "icpx's build", times["icpx"], 3) for w in ways),
        Comparison(f"Unchanged, {name}", again["run"], "its bare executable", again["bare"], 0.9),
    ]


def speeds(icpx: str, folder: str) -> list[Comparison]:
    source, theirs = SOURCES / "workloads.cpp", f"{folder}/theirs"
    runtime = f"-Wl,--disable-new-dtags,-rpath,{Path(icpx).resolve().parents[1]}/lib"
    _output(icpx, "-fsycl", "-O2", "-fp-model=precise", runtime, source, "-o", theirs)
    times: dict[str, dict[str, Samples]] = defaultdict(lambda: defaultdict(list))
    checksums: dict[str, float] = {}
    for _ in range(2 * ROUNDS):
        for who, output in {"ours": sw.run(source).stdout, "icpx": _output(theirs)}.items():
            for name, seconds, checksum in (line.split("\t") for line in output.splitlines()):
                times[name][who].append(float(seconds))
                expected = checksums.setdefault(name, float(checksum))
                assert math.isclose(float(checksum), expected, rel_tol=1e-3), name
    return [Comparison(name, t["ours"], "icpx", t["icpx"], 0.9) for name, t in times.items()]


def _output(*command: str | os.PathLike[str]) -> str:
    return subprocess.check_output(command, text=True)
