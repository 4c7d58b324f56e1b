"""Run the body of a cell magic as IPython would have run the cell.

`shell.run_cell` will not do: it prints an error and carries on, so the cell would succeed.
"""

from __future__ import annotations

import ast
import inspect
import warnings
from contextlib import AbstractContextManager
from types import CodeType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

_CALL = "get_ipython().run_cell_magic("


def run_body(shell: InteractiveShell, body: str, context: AbstractContextManager[Any]) -> Any:
    """Run a body inside a context and return its last expression.

    For a body that awaits, return a coroutine that does so; `AwaitBodies` has the cell await it.
    """
    __tracebackhide__ = True
    parts = _compile(shell, body)
    if any(map(_awaits, parts)):
        return _run_awaiting(shell, parts, context)
    with context:
        for part in parts:
            value = eval(part, shell.user_global_ns, shell.user_ns)
    return value


class AwaitBodies:
    """An input transformer that awaits a cell magic when its body awaits.

    Magics are plain functions, and a kernel decides from the transformed text whether to run a
    cell on its event loop. A syntax error is raised here, where IPython shows no frames with it.
    """

    def __init__(self, shell: InteractiveShell, magic_name: str) -> None:
        self._shell = shell
        self._start = f"{_CALL}{magic_name!r}, "

    def __call__(self, lines: list[str]) -> list[str]:
        if len(lines) != 1 or not lines[0].startswith(self._start):
            return lines
        try:
            _, _, body = ast.literal_eval(lines[0].strip().removeprefix(_CALL[:-1]))
        except (SyntaxError, ValueError):
            return lines
        source, name = _numbered(self._shell, body, self._shell.execution_count)
        with warnings.catch_warnings(action="ignore"):  # they come when it is compiled to run
            code = compile(source, name, "exec", _flags(self._shell), dont_inherit=True)
        return [f"await {lines[0]}"] if _awaits(code) else lines


async def _run_awaiting(
    shell: InteractiveShell, parts: list[CodeType], context: AbstractContextManager[Any]
) -> Any:
    __tracebackhide__ = True
    with context:
        for part in parts:
            value = eval(part, shell.user_global_ns, shell.user_ns)
            if _awaits(part):
                value = await value
    return value


def _compile(shell: InteractiveShell, body: str) -> list[CodeType]:
    """The body's statements, and then its last expression unless a semicolon silences it."""
    source, name = _numbered(shell, body, shell.displayhook.prompt_count)
    module = shell.transform_ast(shell.compile.ast_parse(source, filename=name))
    last = module.body[-1] if module.body else None
    if not isinstance(last, ast.Expr) or shell.displayhook.semicolon_at_end_of_expression(source):
        last = None
    else:
        module.body.pop()
    with shell.compile.extra_flags(_flags(shell)):
        parts = [shell.compile(module, name, "exec")]
        if last is not None:
            expression: Any = ast.Expression(last.value)
            parts.append(shell.compile(expression, name, "eval"))
    return parts


def _numbered(shell: InteractiveShell, body: str, count: int) -> tuple[str, str]:
    """The body as Python, and the name under which tracebacks show it as that cell."""
    # The blank line stands for the magic's own, so that errors count lines as the editor does.
    source = f"\n{shell.transform_cell(body)}"
    return source, shell.compile.cache(source, count, raw_code=f"\n{body}")


def _flags(shell: InteractiveShell) -> int:
    return ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if shell.autoawait else 0


def _awaits(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_COROUTINE)
