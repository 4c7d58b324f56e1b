from collections.abc import Sequence
from typing import SupportsIndex

_Sizes = SupportsIndex | Sequence[SupportsIndex]

class Range:
    def __init__(self, global_size: _Sizes, local_size: _Sizes) -> None: ...
    @property
    def global_size(self) -> tuple[int, ...]: ...
    @property
    def local_size(self) -> tuple[int, ...]: ...
