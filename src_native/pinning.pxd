from libc.stdint cimport uint64_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from sycl_widgets._native.claims cimport Prover
from sycl_widgets._native.queue cimport Entry, Geometry


cdef struct Candidate:
    # A word of the pack that a build could take for a constant.
    int place
    uint64_t mask  # the bits of it that count
    uint64_t value
    bint has_varied


cdef class Pinned:
    cdef readonly Entry entry
    cdef readonly object legend
    cdef Prover prover  # None if it makes no claims
    cdef readonly tuple doubts
    cdef vector[Candidate] pins
    cdef bint pins_range
    cdef Geometry fitted

    cdef bint serves(self, uint64_t *words, Geometry *fitted) noexcept


cdef class Pinning:
    cdef object on_hot
    cdef vector[Candidate] candidates
    cdef readonly list builds
    cdef Geometry fitted
    cdef bint range_has_varied, is_building
    cdef uint64_t launches
    cdef public double hot  # the heat, in seconds, at which a build is asked for
    cdef double heat, waited
    cdef double proving  # the part of the heat that the general build's proofs have taken
    cdef tuple doubts  # for the next build; None if it is to make no claims

    cdef Pinned choose(self, uint64_t *words, Geometry *fitted)
    cdef int watch(
        self, uint64_t *words, Geometry *fitted, double waited, double proving
    ) except -1
