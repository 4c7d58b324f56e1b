"""Shares out a host's devices among its engines: a pure function over their names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence


def share_out(choices: Mapping[int, Sequence[str]], taken: Iterable[str] = ()) -> dict[int, str]:
    """One of its choices for each engine, with as few repeats as can be; earlier ones first.

    Devices in `taken` are held by other engines, and so are given only as repeats.
    """
    load = Counter(taken)
    holders: dict[str, int] = {}

    def place(engine: int, tried: set[str]) -> bool:
        options = [name for name in choices[engine] if name not in tried and not load[name]]
        tried.update(options)
        # A free device if there is one, and else one whose holder can move to another.
        for name in sorted(options, key=holders.__contains__):
            if name not in holders or place(holders[name], tried):
                holders[name] = engine
                return True
        return False

    left_over = [engine for engine in choices if not place(engine, set())]
    given = {engine: name for name, engine in holders.items()}
    load.update(given.values())
    for engine in left_over:
        given[engine] = min(choices[engine], key=load.__getitem__)
        load[given[engine]] += 1
    return given
