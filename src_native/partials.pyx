"""Launches a kernel that has reducers: once to do its work, then in rounds to combine the results.

Each work-group of a launch leaves one partial result, until a launch has just one work-group. The
order is fixed, so floats add up alike in every run. The device's side is guards/reducers.py.
"""

cimport cython

from sycl_widgets.compiler import packing

cdef int TARGET = packing.PARTIALS_TARGET, SOURCE = packing.PARTIALS_SOURCE
cdef int END = packing.PARTIALS_END
cdef size_t LARGEST_GROUP = 1024
cdef size_t PARTIALS_PER_ITEM = 8


@cython.final
cdef class Partials:
    """For one plan. `places` are those of its reducers in the pack."""

    def __init__(self, Stream stream, places, bint has_fixed_group):
        self.stream, self.places, self.has_fixed_group = stream, places, has_fixed_group

    cdef int reserve(self, Geometry *fitted) except -1:
        """Launches share the memory, as the queue is in order. All rounds need less than one."""
        cdef size_t size = 2 * 8 * max(<size_t>1, groups_in(fitted)) * self.places.size()
        cdef Block block
        if self.block is None or self.block.size < size:
            block = Block(self.stream.device, size)
            if self.block is None or self.block.size < size:  # another thread may have run
                self.block = block
        return 0

    cdef int launch(
        self, Entry entry, Entry general, Geometry *fitted, uint64_t *words, int word_count,
        size_t local_bytes,
    ) except -1:
        """`entry` does the work, and is None for an empty range. `general` does the rounds."""
        cdef Geometry geometry = fitted[0]
        cdef size_t count = 0, groups = groups_in(fitted), free = self.block.address
        cdef bint is_round = entry is None
        cdef uint64_t *own
        cdef int place
        while True:
            if is_round:
                entry, groups = general, self.fit_round(general, count, &geometry)
            for place in self.places:
                own = words + place
                own[SOURCE] = own[TARGET] if count else free
                own[END] = own[SOURCE] + 8 * count if is_round else 0
                own[TARGET] = free if groups > 1 else 0
                free += 8 * groups
            self.stream.queue.launch(entry, &geometry, words, word_count, local_bytes)
            self.stream.submitted += 1
            self.block.last_use = self.stream.submitted
            if groups == 1:
                return 0
            count, is_round = groups, True

    @cython.cdivision(True)
    cdef size_t fit_round(self, Entry general, size_t count, Geometry *geometry) noexcept:
        """A range that combines so many partial results. Returns its number of work-groups."""
        cdef int axis, last = geometry.dimensions - 1
        cdef size_t items = 1, groups
        cdef size_t largest = min(LARGEST_GROUP, general.max_group_size)
        if not self.has_fixed_group:
            for axis in range(last):
                geometry.local_size[axis] = 1
            geometry.local_size[last] = min(largest, (count // 32 + 1) * 32)
        for axis in range(last + 1):
            geometry.global_size[axis] = geometry.local_size[axis]
            items *= geometry.local_size[axis]
        groups = (max(<size_t>1, count) - 1) // (items * PARTIALS_PER_ITEM) + 1
        geometry.global_size[last] *= groups
        return groups


@cython.cdivision(True)
cdef size_t groups_in(Geometry *geometry) noexcept:
    cdef size_t groups = 1
    cdef int axis
    for axis in range(geometry.dimensions):
        groups *= (
            (geometry.global_size[axis] + geometry.local_size[axis] - 1)
            // geometry.local_size[axis]
        )
    return groups
