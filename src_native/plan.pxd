from libc.stdint cimport int64_t, uint64_t
from libcpp.vector cimport vector

from sycl_widgets._native.queue cimport Entry, Geometry
from sycl_widgets._native.stream cimport Stream


cdef enum Form:
    SINGLE
    DOUBLE
    INTEGER
    BYTES
    MEMORY
    LOCAL_MEMORY


cdef struct Slot:
    Form form
    int at  # the first of its words
    int rank  # of a view; 0 for a pointer
    bint writes
    size_t size  # of a value; the alignment of memory
    int64_t least
    int64_t most


cdef enum Packing:
    UNFIT  # some argument needs the general path
    ON_DEVICE
    ON_HOST


cdef class Launches:
    cdef readonly str kernel
    cdef readonly tuple range
    cdef readonly uint64_t count


cdef class Plan:
    cdef readonly Stream stream
    cdef readonly object signature
    cdef readonly tuple binders
    cdef readonly list dtypes
    cdef Entry entry
    cdef vector[Slot] slots
    cdef int word_count
    cdef bint packed, padded, narrow, sharded, uses_local
    cdef Geometry asked, fitted
    cdef Launches launches

    cdef Packing run(self, Geometry *asked, tuple arguments, size_t first_row, size_t rows) except *
    cdef int refit(self, Geometry *asked) except -1
    cdef int pack_value(self, int position, value, uint64_t *words) except -1
    cdef Packing pack_memory(self, int position, value, uint64_t *words) except *
    cdef size_t place_local(self, tuple arguments, uint64_t *words) except? 0
    cdef int submit(self, tuple arguments, uint64_t *words, size_t local_bytes) except -1
