from collections.abc import Callable

from sycl_widgets._native.claims import Prover
from sycl_widgets._native.queue import Entry
from sycl_widgets.reports.legend import Legend

class Pinned:
    @property
    def entry(self) -> Entry: ...
    @property
    def legend(self) -> Legend: ...
    @property
    def words(self) -> tuple[tuple[int, int], ...]: ...
    @property
    def global_size(self) -> tuple[int, ...]: ...
    @property
    def local_size(self) -> tuple[int, ...]: ...
    @property
    def doubts(self) -> tuple[int, ...] | None: ...

class Pinning:
    builds: list[Pinned]
    hot: float
    def __init__(
        self, sizes: dict[int, int], on_hot: Callable[[Pinning, Pinned], object]
    ) -> None: ...
    def offer(
        self, pinned: Pinned, entry: Entry | None, legend: object, prover: Prover | None
    ) -> None: ...

def set_eager(eager: bool) -> None: ...
