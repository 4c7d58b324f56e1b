"""The headers that `%%sycl_header` has defined. They pass for files in one folder."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from weakref import WeakMethod

FOLDER = "/sycl_widgets/cells"

NAME = re.compile(r"\w[\w.+-]{0,99}(/\w[\w.+-]{0,99}){0,7}")
_INCLUDE = re.compile(r'#\s*include\s*(?:"([^"\n]*)"|\w)')

_texts: dict[str, str] = {}
_dependants: dict[str, list[WeakMethod[Callable[[], None]]]] = {}


def define(name: str, text: str) -> None:
    if _texts.get(name) != text:
        _texts[name] = text
        for expire in _dependants.pop(name, ()):
            if method := expire():
                method()


def on_change(names: Iterable[str], method: Callable[[], None]) -> None:
    """Call a method when one of those headers next changes, if its object is still there."""
    for name in names:
        alive = [each for each in _dependants.get(name, ()) if each() not in (None, method)]
        _dependants[name] = [*alive, WeakMethod(method)]


def needed_by(text: str) -> dict[str, str]:
    """Those that a text may come to include, by name."""
    needed: dict[str, str] = {}
    unread = [text] if _texts else []
    while unread:
        for name in _INCLUDE.findall(unread.pop()):
            if name not in _texts:  # a file or a macro, which may lead to any of them
                return dict(sorted(_texts.items()))
            if name not in needed:
                needed[name] = _texts[name]
                unread.append(needed[name])
    return dict(sorted(needed.items()))
