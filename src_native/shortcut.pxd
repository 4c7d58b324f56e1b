from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from sycl_widgets._native.plan cimport Memory, Pack, Plan
from sycl_widgets._native.queue cimport Geometry


cdef enum Kind:
    SINGLE
    DOUBLE
    INTEGER
    OTHER


cdef struct Number:
    Kind kind
    int64_t least
    int64_t most


cdef enum Sighting:
    UNKNOWN  # it has to be described
    ON_DEVICE
    ON_HOST


cdef class Shortcut:
    cdef Plan plan
    cdef list dtypes
    cdef vector[Number] numbers
    cdef bint narrow, is_guarded

    cdef bint launch(self, Geometry *asked, tuple arguments) except -1
    cdef int put_value(self, Pack *pack, int position, value) except -1
    cdef Sighting recognise(self, int position, value, Memory *memory) except *
