"""Where each argument lies in the pack: the one row of 64-bit words that a kernel is given."""

from __future__ import annotations

from typing import NamedTuple

from sycl_widgets.compiler.signature import Parameter, Signature, size_of

# Only ROWS rows from FIRST_ROW on belong to this launch, and each work-group but the last has
# GROUP_ROWS of them.
REPORT_AT, LAUNCH_AT, RANGE_AT, FIRST_ROW_AT, ROWS_AT, GROUP_ROWS_AT = 0, 1, 2, 5, 6, 7
HEADER_SIZE = 8
# The words after a reducer's address. Work-groups leave their results from TARGET on, or at that
# address if TARGET is 0. Unless END is 0, the launch only combines those from SOURCE to END.
PARTIALS_TARGET, PARTIALS_SOURCE, PARTIALS_END = 1, 2, 3


class Packing(NamedTuple):
    """After the header come the arguments, then the stop flag's address, then pointers' sizes.

    A value takes as many words as it needs. An array takes its address, and a view its shape too,
    followed in a sharded launch by the first row and the number of rows that are there.
    A value that is read from a 0-d array has that array's address in its place.
    """

    starts: tuple[int, ...]
    stop_at: int
    sizes_at: tuple[int, ...]  # for each parameter; 0 unless it is a pointer
    length: int


class Pins(NamedTuple):
    """What is known of every launch that a build will serve."""

    words: tuple[tuple[int, int], ...] = ()  # places in the pack, with their values
    global_size: tuple[int, ...] = ()  # both as the device gets them, the fastest axis first
    local_size: tuple[int, ...] = ()
    # The topics on which it may make no claims (guards/claiming.py). None for all.
    doubts: tuple[int, ...] | None = None
    are_apart: bool = False  # whether no array that may be written overlaps another
    width: int = 0  # one of its `Leeway`'s, or 0 for the usual one

    @property
    def are_set(self) -> bool:
        return bool(self.words or self.global_size)


def packing_of(signature: Signature) -> Packing:
    starts, end = [], HEADER_SIZE
    for parameter in signature.parameters:
        starts.append(end)
        end += _words_of(signature, parameter)
    stop_at, sizes_at = end, []
    for parameter in signature.parameters:
        end += parameter.kind == "pointer"
        sizes_at.append(end if parameter.kind == "pointer" else 0)
    return Packing(tuple(starts), stop_at, tuple(sizes_at), end + 1)


def pinnable_words(signature: Signature) -> dict[int, int]:
    """The places of the words that hold an integer or a size, and how many of their bytes do."""
    starts, _, sizes_at, _ = packing_of(signature)
    found = dict.fromkeys([*range(RANGE_AT, HEADER_SIZE), *filter(None, sizes_at)], 8)
    for parameter, start in zip(signature.parameters, starts, strict=True):
        element = parameter.element
        if parameter.reducer or parameter.read_as:
            continue
        if parameter.kind != "value":
            # The place of local memory is an offset, and that of any other an address.
            first = start if parameter.local else start + 1
            found |= dict.fromkeys(range(first, start + _words_of(signature, parameter)), 8)
        elif isinstance(element, str) and element[0] in "iub" and size_of(element) <= 8:
            found[start] = size_of(element)
    return found


def _words_of(signature: Signature, parameter: Parameter) -> int:
    if parameter.kind == "value":
        return (size_of(parameter.element) + 7) // 8
    if parameter.reducer:
        return 1 + PARTIALS_END
    return 1 + parameter.rank + (2 if signature.sharded and parameter.rank else 0)
