"""What to write instead, for the slips whose compiler message does not say."""

from __future__ import annotations

import re

from sycl_widgets.compiler.lexing import code_only

_PYTHON_COMMENT = re.compile(r"(^|\s)#(\s|$)|[;{}]\s*#")
_ON_AN_INDEX = re.compile(r"(ambiguous|invalid operands|no match).*'(const )?sycl::(id|item)<")
_INDEX_NAME = re.compile(r"\b(?:id|item)\s*<[^<>]*>\s*&?\s*(\w+)")

# By the header that gives the error: the user's words that lead there, and what to do.
_HOST_ONLY = {
    r"[io]*stream(\.tcc)?|.*_ios\.\w+": (
        r"\b(cout|cerr|clog|endl|flush|\w*stringstream|[io]?fstream)\b",
        "C++ streams work only on the host: print with printf",
    ),
    r"(basic_)?string.*": (
        r"\b(to_string|string|sto[dfil]+)\b",
        "strings work only on the host: print with printf, and pass text as an array",
    ),
    r"cmath|random\.(h|tcc)": (
        r"\b(\w+_distribution|generate_canonical)\b",
        "the distributions of <random> work only on the host: draw numbers with sw::random",
    ),
}


def cure(message: str, text: str, line: int) -> str:
    """For an error on that line of a user's file. Nothing, for most."""
    if _ON_AN_INDEX.search(message):
        words = re.findall(r"\w+", _line(text, line))
        name = next((name for name in _INDEX_NAME.findall(text) if name in words), "i")
        return f"'{name}' is an index and not a number: write {name}[0]"
    called = re.fullmatch(r"call to '(\w+)' is ambiguous", message)
    if called and f"sycl::{called[1]}" in _line(text, line):
        return "give it arguments of one type: convert an index or an integer, as in float(i[0])"
    if "thread-local storage" in message:
        return "each work-item has its own local variables: use one, or an element of an array"
    if message == "invalid preprocessing directive" or (
        "file not found" not in message and _PYTHON_COMMENT.search(code_only(_line(text, line)))
    ):
        return "a comment starts with //, not with #"
    return ""


def host_only_use(header: str) -> tuple[str, str] | None:
    """For an error inside a standard header: a pattern for the user's line, and the cure.

    The compiler finds these as it emits a function, and no longer knows who called that.
    """
    return next((use for names, use in _HOST_ONLY.items() if re.fullmatch(names, header)), None)


def _line(text: str, number: int) -> str:
    return "".join(text.split("\n")[number - 1 : number])
