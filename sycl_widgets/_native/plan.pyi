from typing import Any

from sycl_widgets._native.queue import Entry
from sycl_widgets._native.stream import Stream
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.kernels.binding import Binder

class Launches:
    @property
    def kernel(self) -> str: ...
    @property
    def range(self) -> tuple[int, ...]: ...
    @property
    def count(self) -> int: ...

class Plan:
    def __init__(
        self,
        stream: Stream,
        entry: Entry,
        signature: Signature,
        binders: tuple[Binder, ...],
        sharded: bool,
    ) -> None: ...
    @property
    def stream(self) -> Stream: ...
    @property
    def signature(self) -> Signature: ...
    @property
    def binders(self) -> tuple[Binder, ...]: ...
    @property
    def dtypes(self) -> list[Any]: ...
    def launch(
        self,
        sizes: object,
        arguments: tuple[object, ...],
        *,
        attend: bool,
        first_row: int = 0,
        rows: int = ...,
    ) -> None: ...
    def check_range(self, sizes: object) -> tuple[int, ...]: ...
