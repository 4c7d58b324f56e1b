"""Ways to look inside a kernel: `kernel.check`, `kernel.explain` and `kernel??`."""

from __future__ import annotations

import linecache
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from sycl_widgets._native.geometry import require_range
from sycl_widgets.compiler.source import Source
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


def source_holder(source: Source) -> ModuleType:
    """Python's tools take all of a module's file for its source, and read it from `linecache`."""
    text = source.text if isinstance(source.text, str) else "// This kernel came as SPIR-V."
    holder = ModuleType(source.name)
    holder.__file__ = name = f"<kernel source {hash(text) % 2**32:08x}>"
    linecache.cache[name] = len(text), None, f"{text.strip()}\n".splitlines(keepends=True), name
    return holder
