"""The devices of an ipyparallel cluster: see them, and give each engine its own."""

from __future__ import annotations

import warnings
from typing import Any

from sycl_widgets.cluster import assignment
from sycl_widgets.cluster.overview import Overview
from sycl_widgets.cluster.survey import Engine, Survey
from sycl_widgets.errors import DeviceNotFoundError, SyclWarning
from sycl_widgets.hardware import Device, DeviceGroup
from sycl_widgets.selectors import parse

__all__ = ["Engine", "Overview", "assign", "devices"]


def devices(client: Any, *, timeout: float = 10) -> Overview:
    """The device tree of every host, and which engine holds which device.

    `client` is an ipyparallel client, or a view of some of its engines. An engine that has not
    answered within `timeout` seconds is shown as busy.
    """
    survey = Survey(client, timeout)
    return Overview(survey.ask("inventory", {id: [] for id in survey.ids}).values())


def assign(client: Any, selector: str | Device | DeviceGroup, *, timeout: float = 10) -> Overview:
    """Give the engines on each host distinct devices among those that `selector` matches there.

    It warns where devices must be repeated, and of each engine that got none. Engines are asked
    twice, and have `timeout` seconds each time.
    """
    selectors = _as_text(selector)
    asked = repr(selectors[0]) if len(selectors) == 1 else "this group"
    survey = Survey(client, timeout)
    engines = survey.ask("inventory", dict.fromkeys(survey.ids, selectors))
    chosen = assignment.choose(engines.values())
    engines |= survey.ask("take", chosen)
    done = [id for id in chosen if engines[id].state == "ready"]
    left_out = list(assignment.left_out([e for e in engines.values() if e.id not in done], asked))
    if not done:
        why = "\n".join(left_out) or repr(Overview([]))
        raise DeviceNotFoundError(f"no engine could be given {asked}.\n{why}")
    if notes := [*assignment.repeats(engines.values(), done, asked), *left_out]:
        warnings.warn("\n".join(notes), SyclWarning, stacklevel=2)
    return Overview(engines.values())


def _as_text(selector: str | Device | DeviceGroup) -> list[str]:
    """Each engine reads these for itself, as its host need not have this one's devices."""
    if isinstance(selector, str):
        parse(selector)
        return [selector]
    if isinstance(selector, Device | DeviceGroup):
        return [d.id for d in (selector if isinstance(selector, DeviceGroup) else [selector])]
    raise TypeError(
        "a selector is a string such as 'gpu' or 'cpu/parts=4/*', a Device or a DeviceGroup, "
        f"not {type(selector).__name__}"
    )
