"""What is to be built: a command line's files and options, sorted by whom they are for."""

from __future__ import annotations

import glob
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sycl_widgets.compiler.inputs import DEVICE_HEADERS
from sycl_widgets.compiler.source import Source, make_source, read_source
from sycl_widgets.errors import CompileError

_TAKE_A_VALUE = {
    *("-D", "-U", "-I", "-L", "-l", "-iquote", "-isystem", "-idirafter", "-include", "-imacros"),
    "--compiler",
}
_NO_PROGRAM = re.compile(r"-[cES]|-o.*|-M\w*|-shared|-fsyntax-only")
_MISTAKEN = {
    "--device": "Select the device first, with %sycl_select or ONEAPI_DEVICE_SELECTOR.",
    **dict.fromkeys(("-h", "--help", "--version"), "See `%sycl?` or `sycl-widgets run --help`."),
}
_COMPILERS = ("icpx", "icx", "dpcpp", "acpp", "clang++", "g++")


@dataclass(frozen=True)
class Request:
    sources: tuple[Source, ...]  # each with the options for its compiler
    link_options: tuple[str, ...]
    compiler: Path | None  # the user's own
    force: bool


def get_include() -> str:
    """The folder of <sw/kernel.hpp>, with which any SYCL compiler takes a file of kernels."""
    return str(DEVICE_HEADERS.with_name("include"))


def split_arguments(words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The words for the build, and those after `--`, which are the program's."""
    end = [*words, "--"].index("--")
    return words[:end], words[end + 1 :]


def make_request(words: Iterable[str], text: str | None = None, name: str = "source") -> Request:
    """`words` are options and files, as a compiler takes them. `text` is one more source."""
    files, options, link_options, compiler, force = [], [], [], None, False
    for word in _joined(words):
        if not word.startswith("-") and word.endswith((".o", ".a", ".so")):
            link_options.append(str(Path(word).expanduser().absolute()))
        elif not word.startswith("-"):
            files += _matching(word)
        elif word == "--force":
            force = True
        elif word.startswith("--compiler"):
            compiler = _find_compiler(word.removeprefix("--compiler").removeprefix("="))
        elif word.startswith("-L"):
            folder = Path(word[2:]).expanduser().resolve()
            link_options += [f"-L{folder}", "-Xlinker", f"-rpath={folder}"]
        elif word.startswith(("-l", "-Wl,")):
            link_options.append(word)
        elif word.partition("=")[0] in _MISTAKEN:
            raise CompileError(f"{word} is no option here. {_MISTAKEN[word.partition('=')[0]]}")
        elif _NO_PROGRAM.fullmatch(word):
            raise CompileError(
                f"{word} is not for a program that is to run here. For an executable, use "
                "`sycl-widgets build FILE -o EXE`."
            )
        else:
            options.append(word)
    sources = [] if text is None else [make_source(text, options=options, name=name)]
    sources += (_read(file, options) for file in files)
    if not sources:
        raise CompileError("there is no source: name a file, or write a cell under %%sycl.")
    return Request(tuple(sources), tuple(link_options), compiler, force)


def _joined(words: Iterable[str]) -> Iterable[str]:
    """Each option with its value."""
    remaining = iter(words)
    for word in remaining:
        if not isinstance(word, str | os.PathLike):
            raise TypeError(f"each option is a string such as '-DN=4', not {word!r}")
        if word in _TAKE_A_VALUE:
            if not (value := str(next(remaining, ""))):
                raise CompileError(f"the option {word} needs a value.")
            word = f"{word}{value}"
        yield os.fspath(word)


def _matching(file: str) -> list[str]:
    """No shell has seen a magic's `*.cpp`."""
    path = Path(file).expanduser()
    return [file] if path.exists() else sorted(glob.glob(str(path))) or [file]  # noqa: PTH207


def _read(file: str, options: list[str]) -> Source:
    if Path(file).suffix.lower() in (".cl", ".spv"):
        raise CompileError(f"{file} holds kernels, and is no program. Use %sycl_kernel {file}.")
    if file.startswith(("<", ">", "|", "&", "2>")):
        raise CompileError(f"{file} needs a shell, as in `!sycl-widgets run main.cpp < in > out`.")
    if file in _COMPILERS:
        raise CompileError(f"give only files and options. To build with {file}: --compiler {file}")
    if not Path(file).suffix and not Path(file).expanduser().exists():
        raise CompileError(f"there is no file {file}. A program's arguments go after `--`.")
    return read_source(file, options=options)


def _find_compiler(name: str) -> Path:
    found = shutil.which(Path(name).expanduser() if "/" in name and name[0] == "~" else name)
    if found is None:
        raise CompileError(
            f"--compiler: there is no program {name!r}. Give the path of your icpx, clang++ or "
            "acpp, or leave the option out."
        )
    return Path(found).absolute()  # not resolved, as a compiler goes by the name that it is called
