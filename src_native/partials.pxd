from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from sycl_widgets._native.memory cimport Block
from sycl_widgets._native.queue cimport Entry, Geometry
from sycl_widgets._native.stream cimport Stream


cdef class Partials:
    cdef Stream stream
    cdef vector[int] places
    cdef bint has_fixed_group
    cdef Block block

    cdef int reserve(self, Geometry *fitted) except -1
    cdef int launch(
        self, Entry entry, Entry general, Geometry *fitted, uint64_t *words, int word_count,
        size_t local_bytes,
    ) except -1
    cdef size_t fit_round(self, Entry general, size_t count, Geometry *geometry) noexcept
