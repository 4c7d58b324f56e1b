"""Tab completion in a cell of C++."""

from __future__ import annotations

import re

from sycl_widgets.compiler.lexing import code_only
from sycl_widgets.magics import cpp_names

Completions = tuple[str, str, list[str]]  # the text to replace, and the kind and list of candidates

_TYPED = re.compile(r"(?:(\w+)\s*(\(\s*\))?\s*(::|\.|->)\s*(?:template\s+)?)?(\w*)\Z")
_TYPE = r"\b(\w+)\s*+(?:<(?:[^<>;{}]|<[^<>;{}]*>)*+>)?[\s&*]*+(?:const[\s&*]+)?"
_RESULT_TYPES = {"get_group": "group", "get_sub_group": "sub_group"}


def complete_cpp(magic_line: str, before: str, after: str) -> Completions:
    """`before` and `after` are the cell's body on either side of the cursor."""
    code = code_only(f"{before}@{after}")
    typed = _TYPED.search(code[: len(before)].rpartition("\n")[2])
    assert typed is not None
    owner, call, operator, fragment = typed.groups()
    if code[len(before)] != "@":  # in a comment or a string
        return re.split(r"\W", before)[-1], "text", []
    if operator == "::":
        is_program = magic_line.split()[0] != "%%sycl_kernel"
        return fragment, "name", cpp_names.in_namespace(owner, is_program)
    if operator:
        kind = _RESULT_TYPES.get(owner, "") if call else _type_of(owner, code[: len(before)])
        if members := cpp_names.members_of(kind):
            return fragment, "function", members
    words = re.findall(r"\b[A-Za-z_]\w*", code[: len(before) - len(fragment)] + code[len(before) :])
    if operator:
        return fragment, "name", sorted(set(words) - {*cpp_names.KEYWORDS}) if fragment else []
    is_opencl = "opencl" in magic_line.lower()
    starters = cpp_names.OPENCL if is_opencl else cpp_names.STARTERS
    return fragment, "name", [*sorted(set(words)), *starters, *cpp_names.KEYWORDS]


def _type_of(variable: str, code: str) -> str:
    """The class in its last declaration, without a namespace or template arguments."""
    declared = rf"{_TYPE}\b{variable}\s*(?=[,;=(){{])"
    for match in reversed(list(re.finditer(declared, code))):
        if match[1] == "auto":
            source = re.match(r"=\s*\w+\.(\w+)\(\s*\)\s*;", code[match.end() :])
            return _RESULT_TYPES.get(source[1], "") if source else ""
        if cpp_names.members_of(match[1]):
            return match[1]
    return ""
