"""What a kernel under `kernel.check` tells the race finder.

A call carries the work-item's name, a code, a detail, and for an access the pieces that it touches.
"""

from enum import IntEnum

# A work-item's name holds its place in its group, and the numbers of its sub-group and its group.
SUB_GROUP_SHIFT, GROUP_SHIFT = 14, 28
# A code holds the event, and the numbers of the access and of the region.
ACCESS_SHIFT, REGION_SHIFT = 8, 32
# The detail of an atomic, a fence or a meeting holds SPIR-V's memory semantics, and a scope.
SCOPE_SHIFT = 32
ACQUIRE, RELEASE, ACQUIRE_AND_RELEASE = 0x2, 0x4, 0x18
LOCAL_FENCE, GLOBAL_FENCE = 0x100, 0x200


class Event(IntEnum):
    """src_native/ordering.pxd has the same numbers."""

    READ = 0
    WRITE = 1  # its detail is the address of the bytes, or 0
    ATOMIC_READ = 2
    ATOMIC_WRITE = 3
    ATOMIC_UPDATE = 4
    RELEASE = 5  # before an atomic that writes
    ACQUIRE = 6  # after one whose result is used
    FENCE = 7
    ARRIVE = 8  # at a barrier or a group algorithm
    LEAVE = 9
    END = 10  # its detail is the number of work-items in the group
