"""Answers for the split pane: the ways on offer, a preview, and the split itself."""

from __future__ import annotations

from sycl_widgets import hardware
from sycl_widgets.errors import PartitionError, SelectorError
from sycl_widgets.hardware import Device
from sycl_widgets.hardware.lookup import preview
from sycl_widgets.presentation.info import heading
from sycl_widgets.presentation.rows import sizes_phrase, spans_of
from sycl_widgets.selectors import NEXT_LEVEL, Split, parse
from sycl_widgets.wording import counted


def list_offers(selector: str) -> dict[str, object]:
    """Each way that the device supports, with an example that it grants."""
    device = Device(selector)
    offers, total = device.split_offers, device.max_compute_units
    half = total // 2 // offers.unit_step * offers.unit_step
    halves = half >= offers.min_units and offers.max_children > 1
    units = half if halves else offers.min_units
    ways: list[dict[str, object]] = []
    if offers.equal:
        ways.append(_offer("parts", "Equal parts", example="2" if halves else "1"))
        ways.append(_offer("units", "Compute units each", example=str(units)))
    if offers.counts:
        example = f"{offers.min_units}, {half}" if halves else str(units)
        ways.append(_offer("counts", "Compute units of each", example=example))
    if offers.affinity:
        ways.append(_offer("affinity", "Domain", choices=offers.affinity))
    return {"device": heading(device), "offers": ways}


def preview_split(selector: str, way: str, amount: str) -> dict[str, object]:
    device = Device(selector)
    plan = preview(device, _read_split(way, amount))
    summary = sizes_phrase(plan.counts)
    if plan.remainder:
        summary += f", with {counted(plan.remainder, 'unit')} left over"
    return {
        "spans": spans_of(plan.counts, device.max_compute_units),
        "labels": plan.counts,
        "summary": f"{summary}.",
    }


def make_split(
    selector: str, way: str = NEXT_LEVEL.kind, amount: str = NEXT_LEVEL.domain
) -> dict[str, object]:
    children = hardware.devices(f"{Device(selector).id}/{_read_split(way, amount)}/*")
    return {"first": children[0].id}


def _offer(way: str, prompt: str, **hints: object) -> dict[str, object]:
    return {"way": way, "label": way.capitalize(), "prompt": prompt, **hints}


def _read_split(way: str, amount: str) -> Split:
    # A partition path has the one grammar for amounts. Its errors would quote the whole path.
    try:
        (step,) = parse(f"*:*/{way}={amount}/*").path
    except (SelectorError, ValueError):
        wanted = "whole numbers with commas between them" if way == "counts" else "a whole number"
        raise PartitionError(f"Type {wanted}.") from None
    return step.split
