"""Decides which engine gets which device, and words what did not go as asked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from sycl_widgets.cluster.matching import share_out
from sycl_widgets.cluster.overview import by_host, engines_phrase
from sycl_widgets.cluster.survey import Engine
from sycl_widgets.wording import counted


def choose(engines: Iterable[Engine]) -> dict[int, str]:
    """The id of a device for each engine that is ready and has one to offer."""
    chosen = {}
    for on_host in by_host(engines).values():
        offers = {engine.id: ids for engine in on_host if (ids := _offered(engine))}
        # A busy engine goes on using the device that it was last seen with.
        taken = [held for engine in on_host if engine.state == "busy" and (held := _held(engine))]
        given = share_out({id: list(ids) for id, ids in offers.items()}, taken)
        chosen.update({id: offers[id][hardware] for id, hardware in given.items()})
    return chosen


def _offered(engine: Engine) -> dict[str, str]:
    """Ids by hardware. Where two back ends show the same hardware, the better one counts."""
    ids: dict[str, str] = {}
    if engine.state == "ready" and engine.inventory:
        for offer in engine.inventory["offers"]:
            ids.setdefault(offer["hardware"], offer["id"])
    return ids


def _held(engine: Engine) -> str | None:
    holds = engine.inventory and engine.inventory["holds"]
    return holds["hardware"] if holds else None


def repeats(engines: Iterable[Engine], chosen: Iterable[int], asked: str) -> Iterator[str]:
    assigned = set(chosen)
    for host, on_host in by_host(engines).items():
        holding = [e for e in on_host if _held(e) and (e.id in assigned or e.state == "busy")]
        load = Counter(map(_held, holding))
        sharing = [engine for engine in holding if load[_held(engine)] > 1]
        if any(engine.id in assigned for engine in sharing):
            yield (
                f"on {host}, {asked} gives {counted(len(load), 'device')} for {len(holding)} "
                f"engines, so {engines_phrase([e.id for e in sharing])} share. For one each, name "
                "more devices or slices, as in 'cpu/units=1/*', or start fewer engines."
            )


def left_out(engines: Sequence[Engine], asked: str) -> Iterator[str]:
    """A line for each reason why some of these engines got no device."""
    by_reason: dict[str, list[int]] = {}
    for engine in engines:
        if engine.state == "ready":
            refusal = engine.inventory and engine.inventory["refusal"]
            reason = refusal or f"nothing there matches {asked}"
        else:
            reason = f"{engine.state} ({engine.problem})"
        by_reason.setdefault(reason, []).append(engine.id)
    for reason, ids in by_reason.items():
        yield f"{engines_phrase(ids)} got no device: {reason.rstrip('.')}."
