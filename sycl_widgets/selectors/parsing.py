"""From what a user typed or pasted to a `Selector`, or to an error that points at the mistake."""

from __future__ import annotations

import re
from contextlib import suppress

from sycl_widgets.errors import SelectorError
from sycl_widgets.selectors.grammars import (
    is_bare_number,
    read_filter,
    read_label,
    read_oneapi,
    read_path,
)
from sycl_widgets.selectors.mistakes import explain, repairs
from sycl_widgets.selectors.syntax import Selector, Term
from sycl_widgets.selectors.tokens import STRAY, Mistake, Tokens

MAX_LENGTH = 4096

_ASSIGNMENT = re.compile(
    rf"[{STRAY}]*(?:(?:export|set|setenv|%?env|%set_env)\s+)?"
    rf"[{STRAY}]*ONEAPI_DEVICE_SELECTOR[{STRAY}]*[=\s]",
    re.IGNORECASE,
)


def parse(text: str) -> Selector:
    """Read a selector in any of its forms, or raise `SelectorError`."""
    if len(text) > MAX_LENGTH:
        raise SelectorError(
            f"a selector may have {MAX_LENGTH:,} characters, and this one has {len(text):,}."
        )
    assignment = _ASSIGNMENT.match(text)
    start = assignment.end() if assignment else 0
    try:
        return _read(text, start)
    except Mistake as mistake:
        cure = next((repair for repair in repairs(text, start, mistake) if _is_valid(repair)), None)
        raise SelectorError(explain(text, mistake, cure)) from None


def _is_valid(text: str) -> bool:
    with suppress(Mistake):
        return bool(_read(text, 0))
    return False


def _read(text: str, start: int) -> Selector:
    tokens = Tokens(text, start)
    if not tokens.next.text:
        raise tokens.expected("a device, such as 'cpu', 'gpu' or 'opencl:0'")
    if tokens.next.text == "[":
        return _read_sycl_ls_line(text, tokens)
    readings = _read_devices(text, tokens)
    return Selector(readings, read_path(tokens))


def _read_sycl_ls_line(text: str, tokens: Tokens) -> Selector:
    term = read_label(tokens)
    if not tokens.next.text[:1].isalnum():
        return Selector(((term,),), read_path(tokens))
    # What follows is the device's description. Only a second line would change the meaning.
    if second := re.compile(r"\n\s*\[").search(text, tokens.next.start):
        raise Mistake(Tokens(text, second.start()).next, "give one line of sycl-ls at a time")
    return Selector(((term,),))


def _read_devices(text: str, tokens: Tokens) -> tuple[tuple[Term, ...], ...]:
    """Read up to the path in both grammars, and keep the readings that apply."""
    readings, mistakes, end = [], [], 0
    for read in (read_oneapi, read_filter):
        tokens.index = 0
        try:
            readings.append(read(tokens))
            end = tokens.index
        except Mistake as mistake:
            mistakes.append((tokens.index, mistake))
    if not readings:
        # The grammar that got further was meant. At the very start, filter strings allow more.
        (oneapi_reach, oneapi_mistake), (filter_reach, filter_mistake) = mistakes
        raise oneapi_mistake if oneapi_reach >= max(filter_reach, 1) else filter_mistake
    tokens.index = end
    if len(readings) == 2 and (
        "*" in text[: tokens.next.start] or any(map(is_bare_number, readings[1]))
    ):
        del readings[1]
    return tuple(readings)
