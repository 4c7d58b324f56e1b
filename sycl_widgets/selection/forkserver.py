"""Carry the selection to the children of a fork server, multiprocessing's default from Python 3.14.

They inherit the environment that the server started with, however long ago that was. No public
hook reaches every such child, so this leans on two of multiprocessing's internals. Where either is
gone, selecting still works and the user is told.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable

from sycl_widgets.backends import inheritance

_is_broken = False
_has_told = False


class _CurrentVariables:
    """Pickles as the order to set some variables to what they hold at that moment."""

    def __init__(self, names: Iterable[str], launcher: Callable[[], object]) -> None:
        self._names, self._launcher = names, launcher

    def __reduce__(self) -> tuple[object, ...]:
        if getattr(self._launcher(), "method", None) != "forkserver":
            return bool, ()  # Other children have them already, and need not import this package.
        return inheritance.write_variables, ({name: os.environ.get(name) for name in self._names},)


def keep_current(names: Iterable[str]) -> None:
    """Send these variables along with each process that multiprocessing starts from now on."""
    global _is_broken
    import multiprocessing.context

    # Each new Process copies this dictionary, and takes it along to the child.
    inherited = getattr(multiprocessing.current_process(), "_config", None)
    launcher = getattr(multiprocessing.context, "get_spawning_popen", None)
    if isinstance(inherited, dict) and launcher is not None:
        inherited[__name__] = _CurrentVariables(names, launcher)
    else:
        _is_broken = True


def take_caveat() -> str | None:
    """What to tell the user if `keep_current` does not work on this Python, said once."""
    global _has_told
    if not _is_broken or _has_told:
        return None
    _has_told = True
    return (
        "on this Python, processes from multiprocessing's fork server keep the selection that the "
        "server started with. Start them from multiprocessing.get_context('spawn')."
    )
