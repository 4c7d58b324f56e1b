"""The shape of a function's control flow: what must come before or after what, and its loops."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sycl_widgets.compiler.spirv.functions import Function, in_order

_END = 0  # stands for the way out of the function


@dataclass(eq=False)
class Loop:
    header: int
    latches: list[int]  # the blocks that lead back to it
    blocks: set[int]
    has_one_entry: bool
    outer: Loop | None = None
    inner: list[Loop] = field(default_factory=list)

    @property
    def height(self) -> int:
        """How many levels of loops it holds."""
        return max((loop.height + 1 for loop in self.inner), default=0)


class Graph:
    """Of a function as it is now, which this tidies."""

    def __init__(self, function: Function) -> None:
        function.tidy()
        self.targets = {label: list(block.targets) for label, block in function.blocks.items()}
        self.sources = function.sources()
        self.rank = {label: rank for rank, label in enumerate(function.blocks)}

    @cached_property
    def _dominators(self) -> dict[int, int]:
        return _nearest_dominators(list(self.rank), self.sources)

    def dominator(self, label: int) -> int:
        """The last block that every way to this one passes through."""
        return self._dominators[label]

    def dominates(self, one: int, other: int) -> bool:
        while self.rank[other] > self.rank[one]:
            other = self._dominators[other]
        return one == other

    @cached_property
    def joins(self) -> dict[int, int]:
        """For each block, the first one that all its ways pass through; 0 if there is none."""
        ends = [label for label, targets in self.targets.items() if not targets]
        ending = reached(ends, self.sources)
        ends += [label for loop in self.loops for label in loop.latches if label not in ending]
        backwards = {**self.sources, _END: ends}
        forwards = {**self.targets, **{label: [*self.targets[label], _END] for label in ends}}
        return _nearest_dominators(in_order(_END, backwards.__getitem__), forwards)

    @cached_property
    def loops(self) -> list[Loop]:
        """Each before those inside it. Every cycle passes through the header of one."""
        found: list[Loop] = []
        for header, sources in self.sources.items():
            latches = [label for label in sources if self.rank[label] >= self.rank[header]]
            if not latches:
                continue
            has_one_entry = all(self.dominates(header, latch) for latch in latches)
            blocks = reached(latches, self.sources, short_of=header) | {header}
            if not has_one_entry:
                blocks &= reached([header], self.targets)
            loop = Loop(header, latches, blocks, has_one_entry)
            loop.outer = next((each for each in reversed(found) if header in each.blocks), None)
            if loop.outer:
                loop.outer.inner.append(loop)
            found.append(loop)
        return found


def reached(
    starts: Iterable[int], edges: Mapping[int, Sequence[int]], short_of: int = _END
) -> set[int]:
    """Where the edges lead from these blocks, themselves included, without passing `short_of`."""
    found: set[int] = set()
    unseen = list(starts)
    while unseen:
        label = unseen.pop()
        if label != short_of and label not in found:
            found.add(label)
            unseen += edges[label]
    return found


def _nearest_dominators(
    order: Sequence[int], sources: Mapping[int, Sequence[int]]
) -> dict[int, int]:
    """The algorithm of Cooper, Harvey and Kennedy."""
    rank = {label: rank for rank, label in enumerate(order)}
    nearest = {order[0]: order[0]}
    is_settled = False
    while not is_settled:
        is_settled = True
        for label in order[1:]:
            common, *others = (source for source in sources[label] if source in nearest)
            for other in others:
                while common != other:
                    if rank[common] > rank[other]:
                        common = nearest[common]
                    else:
                        other = nearest[other]
            if nearest.get(label) != common:
                nearest[label], is_settled = common, False
    return nearest
