"""Works out what follows from pinned values alone, so that the guards see it as constants."""

from __future__ import annotations

from sycl_widgets._native.bounds import Bounds
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.sketching import Sketcher


def fold_constants(draft: Draft) -> None:
    writer, sketcher = draft.writer, Sketcher(draft, {})
    found = Bounds(sketcher.sketch()).findings()
    folded = {}
    for step in draft.function.steps():
        if step.type in (writer.int, writer.long):
            low, high, _ = found.get(sketcher.node_of(step.result), (0, 1, False))
            if low == high:
                folded[step.result] = writer.constant(step.type, low)
    draft.function.rename(folded)
