"""Just enough reading of C++ text to tell its words from its comments."""

from __future__ import annotations

import re

_COMMENT_OR_LITERAL = re.compile(
    r""" // (?:\\\n|[^\n])* | /\* .*? (?:\*/|\Z)
      | \b(?:u8|[uUL])?R" (?P<fence>[^\s()\\]{0,16}) \( .*? (?:\)(?P=fence)"|\Z)
      | " (?:\\.|[^"\\\n])* "?
      | (?<![0-9a-fA-F]) ' (?:\\.|[^'\\\n]){1,10} '
    """,
    re.VERBOSE | re.DOTALL,
)


def blank(text: str) -> str:
    """Spaces in place of everything but the line breaks."""
    return re.sub(r"[^\n]", " ", text)


def code_only(text: str) -> str:
    """The text with its comments and literals blanked, and all else where it was."""
    return _COMMENT_OR_LITERAL.sub(lambda m: blank(m[0]), text)


def without_comments(text: str) -> str:
    return _COMMENT_OR_LITERAL.sub(lambda m: blank(m[0]) if m[0][0] == "/" else m[0], text)


def split_at_commas(text: str) -> list[str]:
    """The items of a list of arguments or types. A comma inside brackets parts nothing."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "<([{") - (character in ">)]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]
