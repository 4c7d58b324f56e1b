"""What is asked of a compiler."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from sycl_widgets.compiler import cell_headers
from sycl_widgets.compiler.inputs import Headers
from sycl_widgets.errors import CompileError

LANGUAGES = ("sycl", "opencl")
LARGEST_SOURCE = 8 << 20
ANY_RANGE = "-fno-sycl-id-queries-fit-in-int"

_FOLDER_FLAGS = ("-I", "-iquote", "-isystem", "-idirafter", "--embed-dir=")
_FILE_FLAGS = ("-include", "-imacros")
# The worker would know these only as they were when it started.
SEARCH_VARIABLES = {"CPATH": "-I", "CPLUS_INCLUDE_PATH": "-isystem"}


@dataclass(frozen=True)
class Source:
    """Everything that decides what a compile gives, so it is the same on any device or host."""

    text: str | bytes  # bytes are SPIR-V
    lang: str  # "sycl", "opencl" or "spirv"
    name: str  # what messages call it
    options: tuple[str, ...] = ()  # each joined to its value: "-DN=4", "-I/absolute/path"
    checked: bool = True
    headers: Headers = field(default_factory=dict, hash=False)  # as earlier builds found them
    cell_headers: tuple[str, ...] = ()  # the names of those among them that are cells


@dataclass(frozen=True)
class Variant:
    """One kernel of a SYCL source, built another way than with the rest."""

    name: str  # with its template arguments, if it has any
    local_arguments: tuple[int, ...] = ()
    sharded: bool = False


def make_source(
    text: str | bytes,
    *,
    lang: str = "sycl",
    options: str | Iterable[str] = (),
    checked: bool = True,
    name: str = "source",
    directory: Path | None = None,
) -> Source:
    """Check a request, and spell out where its headers are looked for."""
    if not isinstance(text, str | bytes):
        raise TypeError(
            f"the source must be text, a Path, or bytes of SPIR-V, not {type(text).__name__}"
        )
    _refuse_if_large(len(text), name)
    if isinstance(text, bytes):
        return Source(text, "spirv", name, checked=checked)
    if lang.strip().lower() not in LANGUAGES:
        raise ValueError(f"lang is 'sycl' or 'opencl', not {lang!r}")
    if re.fullmatch(r"[\w./~-]+\.(cpp|cc|cxx|cl|spv)", text):
        raise CompileError(
            f"a string is taken as the source itself. For a file, pass Path({text!r})."
        )
    if "\0" in text:
        raise CompileError(f"{name} has NUL characters, as a UTF-16 file does. Save it as UTF-8.")
    text = (
        text.encode(errors="replace")
        .decode()
        .removeprefix("\ufeff")
        .replace("\r\n", "\n")
        .replace("\r", "\n")
    )
    flags = _join_values(shlex.split(options) if isinstance(options, str) else options)
    lang = lang.strip().lower()
    # Where it cannot matter, the folder stays out of the key of the cache.
    if any(flag.startswith((*_FOLDER_FLAGS, *_FILE_FLAGS)) for flag in flags) or (
        re.search("include|import|embed", text) and '"' in text + "".join(flags)
    ):
        beside = (directory or Path()).resolve()
        flags += [f"-iquote{beside}", *([f"--embed-dir={beside}"] if "embed" in text else [])]
    for variable, flag in SEARCH_VARIABLES.items():
        if (folders := os.environ.get(variable)) and (lang == "sycl" or flag == "-I"):
            flags += [f"{flag}{Path(folder).resolve()}" for folder in folders.split(os.pathsep)]
    return with_cell_headers(Source(text, lang, name, tuple(flags), checked))


def with_cell_headers(source: Source) -> Source:
    """With the headers from cells that it may include, as they are now."""
    assert isinstance(source.text, str)
    if not (needed := cell_headers.needed_by(source.text)):
        return source
    searched = f"-iquote{cell_headers.FOLDER}"
    return replace(
        source,
        options=(searched, *(option for option in source.options if option != searched)),
        headers=source.headers | {f"{cell_headers.FOLDER}/{n}": text for n, text in needed.items()},
        cell_headers=tuple(needed),
    )


def for_any_range(source: Source) -> Source:
    """As SYCL is compiled otherwise, it counts on a range that fits an int."""
    return (
        replace(source, options=(*source.options, ANY_RANGE)) if source.lang == "sycl" else source
    )


def folders_in(options: Iterable[str]) -> list[str]:
    """Where those options have the compiler look for headers."""
    return [
        option.removeprefix(flag)
        for option in options
        for flag in _FOLDER_FLAGS
        if option.startswith(flag)
    ]


def read_source(
    path: str | os.PathLike[str],
    *,
    lang: str | None = None,
    options: str | Iterable[str] = (),
    checked: bool = True,
) -> Source:
    """The source in a file. Its suffix tells the language: .spv, .cl, or else SYCL."""
    file = Path(path).expanduser()
    try:
        _refuse_if_large(file.stat().st_size, file.name)
        with file.open("rb") as stream:
            data = stream.read(LARGEST_SOURCE + 1)
    except OSError as error:
        raise CompileError(f"cannot read {file.absolute()}: {error.strerror}.") from None
    suffix = file.suffix.lower()
    return make_source(
        data if suffix == ".spv" else data.decode("utf-8-sig", "replace"),
        lang=lang or ("opencl" if suffix == ".cl" else "sycl"),
        options=options,
        checked=checked,
        name=file.name,
        directory=file.parent,
    )


def _refuse_if_large(size: int, name: str) -> None:
    if size > LARGEST_SOURCE:
        raise CompileError(
            f"{name} is over the limit of {LARGEST_SOURCE >> 20} MiB of source. "
            "Pass tables of data as arrays."
        )


def _join_values(options: Iterable[str]) -> list[str]:
    joined = []
    remaining = iter(options)
    for option in remaining:
        if not isinstance(option, str):
            raise TypeError(f"each option is a string such as '-DN=4', not {option!r}")
        flags = ("-D", "-U", *_FOLDER_FLAGS, *_FILE_FLAGS)
        flag = next(filter(option.startswith, flags), None)
        if flag is None:
            joined.append(option)
            continue
        value = option.removeprefix(flag).strip() or str(next(remaining, ""))
        if not value:
            raise CompileError(f"the option {flag} needs a value, as in -DN=4 or -Iinclude.")
        if flag in _FOLDER_FLAGS or (flag in _FILE_FLAGS and Path(value).is_file()):
            value = str(Path(value).expanduser().resolve())
        joined.append(flag + value)
    return joined
