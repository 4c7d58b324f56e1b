from collections.abc import Callable, Generator

from sycl_widgets._native.claims import Prover
from sycl_widgets._native.queue import Entry, Lap, Queue
from sycl_widgets.reports.legend import Legend

class Pinned:
    queue: Queue
    entry: Entry
    legend: Legend
    words: tuple[tuple[int, int], ...]
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    doubts: tuple[int, ...] | None
    are_apart: bool
    pins_range: bool
    width: int
    launched: tuple[tuple[int, ...], tuple[int, ...]]
    may_regroup: bool
    def widened(self, width: int) -> Pinned: ...
    def regrouped(self, items: int, row: int, turns: int) -> Pinned: ...
    def through(self, entry: Entry, legend: Legend, prover: Prover | None) -> Pinned: ...
    def take(self, entry: Entry, legend: Legend, prover: Prover | None) -> None: ...
    def start_trials(self, trials: Generator[Pinned | None, Lap | None, Pinned]) -> None: ...

class Pinning:
    builds: list[Pinned]
    hot: float
    general: tuple[Entry, Legend, Prover | None]
    def __init__(
        self, queue: Queue, sizes: dict[int, int], on_hot: Callable[[Pinning, Pinned], object]
    ) -> None: ...
    def offer(self, pinned: Pinned | None) -> None: ...

def set_eager(is_set: bool) -> None: ...
def is_eager() -> bool: ...
def launches_in_tuning() -> int: ...
