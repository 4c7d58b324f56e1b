"""Has `kernel??` show C++. IPython by itself would look for Python, and colour it as that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.page import page


@contextmanager
def showing_sources(shell: InteractiveShell) -> Iterator[None]:
    """`name??` stands for `%pinfo2 name`."""
    magics = shell.magics_manager.magics["line"]
    usual: Any = shell.find_line_magic("pinfo2")  # which may have yet to be loaded

    @wraps(usual)
    def pinfo2(line: str = "", **options: object) -> object:
        from sycl_widgets.kernels.module import Module, source_of

        name, _, attribute = line.strip().partition(".")
        found = shell.user_ns.get(name)
        if attribute:
            found = getattr(found, attribute, None) if isinstance(found, Module) else None
        if not (text := source_of(found)):
            return usual(line, **options)
        page(f"{found.__doc__}\n\n{_coloured(text)}")
        return None

    magics["pinfo2"] = pinfo2
    try:
        yield
    finally:
        magics["pinfo2"] = usual


def _coloured(text: str) -> str:
    from pygments import highlight
    from pygments.formatters import TerminalFormatter
    from pygments.lexers import CppLexer

    return str(highlight(text, CppLexer(), TerminalFormatter()))
