from libc.stdint cimport int64_t, uint64_t
from libcpp.vector cimport vector

from sycl_widgets._native.bounds cimport Bounds
from sycl_widgets._native.intervals cimport Interval
from sycl_widgets._native.queue cimport Geometry


cdef struct Input:
    int node, place
    int64_t value  # at the last proof


cdef struct Claim:
    int node, topic
    Interval room
    bint is_exact


cdef class Prover:
    cdef Bounds bounds
    cdef vector[Input] inputs
    cdef vector[Claim] claims
    cdef bint has_run
    cdef readonly frozenset unproved  # the topics of the claims that failed the last proof
    cdef double seconds  # that the last launch's proof took

    cdef bint proves(self, uint64_t *words, Geometry *fitted) except -1
    cdef int prove(self) except -1
