"""Tells the kernel's own reads from loads that only the compiler makes.

An optimiser loads `c ? x : 0` whatever c is, if it knows x to be in bounds, and lifts such a load
out of a loop. So a load counts only where its value turns out to be wanted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.origins import Origins
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.graph import reached
from sycl_widgets.spirv.codes import Op

# From VectorExtractDynamic to BitCount: these only work out a value.
_PURE = range(77, 206)
_KEEPING = (Op.BITWISE_AND, Op.COMPOSITE_INSERT, Op.VECTOR_SHUFFLE)


class Use(NamedTuple):
    step: Step  # before which the load counts
    condition: int = 0  # if it counts only when that is `wanted`
    wanted: bool = True


class Reading:
    """Of the kernel as it is before the guards. `orders` tells the steps that order accesses."""

    def __init__(self, draft: Draft, origins: Origins, orders: Callable[[Step], bool]) -> None:
        self._draft, self._origins = draft, origins
        self._blocks = blocks = draft.function.blocks
        self._targets = {label: block.targets for label, block in blocks.items()}
        self._places: dict[Step, tuple[int, int]] = {}
        self._users: defaultdict[int, list[Step]] = defaultdict(list)
        self._orderings: defaultdict[int, list[int]] = defaultdict(list)  # by block
        for label, block in blocks.items():
            for place, step in enumerate(block.steps):
                self._places[step] = label, place
                self._orderings[label] += [place] * orders(step)
                for value in step.ids():
                    self._users[value].append(step)

    def is_heeded(self, step: Step) -> bool:
        return bool(self._users[step.result])

    def uses_of(self, load: Step) -> list[Use] | None:
        """None if it counts where it stands."""
        if self._only_keeps_the_rest(load):
            return []
        uses: set[Use] = set()
        home, values, seen = self._places[load][0], [load.result], set()
        while values:
            value = values.pop()
            for user in self._users[value]:
                if user.op == Op.PHI:
                    sources = (label for each, label in user.incoming() if each == value)
                    uses.update(Use(self._blocks[label].end) for label in sources)
                elif user.op == Op.SELECT and self._is_one_arm(value, user):
                    uses.add(Use(user, user.args[0], user.args[1] == value))
                elif user.op not in _PURE:
                    uses.add(Use(user))
                elif user not in seen:
                    seen.add(user)
                    values.append(user.result)
        is_certain = any(self._places[u.step][0] == home and not u.condition for u in uses)
        if not uses or is_certain or self._is_ordered_before_any(load, uses):
            return None
        return sorted(uses, key=lambda use: (self._places[use.step], use.wanted))

    def _is_one_arm(self, value: int, select: Step) -> bool:
        writer = self._draft.writer
        is_plain = writer.types[select.args[0]] == writer.bool
        return is_plain and select.args.count(value) == 1 and select.args[0] != value

    def _only_keeps_the_rest(self, load: Step) -> bool:
        """A store to a bit-field, or to part of a vector, loads the whole and stores it again."""
        users = self._users[load.result]
        if len(users) != 1 or users[0].op not in _KEEPING:
            return False
        while len(users) == 1 and users[0].op in (*_KEEPING, Op.BITWISE_OR):
            users = self._users[users[0].result]
        stored = [self._origins[user.args[0]] if user.op == Op.STORE else None for user in users]
        return stored == [self._origins[load.args[0]]]

    def _is_ordered_before_any(self, load: Step, uses: set[Use]) -> bool:
        """Whether a barrier or the like can come between it and a use, so that it cannot wait."""
        home, start = self._places[load]
        onwards = reached(self._targets[home], self._targets, short_of=home)
        firsts = {label: min(self._orderings[label], default=-1) for label in onwards}
        firsts[home] = min((n for n in self._orderings[home] if n > start), default=-1)
        passed = [to for label, n in firsts.items() if n >= 0 for to in self._targets[label]]
        beyond = reached(passed, self._targets, short_of=home)
        return any(
            label in beyond or 0 <= firsts[label] <= place
            for label, place in (self._places[use.step] for use in uses)
        )
