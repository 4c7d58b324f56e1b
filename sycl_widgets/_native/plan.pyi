from collections.abc import Callable

from sycl_widgets._native.claims import Prover
from sycl_widgets._native.memory import Span
from sycl_widgets._native.pinning import Pinned, Pinning
from sycl_widgets._native.queue import Entry
from sycl_widgets._native.stream import Stream
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.kernels.binding import Binder
from sycl_widgets.reports.legend import Legend

class Plan:
    def __init__(
        self,
        stream: Stream,
        signature: Signature,
        binders: tuple[Binder, ...],
        general: Callable[[tuple[int, ...] | None], tuple[Entry, Legend, Prover | None]],
        on_hot: Callable[[Pinning, Pinned], object] | None,
    ) -> None: ...
    @property
    def pinning(self) -> Pinning | None: ...
    @property
    def doubts(self) -> tuple[int, ...] | None: ...
    @property
    def stream(self) -> Stream: ...
    @property
    def signature(self) -> Signature: ...
    @property
    def binders(self) -> tuple[Binder, ...]: ...
    @property
    def entry(self) -> Entry: ...
    @property
    def legend(self) -> Legend: ...
    @property
    def group_size(self) -> tuple[int, ...]: ...
    def launch(
        self,
        sizes: object,
        arguments: tuple[bytes | Span, ...],
        *,
        first_row: int = 0,
        rows: int = ...,
    ) -> None: ...
    def check_range(self, sizes: object) -> tuple[int, ...]: ...
