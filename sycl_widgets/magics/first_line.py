"""Deals with lines above one of our cell magics. IPython would read the whole cell as Python."""

from __future__ import annotations

import ast
import re

from IPython.core.error import UsageError
from IPython.core.inputtransformer2 import TransformerManager

_MAGIC = re.compile(r"%%sycl\w*")
_COMMENT_OR_BLANK = re.compile(r"\s*(#|//|$)")
# All of a C++ cell down to the end of its magic's line. labextension/cpp_cells.js has the same.
CPP_HEAD = re.compile(
    r"(?:(?:[ \t]*(?:(?:#|//).*)?|%%(?:sycl_select|time|capture)\b.*)\n)*"
    r"(%%sycl(?:_kernel|_header)?\b.*)\n"
)


class MagicFirst:
    """An input transformer that drops comments above the magic, and refuses code there."""

    has_side_effects = True  # keeps IPython from asking it whether a cell is complete

    def __call__(self, lines: list[str]) -> list[str]:
        start = next((n for n, line in enumerate(lines) if _MAGIC.match(line)), 0)
        code = [line for line in lines[:start] if not _COMMENT_OR_BLANK.match(line)]
        if not code:
            return lines[start:]
        if code[0].startswith("%%") or not _is_whole("".join(code)):
            return lines  # ours is inside another magic's body, or inside a string
        raise UsageError(
            f"{lines[start].split()[0]} must be the first line of its cell. Move the code above "
            "it into a cell of its own."
        )


def _is_whole(code: str) -> bool:
    try:
        ast.parse(TransformerManager().transform_cell(code))
    except SyntaxError:
        return False
    return True
