"""Turns a compiler's log into messages about the user's own lines, and nothing else."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sycl_widgets.compiler import hints
from sycl_widgets.compiler.inputs import Headers
from sycl_widgets.compiler.lexing import code_only
from sycl_widgets.errors import CompileError

MOST_SHOWN = 10

_LINE = re.compile(
    r"^\s*(?:(?P<path>[^\n]*?):(?P<line>\d+):(?P<column>\d+): )?"
    r"(?:fatal )?(?P<severity>error|warning|note): (?P<message>.*)",
    re.MULTILINE,
)
_IDLE_NOTE = re.compile("SYCL_KERNEL|built-in candidate")
_INCLUDED = re.compile(r"^\s*In file included from (.*):(\d+):$", re.MULTILINE)


@dataclass
class Diagnostic:
    path: str
    line: int
    column: int  # in bytes; 0 for the line as a whole
    severity: str
    message: str
    notes: list[Diagnostic] = field(default_factory=list)
    included_from: list[tuple[str, int]] = field(default_factory=list)  # outermost first


@dataclass(frozen=True)
class UserFile:
    name: str
    text: str


def parse_log(log: str) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    read = 0
    for match in _LINE.finditer(log):
        path, line, column, severity, message = match.groups()
        diagnostic = Diagnostic(
            os.path.normpath(path or ""), int(line or 0), int(column or 0), severity, message
        )
        includes = _INCLUDED.findall(log[read : (read := match.start())])
        diagnostic.included_from = [(os.path.normpath(p), int(n)) for p, n in includes]
        if severity != "note":
            found.append(diagnostic)
        elif found:
            found[-1].notes.append(diagnostic)
    return found


def errors(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    return [d for d in diagnostics if d.severity == "error"]


def in_users_terms(
    diagnostics: Sequence[Diagnostic],
    files: Mapping[str, UserFile],
    generated: Mapping[tuple[str, int], tuple[str, int]],
) -> list[Diagnostic]:
    """Move each message to the user's line that caused it. `generated` maps our lines to theirs."""
    theirs: list[Diagnostic] = []
    ours: dict[object, Diagnostic] = {}
    for diagnostic in diagnostics:
        places = [diagnostic, *diagnostic.notes]
        own = [place for place in places if place.path in files]
        origin = next(filter(None, (generated.get((p.path, p.line)) for p in places)), None)
        severity, message = diagnostic.severity, _plain(diagnostic.message)
        if diagnostic.path not in files and diagnostic.message == "expected '}'" and own:
            # Our lines follow the user's, so an open brace makes nonsense of them.
            if any(d.message == "unterminated conditional directive" for d in theirs):
                return theirs  # that is what took the brace away
            brace = own[0]
            return [Diagnostic(brace.path, brace.line, brace.column, "error", "'{' is not closed")]
        if diagnostic.path in files or (own and not origin):
            notes = [n for n in own[1:] if not _IDLE_NOTE.search(n.message)]
            theirs.append(
                Diagnostic(own[0].path, own[0].line, own[0].column, severity, message, notes)
            )
        elif severity == "error" and origin:
            ours.setdefault(origin, Diagnostic(*origin, 0, severity, message))
        elif severity == "error":
            ours.setdefault(None, _out_of_library(diagnostic, files))
    # Mistakes in the user's lines set off more in ours.
    return theirs if errors(theirs) else theirs + list(ours.values())


def _out_of_library(error: Diagnostic, files: Mapping[str, UserFile]) -> Diagnostic:
    """For an error in a library's header, with no note that leads back to the user."""
    header, message = Path(error.path).name, _plain(error.message)
    if use := hints.host_only_use(header):
        path, line = first_line_with(use[0], files)
        if line:
            return Diagnostic(path, line, 0, "error", f"{use[1]} ({message})")
    for path, line in reversed(error.included_from):
        if path in files:
            said = f"a kernel uses code from this header that no device can run ({message})"
            return Diagnostic(path, line, 0, "error", said)
    return Diagnostic("", 0, 0, "error", message)


def first_line_with(pattern: str, files: Mapping[str, UserFile]) -> tuple[str, int]:
    """Its file and number, or ("", 0). Comments, directives and `using` lines do not count."""
    for path, file in files.items():
        for number, line in enumerate(code_only(file.text).split("\n"), 1):
            if re.search(pattern, line) and not re.match(r"\s*(#|using\b)", line):
                return path, number
    return "", 0


def render(diagnostics: Sequence[Diagnostic], files: Mapping[str, UserFile]) -> str:
    groups = ([d, *d.notes[:4]] for d in sorted(diagnostics, key=lambda d: d.severity != "error"))
    distinct = {tuple((p.path, p.line, p.column, p.message) for p in g): g for g in groups}
    # Drawing one takes a pass over its file, and a pasted table can set off 100,000.
    blocks = [
        "\n".join(_render_one(part, files) for part in group)
        for group in list(distinct.values())[:MOST_SHOWN]
    ]
    if len(distinct) > MOST_SHOWN:
        blocks.append(f"... and {len(distinct) - MOST_SHOWN} more")
    return "\n".join(blocks)


def _render_one(diagnostic: Diagnostic, files: Mapping[str, UserFile]) -> str:
    said = f"{diagnostic.severity}: {_plain(diagnostic.message)}"
    if diagnostic.path not in files:
        return said
    file = files[diagnostic.path]
    column = f":{diagnostic.column}" if diagnostic.column else ""
    lines = [f"{file.name}:{diagnostic.line}{column}: {said}"]
    for text in file.text.split("\n")[diagnostic.line - 1 : diagnostic.line]:
        before = text.encode()[: max(diagnostic.column - 1, 0)].decode(errors="ignore")
        start = max(len(before) - 100, 0)
        lines.append(f"{diagnostic.line:5} | {text[start : start + 160]}")
        if diagnostic.column:
            lines.append("      | " + re.sub(r"[^\t]", " ", before[start:]) + "^")
    if diagnostic.severity == "error" and (
        cure := hints.cure(diagnostic.message, file.text, diagnostic.line)
    ):
        lines.append(f"hint: {cure}")
    return "\n".join(lines)


def refusal(message: str, path: str, line: int, files: Mapping[str, UserFile]) -> CompileError:
    """An error of our own about a line, in the compiler's form."""
    return CompileError(render([Diagnostic(path, line, 0, "error", message)], files))


def _plain(message: str) -> str:
    message = re.sub(r"^static assertion failed due to requirement '.*?': ", "", message)
    if message.startswith("variable length arrays"):
        return "a kernel needs a constant here: pass scratch space of any other size as an array"
    if "'find_entry'" in message or "template parameter 'Function'" in message:
        return "a kernel cannot be variadic or a non-static member, nor share a template's name"
    return message.replace("sw_printf", "printf").replace("sw::detail::", "")


def user_files(path: str, name: str, text: str, headers: Headers) -> dict[str, UserFile]:
    """The files that messages may point into, by the paths that the compiler knows them under."""
    return {path: UserFile(name, text)} | {
        os.path.normpath(header): UserFile(
            Path(header).name,
            held.encode(errors="surrogateescape").decode("utf-8-sig", "replace").replace("\r", ""),
        )
        for header, held in headers.items()
        if held is not None
    }
