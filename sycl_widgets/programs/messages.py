"""What the compilers said of a program's file, about the user's own lines and each thing once."""

from __future__ import annotations

import re

from sycl_widgets.compiler.diagnostics import (
    Diagnostic,
    errors,
    in_users_terms,
    parse_log,
    render,
    user_files,
)
from sycl_widgets.compiler.inputs import contents
from sycl_widgets.compiler.source import Source, folders_in

# By what an error and its line look like.
_CURES = {
    r"unknown type name 'SYCL_KERNEL'|undeclared identifier 'sw'": (
        "In a program, SYCL_KERNEL and sw::view need #include <sw/kernel.hpp>. Kernels that "
        "Python launches go under %%sycl_kernel."
    ),
    r"undeclared identifier 'sycl'": "A program needs its own #include <sycl/sycl.hpp>.",
    r"variadic functions\n.*printf|non-const global variable\n.*\b(cout|cerr)\b": (
        "A kernel prints through a sycl::stream: make `sycl::stream out(1024, 256, handler)` in "
        "the command group, and write `out << x` in the kernel."
    ),
    r"&' cannot be used as the type of a kernel parameter": (
        "A kernel captures by value: write [=], not [&]."
    ),
    r"not device copyable|'std::.*' cannot be used as the type of a kernel parameter": (
        "A kernel cannot capture an object that owns memory, such as a std::vector: keep the data "
        "in a sycl::buffer and capture an accessor, or capture a pointer from sycl::malloc_shared."
    ),
    r"redefinition of 'KernelInfo<|same mangled name '_ZTS": (
        "Two kernels have one name, as in parallel_for<class name>: rename one, or leave it out."
    ),
    r"'(omp\.h|mkl\w*\.h|oneapi/mkl.*)' file not found": (
        "OpenMP and oneMKL need a SYCL compiler of your own: name one with --compiler."
    ),
    r"'(?!omp\.h|mkl|oneapi/mkl).*' file not found": (
        "Name the header's folder with -I. If it is a %%sycl_header cell, run that first, and "
        'include it in "quotes".'
    ),
    r"error: (unknown argument|language not recognized)": (
        "The options are Clang's. For those of another compiler, name it with --compiler."
    ),
}
_TOOL_NAME = re.compile(r"^(zig|clang)[\w+-]*: (?=(fatal )?error|warning)", re.MULTILINE)


def failure(source: Source, log: str) -> str:
    """Why a compile failed."""
    log = _TOOL_NAME.sub("", log)
    shown = said(source, log)
    if not errors(parse_log(log)):
        return f"{shown}\nthe compiler failed: {log.strip()[-2000:]}".strip()
    return "\n".join([shown, *(cure for sign, cure in _CURES.items() if re.search(sign, shown))])


def said(source: Source, log: str) -> str:
    assert isinstance(source.text, str)
    found = parse_log(log)
    named = {part.path for each in found for part in (each, *each.notes)}
    folders = tuple(f"{folder}/" for folder in folders_in(source.options))
    headers = {path: contents(path) for path in named if path.startswith(folders)}
    files = user_files(source.name, source.name, source.text, headers | source.headers)
    # SYCL's headers call functions that they themselves deprecate.
    about_them = [each for each in found if each.path in files or each.severity == "error"]
    once: dict[tuple[object, ...], Diagnostic] = {}
    for each in in_users_terms(about_them, files, {}):
        once.setdefault((each.path, each.line, each.column, each.severity), each)
    return render(list(once.values()), files)
