"""All that is known of one device, sorted into sections and put in readable units."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable
from html import escape
from typing import Any, TypedDict, TypeGuard

from sycl_widgets.hardware import Device, offered_splits
from sycl_widgets.presentation import markup
from sycl_widgets.presentation.rows import full_name
from sycl_widgets.presentation.units import readable_bytes, readable_rate

_TEXT_WIDTH = 100


class Fact(TypedDict):
    key: str
    label: str
    text: str
    items: list[str] | None  # for a list of names, which `text` joins


class Section(TypedDict):
    title: str
    facts: list[Fact]


# A key belongs to the first section whose pattern it holds.
_SECTIONS = {
    "Device": r"^(id|name|backend|device_type|vendor.*|device_id|uuid|pci_address|is_available)$"
    r"|^(parent_device|also_seen_as|default_selector_score|unusable_reason)$",
    "Compute": r"compute|clock_frequency|^gpu_|xe_|hw_thread|architecture",
    "Memory": r"^(?!atomic).*(mem|usm|constant|address_bits|endian|error_correction|cache)",
    "Work-groups": r"work_|sub_group",
    "Partitions": r"partition|splits|hierarchy",
    "Aspects": r"^aspects$",
    "Driver": r"version|platform|^profile$",
    "Vector widths": r"vector_width",
    "Floating point and atomics": r"fp_config|atomic",
    "Images": r"image|sampler",
    "Extensions": r"^extensions$",
    "Other": r"",
}

# Drivers answer 0 for a speed that they do not know.
_UNITS: dict[str, Callable[[Any], str]] = {
    r"image.*_max_(buffer_size|width|height|depth)": "{:,} pixels".format,
    r".*(mem|mem_alloc|cache|cache_line|buffer|parameter)_size|free_memory": readable_bytes,
    r".*clock_(frequency|rate)": lambda mhz: readable_rate(mhz * 1e6, "Hz") if mhz else "unknown",
    r"max_mem_bandwidth": lambda rate: readable_rate(rate, "B/s") if rate else "unknown",
    r"mem_base_addr_align|memory_bus_width|address_bits": "{} bits".format,
    r"profiling_timer_resolution": "{} ns".format,
    r"(vendor|device)_id": "{:#06x}".format,
    r"max_work_item_sizes|max_work_groups": lambda sizes: " x ".join(map(_plain, sizes)),
}

_WORDS = {
    **{word: word.upper() for word in ("uuid", "pci", "usm", "gpu", "eu", "simd", "fp")},
    **{"mem": "memory", "alloc": "allocation", "addr": "address", "align": "alignment"},
    **{"hw": "hardware", "num": "number of", "args": "arguments", "eus": "EUs", "xe": "Xe"},
}


def heading(device: Device) -> dict[str, str]:
    name = full_name(device.name, device.id, device.device_type)
    return {"id": device.id, "kind": device.device_type, "name": name}


def describe_info(device: Device) -> list[Section]:
    # Intel's CPU driver answers some of the questions about a GPU's parts.
    is_gpu = device.device_type == "gpu"
    info = {key: value for key, value in device.info.items() if is_gpu or key[:4] != "gpu_"}
    if device.unusable_reason:
        info["unusable_reason"] = device.unusable_reason
    info["splits_on_offer"] = offered_splits(device.max_compute_units, device.split_offers)
    sections: dict[str, list[Fact]] = {title: [] for title in _SECTIONS}
    for key, value in info.items():
        title = next(title for title, pattern in _SECTIONS.items() if re.search(pattern, key))
        sections[title].append(_fact(key, value))
    return [{"title": title, "facts": facts} for title, facts in sections.items() if facts]


def info_text(device: Device) -> str:
    sections = describe_info(device)
    width = max(len(fact["label"]) for section in sections for fact in section["facts"])
    lines = []
    for section in sections:
        lines.append(section["title"])
        for fact in section["facts"]:
            label = f"  {fact['label']:{width}}  "
            text = markup.one_line(fact["text"])
            wrapped = textwrap.wrap(text, _TEXT_WIDTH - len(label), break_long_words=False)
            lines.append(label + f"\n{' ' * len(label)}".join(wrapped))
    return "\n".join(lines)


def info_html(device: Device) -> str:
    rows = []
    for section in describe_info(device):
        title = markup.cell(f"<b>{section['title']}</b>", "padding-top:12px", width=2)
        rows.append(markup.table_row([title]))
        for fact in section["facts"]:
            label = markup.cell(escape(fact["label"]), f"white-space:nowrap;{markup.MUTED}")
            rows.append(markup.table_row([label, markup.cell(escape(fact["text"]))]))
    return markup.table(rows, "sw-static-info")


def _fact(key: str, value: object) -> Fact:
    label = " ".join(_WORDS.get(word, word) for word in key.split("_"))
    label = re.sub(r"\b(work|sub) ", r"\1-", label[0].upper() + label[1:], flags=re.IGNORECASE)
    write = next((write for keys, write in _UNITS.items() if re.fullmatch(keys, key)), _plain)
    names = [item for item in value if isinstance(item, str)] if _is_list(value) else None
    return {"key": key, "label": label, "text": write(value), "items": names or None}


def _is_list(value: object) -> TypeGuard[list[object] | tuple[object, ...]]:
    return isinstance(value, list | tuple)


def _plain(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return "unlimited" if value == 2**64 - 1 else str(value)
    if _is_list(value):
        return ", ".join(map(_plain, value)) or "none"
    return str(value)
