"""Cuts a selector into tokens that remember where the user typed them."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from sycl_widgets.selectors.syntax import standard_spelling

# Spaces and quotes, with the curly and invisible ones that a paste from a web page brings.
STRAY = r"""\s"'`\u2018\u2019\u201c\u201d\u200b\ufeff"""
_TOKEN = re.compile(rf"[0-9]+|[A-Za-z_][A-Za-z0-9_-]*|[^{STRAY}]")
_MAX_DIGITS = 9


class Token(NamedTuple):
    text: str  # in its standard spelling; empty at the end of the selector
    start: int
    end: int

    @property
    def is_number(self) -> bool:
        return self.text.isascii() and self.text.isdigit()


class Mistake(Exception):
    """Where reading stopped and why, with the words that could have stood there."""

    def __init__(self, token: Token, problem: str, words: Collection[str] = ()) -> None:
        super().__init__(problem)
        self.token = token
        self.problem = problem
        self.words = words


class Tokens:
    """A cursor over the tokens of `text`, from the character `start` on."""

    def __init__(self, text: str, start: int = 0) -> None:
        self._tokens = [
            Token(standard_spelling(found[0]) if found[0] != "-" else "-", *found.span())
            for found in _TOKEN.finditer(text, start)
        ]
        end = self._tokens[-1].end if self._tokens else start
        self._tokens.append(Token("", end, end))
        self.index = 0

    @property
    def next(self) -> Token:
        return self._tokens[self.index]

    def take(self) -> Token:
        token = self.next
        self.index += bool(token.text)
        return token

    def skip(self, text: str) -> bool:
        """Take the next token if it is `text`."""
        return self.next.text == text and bool(self.take())

    def skip_all(self, text: str) -> bool:
        """Take a run of `text`, and say whether there was one."""
        start = self.index
        while self.skip(text):
            pass
        return self.index > start

    def require(self, text: str, purpose: str) -> None:
        if not self.skip(text):
            raise self.expected(f"'{text}' {purpose}")

    def word(self, words: Collection[str], what: str) -> str:
        if self.next.text not in words:
            raise self.expected(f"{what} ({', '.join(words)})", words)
        return self.take().text

    def number(self, what: str) -> int:
        if not self.next.is_number:
            raise self.expected(what)
        if len(self.next.text.lstrip("0")) > _MAX_DIGITS:
            raise Mistake(self.next, "this number is too large")
        return int(self.take().text.lstrip("0") or 0)

    def number_or_all(self, what: str) -> int | None:
        return None if self.skip("*") else self.number(f"{what} or '*'")

    def expected(self, what: str, words: Collection[str] = ()) -> Mistake:
        return Mistake(self.next, f"expected {what}", words)
