"""Refuses calls into the host's libraries, which a CPU driver would make in the user's process."""

from __future__ import annotations

import re

from sycl_widgets.compiler.driver_log import HEAP, STREAMS, lacking
from sycl_widgets.compiler.spirv.uses import linked_symbols, quote_first_use
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv.binary import Binary

_IMPORTED = 1
# The names of a driver's own functions start with an underscore.
_HOST_LIBRARY = re.compile(rf"(?!sw_)[a-z]\w*|_[eE]xit|__(assert|cxa_)\w*|_Z[nd][wal]\w*|{STREAMS}")


def refuse_host_calls(module: Binary) -> None:
    imported = [name for name, (_, kind) in linked_symbols(module).items() if kind == _IMPORTED]
    if symbols := list(filter(_HOST_LIBRARY.fullmatch, imported)):
        cure = (
            "Use an array of a fixed size, or pass one for scratch space."
            if any(re.fullmatch(HEAP, symbol) for symbol in symbols)
            else "To print, use printf; to give up, use assert and return."
        )
        raise CompileError(
            f"no device can run this: {lacking(symbols)} {cure}{quote_first_use(module, symbols)}"
        )
