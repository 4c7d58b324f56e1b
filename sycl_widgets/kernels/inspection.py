"""What `kernel.check` and `kernel.explain` are, until they have their range and arguments."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sycl_widgets._native.geometry import require_range
from sycl_widgets.kernels.definition import Definition


@dataclass(frozen=True)
class Inspection:
    """Launch it like the kernel. It runs on copies, so your arrays do not change."""

    _kernel: Definition
    _verb: str
    _run: Callable[[Definition, object, tuple[Any, ...]], Any]
    _sizes: object = None

    def __getitem__(self, sizes: Any) -> Inspection:
        require_range(sizes)
        return replace(self, _sizes=sizes)

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return self._run(self._kernel, self._sizes, self._kernel.in_order(arguments, named))

    __iter__ = None

    def __repr__(self) -> str:
        sizes = "[range]" if self._sizes is None else f"[{self._sizes}]"
        name = self._kernel.signature.name
        return f"<{name}.{self._verb}{sizes}: call it with its arguments to run it>"
