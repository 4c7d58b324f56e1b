"""From a selector to devices, splitting them where it says so."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from sycl_widgets.errors import DeviceNotFoundError, PartitionError, SelectorError
from sycl_widgets.hardware.base import AnyDevice, DeviceBase
from sycl_widgets.hardware.machine import why_devices_are_missing
from sycl_widgets.hardware.planning import SplitPlan
from sycl_widgets.hardware.splitting import announcing
from sycl_widgets.hardware.tables import device_table
from sycl_widgets.selectors import NEXT_LEVEL, Split, Step, match, parse


class SliceNotFoundError(DeviceNotFoundError, PartitionError):
    """A selector that names nothing because a split in its path is refused."""


def find_all(text: str, roots: Sequence[AnyDevice]) -> list[AnyDevice]:
    """Every match. Devices that refuse a split drop out, unless they all do."""
    selector = parse(text)
    with announcing():
        found = match(selector, roots, next_level)
        for step in selector.path:
            outcomes = [_take_step(device, step) for device in found]
            found = [child for o in outcomes if isinstance(o, tuple) for child in o]
            if not found:
                _raise_first_refusal(outcomes)
    return found


def find_best(text: str | None, roots: Sequence[AnyDevice]) -> AnyDevice:
    """The best match. Of several devices left of a path, only the one that is needed is split."""
    if not roots:
        if text is not None:
            parse(text)
        raise DeviceNotFoundError(f"this machine has no SYCL device.\n{why_devices_are_missing()}")
    if text is None:
        return ranked(roots)[0]
    selector = parse(text)
    with announcing():
        outcomes: list[tuple[AnyDevice, ...] | DeviceNotFoundError] = []
        pending = [(d, 0) for d in reversed(ranked(match(selector, roots, next_level)))]
        while pending:
            device, depth = pending.pop()
            if depth == len(selector.path):
                return device
            outcomes.append(outcome := _take_step(device, selector.path[depth]))
            if isinstance(outcome, tuple):
                pending += [(child, depth + 1) for child in reversed(outcome)]
    for outcome in outcomes:
        if not isinstance(outcome, tuple):
            raise outcome
    nearby = roots
    if any(term.children for term in selector.readings[0]):
        nearby = [device for root in roots for device in _with_known_tiles(root)]
    raise DeviceNotFoundError(
        f"nothing matches {text.strip()!r}. {old_label_hint(text, roots)}This machine has:\n"
        f"{device_table(nearby)}\n{why_devices_are_missing()}"
    )


def old_label_hint(text: str, roots: Sequence[AnyDevice]) -> str:
    """For a filter string that matches nothing, and would as a label of an old sycl-ls."""
    label, slash, path = (part.strip() for part in text.partition("/"))
    with suppress(SelectorError):
        if label.count(":") == 2 and not match(parse(label), roots):
            for device in match(parse(f"[{label}]"), roots):
                return (
                    f"Did you mean '{device.id}{slash}{path}', which an old sycl-ls lists as "
                    f"[{label}]? "
                )
    return ""


def ranked(devices: Iterable[AnyDevice]) -> list[AnyDevice]:
    """Best first: those that can run kernels, by the runtime's score, then in its order."""
    return sorted(devices, key=lambda d: (d.root.unusable_reason is not None, -d.root.score))


def _take_step(device: AnyDevice, step: Step) -> tuple[AnyDevice, ...] | DeviceNotFoundError:
    try:
        plan = device._splits.plan(step.split)
        if step.child is None:
            return device._splits.make(plan)
        if step.child < len(plan.counts):
            return (device._splits.child(plan, step.child),)
    except PartitionError as error:
        return SliceNotFoundError(str(error))
    return DeviceNotFoundError(
        f"{device.id}/{step.split} has no child {step.child}: "
        f"they are numbered from 0 to {len(plan.counts) - 1}."
    )


def _raise_first_refusal(outcomes: Iterable[object]) -> None:
    for outcome in outcomes:
        if isinstance(outcome, SliceNotFoundError):
            raise outcome


def _with_known_tiles(device: AnyDevice) -> list[AnyDevice]:
    children = device._splits.made.get(NEXT_LEVEL, ())
    return [device, *(d for child in children for d in _with_known_tiles(child))]


def preview(device: DeviceBase, split: Split) -> SplitPlan:
    """`Device.preview_partition` for a split that a selector has spelled."""
    return device._splits.plan(split)


def next_level(device: AnyDevice) -> tuple[AnyDevice, ...]:
    """The children that a dot numbers."""
    return device._splits.along(NEXT_LEVEL.domain)


def expand(devices: Iterable[AnyDevice], domain: str) -> list[AnyDevice]:
    """Each device's children along `domain`, or the device itself where it has none."""
    with announcing():
        return [child for device in devices for child in device._splits.along(domain) or (device,)]
