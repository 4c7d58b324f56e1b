"""Which of a file's first lines are compiled once, for all files that start like it.

<sycl/sycl.hpp> takes each compiler two seconds, and the rest of a file a tenth of that.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from sycl_widgets.compiler.lexing import without_comments
from sycl_widgets.programs.options import is_library_macro

_SYCL = "#include <sycl/sycl.hpp>\n"
_MACRO = re.compile(r"^[ \t]*#[ \t]*(?:define|undef)[ \t]+(\w+)", re.MULTILINE)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]*)(.)', re.MULTILINE)
_BRINGS_SYCL = re.compile(r"(sycl/|CL/)?sycl\.hpp|sw/kernel\.hpp|oneapi/dpl/\w+")


def prelude_of(text: str) -> str:
    """Empty for a file that has no use for one, or whose macros could not be kept in order."""
    code = without_comments(text).replace("\\\n", "")
    includes = list(_INCLUDE.finditer(code))
    first = next((found for found in includes if _BRINGS_SYCL.fullmatch(found[1])), None)
    if first is None:
        is_indirect = any(found[2] == '"' for found in includes)
        return _SYCL if is_indirect and not sets_library_macros([code]) else ""
    prelude, pending, position = "", "", 0
    for line in code.splitlines(keepends=True):
        macro, include = _MACRO.match(line), _INCLUDE.match(line)
        if macro and is_library_macro(macro[1]):
            pending += f"{line.strip()}\n"
        elif include and _BRINGS_SYCL.fullmatch(include[1]):
            prelude += pending + ("" if prelude else _SYCL)
            prelude += f"#include <{include[1]}>\n" if include[1].startswith("oneapi") else ""
            pending = ""
        elif line.strip() and not (macro or include or line.split()[0] == "#pragma"):
            break
        position += len(line)
    if prelude:
        return prelude
    is_conditional = sets_library_macros([code[position : first.start()]])
    return "" if is_conditional else pending + _SYCL


def sets_library_macros(texts: Iterable[str]) -> bool:
    return any(is_library_macro(name) for text in texts for name in _MACRO.findall(text))
