"""Refuses calls into the host's C library, which a CPU driver would make in the user's process."""

from __future__ import annotations

import re

from sycl_widgets.compiler.driver_log import lacking
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv.binary import Binary
from sycl_widgets.spirv.codes import Decoration, Op

_IMPORTED = 1
# The names of a driver's own functions start with an underscore.
_C_LIBRARY = re.compile(r"(?!sw_)[a-z]\w*|_[eE]xit|__(assert|cxa_)\w*|_Z[nd][wal]\w*")


def refuse_host_calls(module: Binary) -> None:
    imported = [
        note.text(2)
        for note in module.declared(Op.DECORATE)
        if note.operands[1] == Decoration.LINKAGE and note.operands[-1] == _IMPORTED
    ]
    if symbols := list(filter(_C_LIBRARY.fullmatch, imported)):
        raise CompileError(
            f"no device can run this: {lacking(symbols)} To print, use printf; to give up, use "
            "assert and return."
        )
