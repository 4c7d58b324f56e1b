"""Finds how far a work-item gets before it does anything that the host could see."""

from __future__ import annotations

from sycl_widgets.compiler.guards.divergence import PURE
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.graph import Graph, reached
from sycl_widgets.spirv.codes import Op, Storage


def first_effect(draft: Draft, end: int) -> Step:
    """The last step that all work-items reach before any waits, writes an array or enters a loop.

    It lies before the block `end`, in which all work-items end.
    """
    graph, blocks = Graph(draft.function), draft.function.blocks
    headers = {loop.header for loop in graph.loops}
    own = {variable.result for variable in draft.function.variables}

    def is_harmless(step: Step) -> bool:
        if step.op == Op.STORE:
            return step.args[0] in own or draft.sizes.storage(step.args[0]) == Storage.LOCAL
        if step.op == Op.EXT_INST:
            return not any(map(draft.sizes.is_pointer, step.ids()))
        return step.op in PURE or step.op in (Op.LOAD, Op.ASSUME_TRUE)

    def effects(label: int) -> list[Step]:
        return [step for step in blocks[label].steps[:-1] if not is_harmless(step)]

    (label,) = draft.function.first.targets
    while not effects(label):
        join = graph.joins[label]
        between = reached(graph.targets[label], graph.targets, short_of=join)
        if join in (0, end) or headers & {join, *between} or any(map(effects, between)):
            return blocks[label].end
        label = join
    return effects(label)[0]
