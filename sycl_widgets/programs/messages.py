"""What the compilers said of a program's file, about the user's own lines and each thing once."""

from __future__ import annotations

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


def failure(source: Source, log: str) -> str:
    """Why a compile failed."""
    shown = said(source, log)
    if not errors(parse_log(log)):
        return f"{shown}\nthe compiler failed: {log.strip()[-2000:]}".strip()
    if "unknown type name 'SYCL_KERNEL'" in shown or "undeclared identifier 'sw'" in shown:
        shown += (
            "\nIn a program, SYCL_KERNEL and sw::view need #include <sw/kernel.hpp>. Kernels that "
            "Python launches go under %%sycl_kernel."
        )
    return shown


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
