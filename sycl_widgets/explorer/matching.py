"""What a half-typed selector matches. Typing must leave no slices behind, so none are made."""

from __future__ import annotations

from sycl_widgets import hardware
from sycl_widgets.errors import DeviceNotFoundError, PartitionError
from sycl_widgets.hardware import Device, DeviceGroup, SplitPlan
from sycl_widgets.hardware.lookup import next_level, preview
from sycl_widgets.presentation.rows import sizes_phrase
from sycl_widgets.selectors import Step, match, parse
from sycl_widgets.wording import counted


def match_selector(selector: str, flat: bool) -> dict[str, object]:
    """The `ids` to highlight, and a `summary` of them."""
    if not selector.strip():
        return {}
    parsed = parse(selector)
    found = match(parsed, hardware.devices(), next_level)
    unmade: dict[Device, SplitPlan] = {}
    for step in parsed.path:
        found = _take_step(found, step, unmade)

    sentences = [f"Matches {counted(len(found), 'device')}."] if found else []
    if len(unmade) == 1:
        ((parent, plan),) = unmade.items()
        sentences.append(f"Would split {parent.id} into {sizes_phrase(plan.counts)}.")
    elif unmade:
        sentences.append(f"Would split {len(unmade)} devices.")
    if sentences:
        sentences.append("Enter selects the best match." if found[1:] else "Enter selects it.")
    shown = [part for device in found for part in hardware.devices(device, flat=flat)]
    return {
        "ids": [device.id for device in (*shown, *unmade)],
        "summary": " ".join(sentences) or "Matches no device.",
    }


def _take_step(parents: list[Device], step: Step, unmade: dict[Device, SplitPlan]) -> list[Device]:
    """The children that exist. Parents that have yet to be split go into `unmade`."""
    children: list[Device] = []
    refusals: list[Exception] = []
    for parent in parents:
        try:
            plan = preview(parent, step.split)
        except PartitionError as refusal:
            refusals.append(refusal)
            continue
        count = len(plan.counts)
        if step.child is not None and step.child >= count:
            message = f"{parent.id}/{step.split} has children 0 to {count - 1}, not {step.child}."
            refusals.append(DeviceNotFoundError(message))
        elif len(made := _made(parent, plan)) >= (count if step.child is None else step.child + 1):
            children += made[:count] if step.child is None else [made[step.child]]
        else:
            unmade[parent] = plan
    if parents and len(refusals) == len(parents):
        raise refusals[0]
    return children


def _made(parent: Device, plan: SplitPlan) -> DeviceGroup:
    """The plan's children so far. A split by parts may have left the last of them out."""
    return next((g for g in parent.partitions if g.recipe == str(plan.split)), DeviceGroup())
