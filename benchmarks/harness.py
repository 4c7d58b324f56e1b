"""What every benchmark shares: sampling in turns, and the table of ratios."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sycl_widgets.kernels.hot import finish_builds
from sycl_widgets.presentation.units import readable_seconds

Samples = list[float]


@dataclass
class Comparison:
    """Our seconds against a peer's. The ratio is the peer's over ours, so more is better."""

    what: str
    ours: Samples
    peer_name: str
    peer: Samples
    target: float | None = None  # the least ratio that we aim for

    @property
    def ratio(self) -> float:
        return statistics.median(self.peer) / statistics.median(self.ours)


def in_turns(
    contenders: Mapping[str, Callable[[], object]], *, rounds: int = 15, per: int = 1
) -> dict[str, Samples]:
    """Seconds for each of the `per` operations in a call, after one call to warm up.

    Taking turns spreads the machine's noise over all contenders alike.
    """
    samples: dict[str, Samples] = {name: [] for name in contenders}
    for turn in range(rounds + 1):
        for name, run in contenders.items():
            # Lets the last contender's thread pool stop spinning.
            time.sleep(0.02)
            start = time.perf_counter()
            run()
            if turn:
                samples[name].append((time.perf_counter() - start) / per)
            finish_builds()  # or the next contender would share the cores with a compiler
    return samples


def repeated(operation: Callable[[], object], times: int) -> Callable[[], None]:
    def run() -> None:
        for _ in range(times):
            operation()

    return run


def table(comparisons: Sequence[Comparison]) -> str:
    """In Markdown: medians, each with half the distance between its quartiles."""
    rows = ["| What | Ours | Peer | Its time | Ratio | Target |", "| --- " * 6 + "|"]
    for c in comparisons:
        target = "" if c.target is None else f"{c.target:g}x" + " missed" * (c.ratio < c.target)
        cells = [c.what, _spread(c.ours), c.peer_name, _spread(c.peer), f"{c.ratio:.2f}x", target]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def _spread(samples: Samples) -> str:
    middle = statistics.median(samples)
    if len(samples) < 3:
        return readable_seconds(middle)
    low, _, high = statistics.quantiles(samples, method="inclusive")
    return f"{readable_seconds(middle)} ±{(high - low) / 2 / middle:.0%}"
