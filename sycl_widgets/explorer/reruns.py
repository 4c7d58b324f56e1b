"""Finds the widgets that only an earlier run of a cell showed.

ipywidgets keeps each widget and its comm for good, although a re-run clears the cell's output.
"""

from __future__ import annotations

from typing import Generic, TypeVar

from IPython.core.getipython import get_ipython

W = TypeVar("W")


class CellWidgets(Generic[W]):
    """For each cell, the widgets that its latest run made or showed."""

    def __init__(self) -> None:
        self._latest: dict[str | None, tuple[object, set[W]]] = {}

    def add(self, widget: W) -> set[W]:
        """Note `widget` for the running cell, and return those that no cell has any more."""
        shell = get_ipython()
        run = shell and shell.displayhook.exec_result
        if not run:
            return set()
        # Terminals and old front ends give cells no id.
        cell = run.info.cell_id or run.info.raw_cell
        earlier_run, earlier = self._latest.get(cell, (None, set()))
        if earlier_run is run.info:
            earlier.add(widget)
            return set()
        self._latest[cell] = (run.info, {widget})
        return earlier.difference(*(widgets for _, widgets in self._latest.values()))

    def discard(self, widget: W) -> None:
        for _, widgets in self._latest.values():
            widgets.discard(widget)
