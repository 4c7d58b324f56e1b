"""A tree description as the list of rows that every drawing of it shows."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sycl_widgets.presentation.description import DeviceNode, PartitionNode, TreeDescription
from sycl_widgets.presentation.units import readable_bytes
from sycl_widgets.selectors import NEXT_LEVEL
from sycl_widgets.wording import counted

Span = tuple[float, float]  # start and length, as fractions of the parent's compute units

_CHILD = re.compile(r"(?P<parent>.*)(?:\.|/(?P<recipe>[^/]+)/)(?P<number>\d+)")
_MOST_SIZES_LISTED = 6


class Row(NamedTuple):
    type: Literal["platform", "device", "partition"]
    depth: int
    position: int
    siblings: int
    name: str
    id: str = ""
    kind: str = ""
    note: str = ""
    units: int = 0
    memory: str = ""
    spans: Sequence[Span] = ()
    unusable: str = ""
    splittable: bool = False
    branches: bool = False
    unopened: bool = False  # it has tiles or NUMA nodes that nobody has asked for yet


def tree_rows(description: TreeDescription) -> Iterator[Row]:
    platforms = description["platforms"]
    for position, platform in enumerate(platforms):
        note = platform["backend"]
        if platform["hierarchy_mode"]:
            note += f", {platform['hierarchy_mode']} hierarchy"
        name = platform["name"]
        yield Row("platform", 0, position, len(platforms), name, note=note, branches=True)
        for number, device in enumerate(platform["devices"]):
            place = (1, number, len(platform["devices"]))
            name = full_name(device["name"], device["id"], device["device_type"])
            yield from _device_rows(device, place, name, (0, 1))


def empty_message(description: TreeDescription) -> str:
    """What to show in place of a tree that has no rows."""
    selector = description["selector"]
    absent = f"No device matches {selector!r}." if selector else "No SYCL device was found."
    advice = "Run %sycl_doctor, or `sycl-widgets doctor`, to learn why one is missing."
    return " ".join([absent, *description["notes"], advice])


def full_name(name: str, id: str, kind: str) -> str:
    """A name that tells a sub-device from its siblings when it is shown away from its parent."""
    name, child = name or "Unnamed device", _CHILD.fullmatch(id)
    if not child:
        return name
    noun = _noun(child["recipe"] or str(NEXT_LEVEL), child["parent"], kind)
    return f"{name}, {noun} {child['number']}"


def spans_of(counts: Sequence[int], total: int) -> list[Span]:
    """Slices of these sizes laid end to end in a parent of `total` compute units."""
    whole = max(total, sum(counts), 1)
    starts = itertools.accumulate(counts, initial=0)
    return [
        (round(start / whole, 5), round(count / whole, 5))
        for start, count in zip(starts, counts, strict=False)
    ]


def sizes_phrase(counts: Sequence[int], noun: str = "slice") -> str:
    """``[4, 4]`` is ``2 slices of 4 units``."""
    if len(set(counts)) == 1:
        sizes = counted(counts[0], "unit")
    elif len(counts) <= _MOST_SIZES_LISTED:
        sizes = f"{' + '.join(map(str, counts))} units"
    else:
        sizes = f"{min(counts)} to {max(counts)} units"
    return f"{counted(len(counts), noun)} of {sizes}"


def _device_rows(
    device: DeviceNode, place: tuple[int, int, int], name: str, span: Span
) -> Iterator[Row]:
    partitions = device["partitions"]
    unopened = device["affinity_children"] > 0 and not any(
        partition["recipe"] == str(NEXT_LEVEL) for partition in partitions
    )
    notes = [f"same hardware as {twin}" for twin in device["also_seen_as"]]
    noun = _noun(str(NEXT_LEVEL), device["id"], device["device_type"])
    tiles = counted(device["affinity_children"], noun)
    if unopened and not partitions:
        notes.insert(0, tiles)
    yield Row(
        "device",
        *place,
        name=name,
        id=device["id"],
        kind=device["device_type"],
        note=", ".join(notes),
        units=device["compute_units"],
        memory=readable_bytes(device["global_mem_size"]),
        spans=[span],
        unusable=device["unusable_reason"] or "",
        splittable=device["splittable"],
        branches=bool(partitions) or unopened,
        unopened=unopened and not partitions,
    )
    depth, splits = place[0] + 1, len(partitions) + unopened
    for position, partition in enumerate(partitions):
        yield from _partition_rows(partition, (depth, position, splits), device)
    if unopened and partitions:  # unfolding the device shows its splits, so these need a row
        yield Row(
            "partition",
            *(depth, splits - 1, splits),
            name=tiles,
            id=f"{device['id']}.*",
            kind=device["device_type"],
            units=device["compute_units"],
            spans=[(0, 1)],
            branches=True,
            unopened=True,
        )


def _partition_rows(
    partition: PartitionNode, place: tuple[int, int, int], parent: DeviceNode
) -> Iterator[Row]:
    children, kind = partition["devices"], parent["device_type"]
    counts = [child["compute_units"] for child in children]
    spans = spans_of(counts, parent["compute_units"])
    noun = _noun(partition["recipe"], parent["id"], kind)
    yield Row(
        "partition",
        *place,
        name=sizes_phrase(counts, noun),
        id=partition["id"],
        kind=kind,
        note=f"{partition['remainder']} left over" if partition["remainder"] else "",
        units=sum(counts),
        spans=spans,
        branches=True,
    )
    for number, child in enumerate(children):
        name = f"{noun[0].upper()}{noun[1:]} {number}"
        yield from _device_rows(child, (place[0] + 1, number, len(children)), name, spans[number])


def _noun(recipe: str, parent_id: str, kind: str) -> str:
    """What people call one child of this split."""
    way, _, domain = recipe.partition("=")
    if way != "affinity":
        return "slice"
    if domain.endswith("_cache"):
        return f"{domain.removesuffix('_cache').upper()} domain"
    if kind == "gpu":
        return "slice" if _CHILD.fullmatch(parent_id) else "tile"
    return "NUMA node" if domain == "numa" else "domain"
