"""Read a magic's line the way people type and paste it.

Declare a magic's options with IPython's `magic_arguments`, and call `parse_line(self.magic, line)`
in place of `parse_argstring`. Tab completion reads the same declarations: it offers options, their
`choices`, and selectors for every argument whose metavar is SELECTOR.
"""

from __future__ import annotations

import functools
import re
import shlex
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic_arguments import ArgDecorator

SELECTOR = "SELECTOR"

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u201e\u00a0", '\'\'""" ')
# Word processors turn "--" into one long dash, and "-" into a short one or a minus sign.
_TYPESET_DASHES = re.compile(r"(?<!\S)[-\u2010-\u2015\u2212]+(?=[A-Za-z])([\w-]*)")
_COMMENT_OR_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""")


class _ListingParser(ArgumentParser):
    """argparse has no public list of a parser's arguments."""

    def __init__(self) -> None:
        super().__init__(add_help=False)
        self.declared: list[Action] = []

    def add_argument(self, *names: Any, **options: Any) -> Action:
        self.declared.append(super().add_argument(*names, **options))
        return self.declared[-1]


def arguments_of(magic: Callable[..., Any]) -> list[Action]:
    """What `magic_arguments` declared for a magic, in order."""
    return _replay(*reversed(getattr(magic, "decorators", ())))


@functools.cache
def _replay(*decorators: ArgDecorator) -> list[Action]:
    parser = _ListingParser()
    for decorator in decorators:
        decorator.add_to_parser(parser, None)
    return parser.declared


def parse_line(magic: Any, line: str) -> Namespace:
    """Parse a whole line, minding quotes, a trailing comment and typeset dashes and quotes."""
    parser: ArgumentParser = magic.parser
    try:
        return parser.parse_intermixed_args(split_line(option_names(arguments_of(magic)), line))
    except UsageError as error:
        vars(parser)["color"] = False  # from Python 3.14, the usage would hold colour codes
        usage = " ".join(parser.format_usage().removeprefix("::").split())
        raise UsageError(f"{error}\nUsage: {usage}") from None


def split_line(options: list[str], line: str) -> list[str]:
    """The words of a line, without their quotes."""

    def retype_dashes(match: re.Match[str]) -> str:
        if match[0].isascii():
            return match[0]
        is_long = any(option.startswith(f"--{match[1]}") for option in options)
        return ("--" if is_long else "-") + match[1]

    line = _COMMENT_OR_QUOTED.sub(lambda match: match[1] or "", line.translate(_STRAIGHT_QUOTES))
    try:
        return shlex.split(_TYPESET_DASHES.sub(retype_dashes, line))
    except ValueError as error:
        raise UsageError(f"{str(error).lower()} in: {line.strip()}") from None


def option_names(arguments: Iterable[Action]) -> list[str]:
    """Every spelling of every option."""
    return [name for action in arguments for name in action.option_strings]
