"""A cluster's hosts, their device trees and their engines, in text and in HTML."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from sycl_widgets.cluster.survey import Engine
from sycl_widgets.presentation import TreeDescription, html_tree, markup, text_tree
from sycl_widgets.presentation.description import DeviceNode
from sycl_widgets.wording import counted, plural

_MOST_SLICES = 32
_NO_ENGINES = "This cluster has no engines yet. client.wait_for_engines(n) waits for them."


class Overview:
    """What `sw.cluster.devices` and `sw.cluster.assign` return. Display it to see the trees."""

    def __init__(self, engines: Iterable[Engine]) -> None:
        self.engines = {engine.id: engine for engine in engines}

    @property
    def ready(self) -> list[int]:
        """The ids of the engines that answered. `client[overview.ready]` is a view of them."""
        return [id for id, engine in self.engines.items() if engine.state == "ready"]

    def __repr__(self) -> str:
        sections = []
        for host, engines in by_host(self.engines.values()).items():
            lines = [
                line
                for tree, marks in _trees(engines)
                for line in text_tree(tree, _MOST_SLICES, marks).splitlines()
            ]
            lines += map(markup.one_line, _troubles(engines))
            sections.append("\n  ".join([markup.one_line(_heading(host, engines)), *lines]))
        return "\n\n".join(sections) or _NO_ENGINES

    def _repr_html_(self) -> str:
        parts = []
        for host, engines in by_host(self.engines.values()).items():
            parts.append(_html_lines([f"<b>{escape(_heading(host, engines))}</b>"]))
            parts += (html_tree(tree, _MOST_SLICES, marks) for tree, marks in _trees(engines))
            parts.append(_html_lines(f"⚠ {escape(line)}" for line in _troubles(engines)))
        return "".join(parts) or _html_lines([_NO_ENGINES])


def by_host(engines: Iterable[Engine]) -> dict[str | None, list[Engine]]:
    """Engines that have never said where they are come last, under None."""
    hosts: dict[str | None, list[Engine]] = {}
    for engine in sorted(engines, key=lambda engine: (engine.host is None, engine.id)):
        hosts.setdefault(engine.host, []).append(engine)
    return hosts


def engines_phrase(ids: Sequence[int]) -> str:
    """``[0, 1, 2, 5]`` is ``engines 0-2, 5``."""
    runs: list[list[int]] = []
    for id in sorted(ids):
        if runs and runs[-1][-1] == id - 1:
            runs[-1].append(id)
        else:
            runs.append([id])
    words = (f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
    return f"{plural(len(ids), 'engine')} {', '.join(words)}"


def _heading(host: str | None, engines: Sequence[Engine]) -> str:
    return f"{'Host ' + host if host else 'Unknown host'}: {counted(len(engines), 'engine')}"


def _troubles(engines: Iterable[Engine]) -> Iterator[str]:
    by_trouble: dict[str, list[int]] = {}
    for engine in engines:
        if engine.state != "ready":
            by_trouble.setdefault(f"{engine.state} ({engine.problem})", []).append(engine.id)
    return (f"{engines_phrase(ids)}: {trouble}" for trouble, ids in by_trouble.items())


def _html_lines(lines: Iterable[str]) -> str:
    rows = [markup.table_row([markup.cell(line)]) for line in lines]
    return markup.table(rows, "sw-static-cluster") if rows else ""


def _trees(engines: Iterable[Engine]) -> Iterator[tuple[TreeDescription, dict[str, str]]]:
    """One tree for each set of devices that a host's engines see, and who holds what in it."""
    seen: dict[object, tuple[TreeDescription, dict[str, list[int]]]] = {}
    for engine in engines:
        if engine.inventory is None:
            continue
        roots = _roots(engine.inventory["tree"])
        key = (*engine.inventory["roots"], *(root["id"] for root in roots))
        if key in seen:
            _merge(_roots(seen[key][0]), roots)
        else:
            seen[key] = copy.deepcopy(engine.inventory["tree"]), {}
        if engine.device:
            seen[key][1].setdefault(engine.device, []).append(engine.id)
    for tree, holders in seen.values():
        yield tree, {id: engines_phrase(ids) for id, ids in holders.items()}


def _roots(tree: TreeDescription) -> list[DeviceNode]:
    return [device for platform in tree["platforms"] for device in platform["devices"]]


def _merge(ours: Sequence[DeviceNode], theirs: Sequence[DeviceNode]) -> None:
    """Add the splits that only the other engine has made."""
    for device, other in zip(ours, theirs, strict=False):
        known = {partition["id"]: partition for partition in device["partitions"]}
        for partition in other["partitions"]:
            same = known.get(partition["id"])
            if same is None:
                device["partitions"].append(copy.deepcopy(partition))
                continue
            _merge(same["devices"], partition["devices"])
            same["devices"] += copy.deepcopy(partition["devices"][len(same["devices"]) :])
            same["remainder"] = min(same["remainder"], partition["remainder"])
