"""What a half-typed selector matches. Typing must leave no slices behind, so none are made."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from sycl_widgets import hardware
from sycl_widgets.errors import DeviceNotFoundError, PartitionError
from sycl_widgets.hardware import Device, DeviceGroup, SplitPlan
from sycl_widgets.hardware.lookup import next_level, old_label_hint, preview, ranked
from sycl_widgets.presentation.rows import sizes_phrase
from sycl_widgets.selectors import Step, match, parse
from sycl_widgets.wording import counted


class _Match(NamedTuple):
    """A device that exists, or one that has yet to be split for the rest of the path."""

    device: Device
    plan: SplitPlan | None = None
    path: Sequence[Step] = ()  # from the step of that plan on

    @property
    def selector(self) -> str:
        steps = (f"/{s.split}/{'*' if s.child is None else s.child}" for s in self.path)
        return self.device.id + "".join(steps)

    @property
    def size(self) -> int:
        """At least this many: a slice that is not made cannot be asked how it splits."""
        return len(self.plan.counts) if self.plan and self.path[0].child is None else 1


def match_selector(selector: str, flat: bool) -> dict[str, object]:
    """The `ids` to highlight, a `summary`, the `best` that Enter selects, and whether to tick."""
    if not selector.strip():
        return {}
    found = _matches(selector)
    if not found:
        hint = old_label_hint(selector, hardware.devices())
        return {"ids": [], "summary": f"Matches no device. {hint}".strip()}
    best = _matches(selector, best_first=True)[0]
    ids = [
        device.id
        for each in found
        for device in hardware.devices(each.device, flat=flat and not each.plan)
    ]
    count = sum(each.size for each in found)
    is_known = all(len(each.path) < 2 for each in found)
    return {
        "ids": ids,
        "summary": f"Matches {counted(count, 'device')}. " * is_known + _what_enter_does(best),
        "best": None if best.device.unusable_reason else best.selector,
        "tickable": sum(each.size for each in found if not each.device.unusable_reason) > 1,
    }


def usable_matches(selector: str, flat: bool) -> list[Device]:
    """Every match that can run kernels, with the splits that this takes."""
    devices: list[Device] = []
    for each in _matches(selector):
        if not each.device.unusable_reason:
            with suppress(PartitionError):
                devices += hardware.devices(each.selector, flat=flat)
    return devices


def _what_enter_does(best: _Match) -> str:
    id = best.device.id
    if best.device.unusable_reason:
        return f"Enter selects nothing, as {id} cannot run kernels: {best.device.unusable_reason}."
    if not best.plan:
        return f"Enter selects {id}."
    child = f"number {best.path[0].child or 0}"
    then = f"selects a part of {child}" if best.path[1:] else f"selects {child}"
    return f"Enter splits {id} into {sizes_phrase(best.plan.counts)}, and {then}."


def _matches(selector: str, best_first: bool = False) -> list[_Match]:
    parsed = parse(selector)
    roots = match(parsed, hardware.devices(), next_level)
    return _follow(ranked(roots) if best_first else roots, parsed.path)


def _follow(parents: Sequence[Device], path: Sequence[Step]) -> list[_Match]:
    """Parents that refuse drop out, unless they all do."""
    if not path:
        return [_Match(parent) for parent in parents]
    found: list[_Match] = []
    refusals: list[Exception] = []
    for parent in parents:
        try:
            found += _take_step(parent, path)
        except (PartitionError, DeviceNotFoundError) as refusal:
            refusals.append(refusal)
    if refusals and not found:
        raise refusals[0]
    return found


def _take_step(parent: Device, path: Sequence[Step]) -> list[_Match]:
    step = path[0]
    plan = preview(parent, step.split)
    count = len(plan.counts)
    if step.child is not None and step.child >= count:
        raise DeviceNotFoundError(
            f"{parent.id}/{step.split} has children 0 to {count - 1}, not {step.child}."
        )
    made = _made(parent, plan)
    if len(made) < (count if step.child is None else step.child + 1):
        return [_Match(parent, plan, path)]
    return _follow(made[:count] if step.child is None else [made[step.child]], path[1:])


def _made(parent: Device, plan: SplitPlan) -> DeviceGroup:
    """The plan's children so far. A split by parts may have left the last of them out."""
    return next((g for g in parent.partitions if g.recipe == str(plan.split)), DeviceGroup())
