"""The `sycl-widgets` command. Each command imports what it needs only when it runs."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from sycl_widgets.cli import devices, kernels, lab, programs
from sycl_widgets.errors import SyclError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sycl-widgets",
        description="List and diagnose SYCL devices, compile kernels, run programs, and open the "
        "tutorials.",
    )
    parser.add_argument("--version", action="store_true", help="show the versions in use")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (devices, kernels, programs, lab):
        module.add_commands(subparsers.add_parser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    parser = build_parser()
    words = list(sys.argv[1:] if argv is None else argv)
    arguments, unknown = parser.parse_known_args(words)
    if "passed_on" in arguments:
        end = [*words, "--"].index("--")  # some versions of argparse would drop it
        arguments.passed_on = parser.parse_known_args(words[:end])[1] + words[end:]
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        if arguments.version:
            print(_versions())
            return 0
        if "run" not in arguments:
            parser.print_help()
            return 0
        status: int | None = arguments.run(arguments)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        # A reader such as `head` has seen enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (SyclError, OSError) as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _versions() -> str:
    from importlib.metadata import version

    from sycl_widgets.backends.libraries import runtime_versions

    return f"sycl_widgets {version('sycl_widgets')} ({runtime_versions()})"
