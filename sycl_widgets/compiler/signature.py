"""What a compiler hands back: code, and the signature of each kernel in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sycl_widgets.compiler.inputs import Inputs
from sycl_widgets.compiler.sketch import Claims
from sycl_widgets.reports.legend import Legend

# A type as src_native/device/sw/describe.hpp spells it: a NumPy code such as "f4",
# {"row": type} or {"members": [[name, offset, type], ...]}, both with a "size" and an "align",
# or None where it is unknown, as behind void*.
Element = Any


def size_of(element: Element) -> int:
    return int(element[1:] if isinstance(element, str) else element["size"])


@dataclass(frozen=True)
class Parameter:
    name: str  # empty if the source gives none
    kind: Literal["value", "pointer", "view"]
    element: Element
    const: bool = False
    rank: int = 0  # of a view
    local: bool = False
    signless: bool = False  # whether its integers may as well be unsigned, as in bare SPIR-V
    reducer: str = ""  # of a pointer that is a sw::reducer: its operation, as NumPy calls it
    read_as: str = ""  # of a value that the kernel reads from a 0-d array: that array's element


@dataclass(frozen=True)
class Signature:
    name: str
    entry: str  # the symbol in the code
    declaration: str  # as the user wrote it
    parameters: tuple[Parameter, ...]
    dimensions: int | None  # 0 for a single task; None if it takes a range of any rank
    padded: bool = False  # whether it takes any range, whatever its work-group size
    packed: bool = False  # whether it has our wrapper, which takes all arguments as one
    first_axis_fastest: bool = False  # OpenCL's order of dimensions, the reverse of SYCL's
    group_size: tuple[int, ...] = ()  # the one it requires, in the order of its range
    sub_group_size: int = 0
    narrow: bool = False  # whether it counts on a range that fits an int
    sharded: bool = False  # whether its views hold only some of their rows
    format_1: bool = False  # from a file whose kernels check their views and report by themselves
    # Such a build takes one more pointer, last, and tells it what it does (guards/watching/).
    watch: Literal["", "events", "tallies"] = ""

    @property
    def reduces(self) -> bool:
        return any(parameter.reducer for parameter in self.parameters)


@dataclass(frozen=True)
class Image:
    """Kernels that a driver loads together. They need the same aspects of a device."""

    code: bytes  # SPIR-V
    kernels: tuple[Signature, ...]
    aspects: tuple[str, ...] = ()


@dataclass(frozen=True)
class Build:
    images: tuple[Image, ...]
    templates: tuple[tuple[str, str], ...] = ()  # name and declaration; built on demand
    warnings: str = ""
    inputs: Inputs = field(default_factory=Inputs)


class Leeway(NamedTuple):
    """How else a kernel could be run, with the same results."""

    regroups: bool = False  # in work-groups of any size
    widths: tuple[int, ...] = ()  # with that many work-items taken at once by a thread


@dataclass(frozen=True)
class Guarded:
    """An image's kernels for one kind of device: as SPIR-V, and then as its driver made them."""

    code: bytes
    legends: tuple[Legend, ...]
    claims: tuple[Claims | None, ...]  # what each launch of each must prove first
    leeways: tuple[Leeway, ...]
    has_state: bool  # whether they have variables that last from one launch to the next
