from sycl_widgets._native.queue cimport Entry, Geometry, Queue


cdef class Range:
    # As the user gave it: a local size of 0 is ours to choose, and a single task has no dimensions.
    cdef Geometry asked


cdef int parse_range(sizes, Geometry *asked) except -1
cdef int fit(Geometry *asked, signature, Entry entry, Queue queue, Geometry *fitted) except -1
cdef bint regroup(
    Geometry *geometry, size_t items, size_t row, size_t turns, Entry entry, Queue queue
) noexcept
cdef tuple as_tuple(size_t *sizes, int count)
cdef bint is_wide(Geometry *asked) noexcept
