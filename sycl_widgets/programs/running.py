"""`sw.run`, and the build and run that it shares with the magic."""

from __future__ import annotations

import os
import shlex
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sycl_widgets.compiler.limits import limit
from sycl_widgets.errors import ProgramError, SyclWarning
from sycl_widgets.programs import endings, process
from sycl_widgets.programs.building import build
from sycl_widgets.programs.placement import Placement, place, runtime_defaults
from sycl_widgets.programs.request import Request, make_request

_MOST_QUOTED = 2000


@dataclass(frozen=True)
class Output:
    """What a program printed."""

    stdout: str
    stderr: str


def run(
    source: str | Path | Iterable[Path],
    *,
    args: str | Iterable[object] = (),
    options: str | Iterable[str] = (),
) -> Output:
    """Build a standard SYCL program, and run it in a child process on the active device.

    `source` is its text, or the path of its file, or several paths. `options` are the compiler's,
    such as "-DN=4", "-Iinclude" or "-lm". A failing status or a signal raises `ProgramError`.
    """
    words = shlex.split(options) if isinstance(options, str) else list(options)
    if isinstance(source, str):
        request = make_request(words, source)
    else:
        request = make_request([*words, *_files(source)])
    arguments = shlex.split(args) if isinstance(args, str) else list(map(_as_text, args))
    remarks: list[str] = []
    executable, placement = prepare(request, remarks.append)
    for remark in remarks:
        warnings.warn(remark, SyclWarning, stacklevel=2)
    return execute(executable, command_line(request, arguments), placement, None)


def _files(source: Path | Iterable[Path]) -> list[str]:
    paths = [source] if isinstance(source, bytes) or not isinstance(source, Iterable) else [*source]
    for path in paths:
        if not isinstance(path, os.PathLike):
            raise TypeError(f"the source must be text, a Path or Paths, not {type(path).__name__}")
    return [str(Path(os.fsdecode(path)).expanduser().absolute()) for path in paths]


def _as_text(argument: object) -> str:
    return os.fsdecode(argument) if isinstance(argument, bytes) else str(argument)


def prepare(request: Request, remark: Callable[[str], None]) -> tuple[bytes, Placement]:
    """The executable, and where it is to run. `remark` is told what the user should know."""
    placement = place(has_own_compiler=request.compiler is not None)
    built = build(request, runtime_defaults())
    for text in filter(None, [built.warnings, placement.caveat]):
        remark(text)
    return built.executable, placement


def command_line(request: Request, arguments: Sequence[str]) -> list[str]:
    return [Path(request.sources[0].name).stem, *arguments]


def execute(
    executable: bytes, argv: Sequence[str], placement: Placement, show: process.Show | None
) -> Output:
    """If nothing shows the output as it comes, an error quotes the end of it."""
    most = limit("SYCL_WIDGETS_OUTPUT_MIB")
    outcome = process.captured(
        executable, argv, placement, int(most * 2**20), show or (lambda stream, text: None)
    )
    if (sentence := endings.failure(outcome, most)) is None:
        return Output(outcome.stdout, outcome.stderr)
    printed = "".join(text[-_MOST_QUOTED:] for text in (outcome.stdout, outcome.stderr)).rstrip()
    error = ProgramError(sentence + (f"\nIt printed:\n{printed}" if printed and not show else ""))
    error.stdout, error.stderr = outcome.stdout, outcome.stderr
    error.returncode = outcome.returncode
    raise error
