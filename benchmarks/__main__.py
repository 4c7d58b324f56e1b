"""`python -m benchmarks [NAME ...]` measures us and our peers, and prints the ratios."""

from __future__ import annotations

import argparse
import importlib
import os
import subprocess
import sys
import tempfile

import sycl_widgets as sw
from benchmarks.harness import table

NAMES = [
    "compiling",
    "programs",
    "launching",
    "devices",
    "footprint",
    "throughput",
    "typical",
    "neighbours",
    "algorithms",
    "lending",
    "inspecting",
    "explorer",
    "sharding",
    "gpu",
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no benchmark is named {unknown.pop()}; there are {', '.join(NAMES)}")
    if len(names) > 1:
        for device in sw.devices():
            print(
                f"{device.id}: {device.name}, {device.max_compute_units} compute units", flush=True
            )
        # A process for each, so that no peer's threads or drivers outlast their turn.
        runs = [subprocess.run([sys.executable, "-m", "benchmarks", name]) for name in names]
        return int(any(run.returncode for run in runs))
    print(f"\n### {names[0]}\n", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("SYCL_WIDGETS_CACHE", cache)
        comparisons = importlib.import_module(f"benchmarks.{names[0]}").measure()
    if comparisons:
        print(table(comparisons))
    return 0


if __name__ == "__main__":
    sys.exit(main())
