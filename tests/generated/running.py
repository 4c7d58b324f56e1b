"""Runs seeds in child processes, so that a crash or a hang is a failure like any other."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple


class Outcome(NamedTuple):
    seed: int
    language: str
    verdict: str  # the oracle's
    problem: str | None
    is_pinned: bool = False  # whether it also ran in a pinned build


def run_batch(seeds, selector, pin_every):
    outcomes, left = [], list(seeds)
    while left:
        child = _run_child(selector, pin_every, *left)
        told = [json.loads(line) for line in child.stdout.splitlines()]
        outcomes += [Outcome(**each) for each in told if "verdict" in each]
        if child.returncode:
            if not told or "verdict" in told[-1]:
                raise RuntimeError(f"seeds {left} failed between launches:\n{child.stderr[-4000:]}")
            has_hung = child.returncode == -signal.SIGALRM
            problem = (
                "hung" if has_hung else f"crashed ({child.returncode}): {child.stderr[-1500:]}"
            )
            outcomes.append(Outcome(**told[-1], verdict="unknown", problem=problem))
        left = sorted(set(left) - {outcome.seed for outcome in outcomes})
    return outcomes


def _run_child(*arguments):
    with tempfile.TemporaryDirectory() as cache:
        return subprocess.run(
            [sys.executable, "-m", "tests.generated.batch", *map(str, arguments)],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"SYCL_WIDGETS_CACHE": cache},
            capture_output=True,
            text=True,
        )
