"""Answers for the details and compare panes."""

from __future__ import annotations

from typing import Any

from sycl_widgets.hardware import Device
from sycl_widgets.presentation import describe_info
from sycl_widgets.presentation.info import Fact, Section, heading
from sycl_widgets.presentation.units import readable_bytes
from sycl_widgets.wording import counted

# Each of these lists is compared name by name.
_FEATURE_LISTS = ("aspects", "extensions")
_MOST_LAUNCHES = 8


def details(selector: str) -> dict[str, object]:
    device = Device(selector)
    return {**lasting_details(device), "usage": _usage(device)}


def lasting_details(device: Device) -> dict[str, object]:
    return {"device": heading(device), "sections": describe_info(device)}


def compare(ids: list[str]) -> dict[str, object]:
    devices = [Device(id) for id in ids]
    columns = [_comparable(device) for device in devices]
    absent = {label: text for column in columns for label, (_, text) in column.items()}
    facts = []
    for label in absent:
        texts = [column[label][0] if label in column else absent[label] for column in columns]
        facts.append({"label": label, "texts": texts, "differs": len(set(texts)) > 1})
    return {"devices": [heading(device) for device in devices], "facts": facts}


def _comparable(device: Device) -> dict[str, tuple[str, str]]:
    """For each label, this device's text and the text for a device that lacks the entry."""
    # Serial numbers always differ, so they come after the figures that tell something.
    identity, *sections = describe_info(device)
    facts = [fact for section in (*sections, identity) for fact in section["facts"]]
    skipped = ("id", "name", *_FEATURE_LISTS)
    entries = {f["label"]: (f["text"], "not reported") for f in facts if f["key"] not in skipped}
    for fact in facts:
        if fact["key"] in _FEATURE_LISTS:
            entries |= dict.fromkeys(fact["items"] or (), ("yes", "no"))
    return entries


def _usage(device: Device) -> Section:
    # Not at the top: showing the tree should not wait for NumPy.
    from sycl_widgets import arrays, kernels
    from sycl_widgets.explorer.probes import KERNEL_PREFIX

    facts = [_plain_fact("Memory held by arrays", readable_bytes(arrays.bytes_held(device)))]
    launches: list[Any] = kernels.recent_launches(device)
    theirs = [launch for launch in launches if not launch["kernel"].startswith(KERNEL_PREFIX)]
    facts += [_launch_fact(**launch) for launch in theirs[:_MOST_LAUNCHES]] or [
        _plain_fact("Launches", "none yet")
    ]
    return {"title": "In use", "facts": facts}


def _launch_fact(kernel: str, range: list[int], count: int) -> Fact:
    return _plain_fact(f"{kernel}{range or ''}", f"launched {counted(count, 'time')}")


def _plain_fact(label: str, text: str) -> Fact:
    return {"key": "", "label": label, "text": text, "items": None}
