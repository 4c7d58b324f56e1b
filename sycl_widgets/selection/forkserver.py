"""Carry the selection to the children of a fork server, multiprocessing's default from Python 3.14.

They inherit the environment that the server started with, however long ago that was.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from sycl_widgets.backends import inheritance


class _CurrentVariables:
    """Pickles as the order to set some variables to what they hold at that moment."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = names

    def __reduce__(self) -> tuple[object, ...]:
        from multiprocessing.context import get_spawning_popen

        if getattr(get_spawning_popen(), "method", None) != "forkserver":
            return bool, ()  # Other children have them already, and need not import this package.
        return inheritance.write_variables, ({name: os.environ.get(name) for name in self._names},)


def keep_current(names: Iterable[str]) -> None:
    """Send these variables along with each process that multiprocessing starts from now on."""
    import multiprocessing

    # Each new Process copies this dictionary, and takes it along to the child.
    inherited = multiprocessing.current_process()._config  # type: ignore[attr-defined]
    inherited[__name__] = _CurrentVariables(names)
