"""Read a magic's line the way people type and paste it.

Declare a magic's options with IPython's `magic_arguments`, and call `parse_line(self.magic, line)`
in place of `parse_argstring`. Tab completion reads the same parser: it offers options, their
`choices`, and selectors for every argument whose metavar is SELECTOR.
"""

from __future__ import annotations

import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

from IPython.core.error import UsageError

SELECTOR = "SELECTOR"

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u201e\u00a0", '\'\'""" ')
# Word processors turn "--" into one long dash, and "-" into a short one or a minus sign.
_TYPESET_DASHES = re.compile(r"(?<!\S)[-\u2010-\u2015\u2212]+(?=[A-Za-z])([\w-]*)")
_COMMENT_OR_QUOTED = re.compile(r"""("[^"]*"|'[^']*')|(?<!\S)#.*""")


def parser_of(magic: Callable[..., Any]) -> ArgumentParser | None:
    """The parser that `magic_arguments` attached to a magic."""
    return getattr(magic, "parser", None)


def parse_line(magic: Callable[..., Any], line: str) -> Namespace:
    """Parse a whole line, minding quotes, a trailing comment and typeset dashes and quotes."""
    parser = parser_of(magic)
    assert parser is not None
    try:
        return parser.parse_intermixed_args(split_line(parser, line))
    except UsageError as error:
        vars(parser)["color"] = False  # from Python 3.14, the usage would hold colour codes
        usage = " ".join(parser.format_usage().removeprefix("::").split())
        raise UsageError(f"{error}\nUsage: {usage}") from None


def split_line(parser: ArgumentParser, line: str) -> list[str]:
    """The words of a line, without their quotes."""
    options = option_names(parser)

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


def option_names(parser: ArgumentParser) -> list[str]:
    """Every spelling of every option."""
    return [name for action in parser._actions for name in action.option_strings]
