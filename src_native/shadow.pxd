# What is remembered of each piece of one array: up to two marks for each kind of access.

from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from sycl_widgets._native.ordering cimport Mark


cdef enum:
    KINDS = 4  # READ to ATOMIC_WRITE
    # In `Mark.rest`, below the region.
    HAS_SECOND = 1
    REACH_SHIFT = 1
    MARK_REGION_SHIFT = 3


cdef struct Shadow:
    size_t size  # of the array
    int shift  # a piece has 2**shift bytes: as many as no access so far has divided
    # Each is allocated when it is first needed, and takes memory only where it is used.
    Mark *marks[KINDS][2]
    char *values  # as the last plain writes left them


cdef inline void open_shadow(Shadow *shadow, size_t size) noexcept nogil:
    memset(shadow, 0, sizeof(Shadow))
    shadow.size, shadow.shift = size, 6


cdef inline void close_shadow(Shadow *shadow) noexcept nogil:
    cdef int kind
    for kind in range(KINDS):
        free(shadow.marks[kind][0])
        free(shadow.marks[kind][1])
    free(shadow.values)


cdef inline Mark *new_marks(size_t size, int shift) noexcept nogil:
    return <Mark *>calloc((size >> shift) + 1, sizeof(Mark))


cdef inline bint make_room(Shadow *shadow, int kind, bint has_values) noexcept nogil:
    """False if there is no memory."""
    cdef int which
    for which in range(2):
        if not shadow.marks[kind][which]:
            shadow.marks[kind][which] = new_marks(shadow.size, shadow.shift)
    if has_values and not shadow.values:
        shadow.values = <char *>calloc(shadow.size, 1)
    return shadow.marks[kind][0] and shadow.marks[kind][1] and (shadow.values or not has_values)


cdef inline bint divide(Shadow *shadow, uint64_t edges) noexcept nogil:
    """Make the pieces small enough to divide that number. False if there is no memory."""
    cdef int kind, which, shift = shadow.shift
    cdef size_t piece
    cdef Mark *old
    cdef Mark *finer
    while edges & (1 << shift) - 1:
        shift -= 1
    if shift == shadow.shift:
        return True
    for kind in range(KINDS):
        for which in range(2):
            old = shadow.marks[kind][which]
            if not old:
                continue
            finer = new_marks(shadow.size, shift)
            if not finer:
                return False
            for piece in range((shadow.size >> shift) + 1):
                if old[piece >> shadow.shift - shift].time:
                    finer[piece] = old[piece >> shadow.shift - shift]
            free(old)
            shadow.marks[kind][which] = finer
    shadow.shift = shift
    return True
