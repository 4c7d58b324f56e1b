"""The compile options that the magic and the command line share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any


def add_compile_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--lang", choices=["sycl", "opencl"], type=str.lower, help="SYCL, unless the file is a .cl")
    add("-D", dest="macros", action="append", metavar="NAME[=VALUE]", help="define a macro")
    add("-I", dest="folders", action="append", metavar="DIR", help="look for headers there too")
    add("--unchecked", action="store_true", help="no guards: it can crash, and cannot be stopped")
    add("--fast-math", action="store_true", help="let the compiler reorder and approximate")
    add("--force", action="store_true", help="compile even if the cache has this source")


def source_keywords(given: Namespace) -> dict[str, Any]:
    """Those options as keywords of `make_source` and `read_source`."""
    options = [
        *(f"-D{macro}" for macro in given.macros or ()),
        *(f"-I{folder}" for folder in given.folders or ()),
        *(["-ffast-math"] if given.fast_math else []),
    ]
    language = {"lang": given.lang} if given.lang else {}
    return {"options": options, "checked": not given.unchecked, **language}
