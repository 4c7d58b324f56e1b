"""`sycl-widgets run` and `sycl-widgets build`."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

_OPTIONS = (
    "The options are the compiler's, such as -DN=4, -Iinclude, -Llib, -lm, -O3 or -std=c++20. "
    "--compiler PATH builds with your own icpx, clang++ or acpp, and --force ignores the cache."
)
_SOURCE_SUFFIXES = (".c", ".cc", ".cl", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx")


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    parser = add_parser(
        "run",
        help="build a standard SYCL program, and run it",
        usage="%(prog)s FILE... [OPTION...] [-- ARGUMENT...]",
        description=f"Build a standard SYCL program and run it; its status is ours. {_OPTIONS}",
    )
    parser.set_defaults(run=run_program, passed_on=[])

    parser = add_parser(
        "build",
        help="build a standard SYCL program into an executable",
        usage="%(prog)s FILE... [OPTION...] -o EXE",
        description="Build a standard SYCL program. The executable uses the runtime of this "
        f"installation, and needs no settings. {_OPTIONS}",
    )
    parser.add_argument("-o", dest="output", type=Path, metavar="EXE", required=True)
    parser.set_defaults(run=build_program, passed_on=[])


def run_program(given: argparse.Namespace) -> int:
    from sycl_widgets.programs import endings, process, running
    from sycl_widgets.programs.request import make_request, split_arguments

    _exit_on_signals()
    words, arguments = split_arguments(given.passed_on)
    request = make_request(words)
    executable, placement = running.prepare(request, _remark)
    outcome = process.attached(executable, running.command_line(request, arguments), placement)
    if outcome.returncode >= 0:
        return outcome.returncode
    if sentence := endings.unless_asked_for(outcome):
        _remark(f"ProgramError: {sentence}")
    return 128 - outcome.returncode


def build_program(given: argparse.Namespace) -> None:
    from sycl_widgets.errors import CompileError
    from sycl_widgets.programs.building import build
    from sycl_widgets.programs.placement import runtime_defaults
    from sycl_widgets.programs.request import make_request

    output: Path = given.output
    if any(Path(word).resolve() == output.resolve() for word in given.passed_on):
        raise CompileError(f"the executable would overwrite its source, {output}.")
    if output.suffix.lower() in _SOURCE_SUFFIXES:
        raise CompileError(f"{output} is a name for a source. Give -o the executable's name.")
    _exit_on_signals()
    built = build(make_request(given.passed_on), runtime_defaults())
    if built.warnings:
        _remark(built.warnings)
    if output.is_file():
        output.unlink()  # it may be running
    with open(output, "wb", opener=lambda path, flags: os.open(path, flags, 0o777)) as file:
        file.write(built.executable)


def _exit_on_signals() -> None:
    """So that a build which is ended still deletes its temporary files."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup has its reasons
            signal.signal(number, lambda received, _: sys.exit(128 + received))


def _remark(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
