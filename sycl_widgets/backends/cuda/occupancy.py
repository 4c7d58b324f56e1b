"""How much of a multiprocessor a kernel can fill, from the assembler's account of it."""

from __future__ import annotations

import re

from sycl_widgets.backends.cuda.description import attribute
from sycl_widgets.backends.interface import CodeFacts

_WARP = 32
# Each quarter of a multiprocessor hands out its registers to whole warps, in lots.
_QUARTERS, _REGISTER_LOT, _MEMORY_LOT = 4, 256, 128


def facts_in(said: str, ordinal: int, group_items: int, local_bytes: int) -> CodeFacts:
    used = re.search(r"Used (\d+) registers", said)
    if not used:  # the GPU is newer than the assembler
        return CodeFacts()

    def room(name: str) -> int:
        return attribute(ordinal, f"MAX_{name}_PER_MULTIPROCESSOR")

    registers, warps = int(used[1]), _lots(group_items, _WARP)
    of_warp = _lots(registers * _WARP, _REGISTER_LOT) * _REGISTER_LOT
    local_bytes += attribute(ordinal, "RESERVED_SHARED_MEMORY_PER_BLOCK")
    of_group = max(1, _lots(local_bytes, _MEMORY_LOT)) * _MEMORY_LOT
    most_warps = room("THREADS") // _WARP
    groups = {
        "the work-group size": min(most_warps // warps, room("BLOCKS")),
        "registers": room("REGISTERS") // _QUARTERS // of_warp * _QUARTERS // warps,
        "local memory": room("SHARED_MEMORY") // of_group,
    }
    limit = min(groups, key=groups.__getitem__)
    return CodeFacts(
        registers=registers,
        spilled_bytes=max(map(int, re.findall(r"(\d+) bytes spill stores", said)), default=0),
        occupancy=groups[limit] * warps / most_warps,
        occupancy_limit=limit,
    )


def _lots(amount: int, lot: int) -> int:
    return -(-amount // lot)
