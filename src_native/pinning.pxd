from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from sycl_widgets._native.claims cimport Prover
from sycl_widgets._native.queue cimport Entry, Geometry, Lap, Queue


cdef struct Candidate:
    # A word of the pack that a build could take for a constant.
    int place
    uint64_t mask  # the bits of it that count
    uint64_t value
    bint has_varied


cdef struct Occasion:
    # A launch, as far as the choice of its build goes.
    uint64_t *words
    Geometry *asked  # with only the rows that this device gets
    Geometry *fitted  # to the general build
    bint are_apart  # whether no array that may be written overlaps another


cdef class Pinned:
    cdef readonly Queue queue
    cdef readonly Entry entry
    cdef readonly object legend
    cdef Prover prover  # None if it makes no claims
    cdef readonly tuple doubts
    cdef vector[Candidate] pins
    cdef readonly bint are_apart, pins_range
    cdef readonly int width
    cdef Geometry asked, fitted  # of the launches that it serves, if it pins their range
    cdef Geometry running  # how it runs that range
    cdef object trials  # while it is being tuned, as kernels/tuning.py has them
    cdef Pinned trial  # what its next launch is to try

    cdef bint is_proved(self, Occasion *launch) except -1
    cdef bint serves(self, Occasion *launch) noexcept
    cdef Pinned copy(self)


cdef class Pinning:
    cdef Queue queue
    cdef object on_hot
    cdef readonly tuple general  # that build's entry, legend and prover
    cdef vector[Candidate] candidates
    cdef readonly list builds
    cdef Geometry asked, fitted
    cdef bint range_has_varied, were_apart, is_building
    cdef uint64_t launches
    cdef public double hot  # the heat, in seconds, at which a build is asked for
    cdef double heat, waited
    cdef double proving  # the part of the heat that the general build's proofs have taken
    cdef tuple doubts  # for the next build; None if it is to make no claims

    cdef Pinned choose(self, Occasion *launch)
    cdef int watch(self, Occasion *launch, double waited, double proving) except -1
    cdef int go_on_tuning(self, Pinned pinned, trials, Lap lap) except -1
