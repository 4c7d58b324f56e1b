"""Turns the text under a timing magic into a loop that can be timed."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

_TURNS = "__sycl_turns"


class TimedCode:
    """Runs in a copy of the namespace, so `x += 1` works, and no name is left behind."""

    def __init__(
        self, shell: InteractiveShell, names: dict[str, Any], setup: str, body: str
    ) -> None:
        self._names = names
        self._setup = shell.compile(*_parse(shell, setup), "exec")
        module, name = _parse(shell, body)
        shell.compile(module, name, "exec")  # a `break` is an error, though our loop would take it
        self.is_empty = not module.body
        looped: Any = ast.parse(f"for __sycl_turn in {_TURNS}: pass")
        looped.body[0].body += module.body
        self._loop = shell.compile(looped, name, "exec")

    def __call__(self) -> Callable[[int], None]:
        """Run the setup, and return the loop."""
        __tracebackhide__ = True
        names = dict(self._names)
        exec(self._setup, names)

        def loop(times: int) -> None:
            __tracebackhide__ = True
            names[_TURNS] = itertools.repeat(None, times)
            exec(self._loop, names)

        return loop


def _parse(shell: InteractiveShell, text: str) -> tuple[Any, str]:
    source = shell.transform_cell(text)
    name = shell.compile.cache(source, shell.displayhook.prompt_count, raw_code=text)
    return shell.transform_ast(shell.compile.ast_parse(source, filename=name)), name
