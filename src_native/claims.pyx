"""Proves before a launch that what a build has taken for granted holds for it."""

cimport cython
from posix.time cimport CLOCK_THREAD_CPUTIME_ID, clock_gettime, timespec

from sycl_widgets._native.bounds cimport Node
from sycl_widgets._native.intervals cimport is_within, wrapped

cdef frozenset NONE = frozenset()


@cython.final
cdef class Prover:
    """For one build's `Claims` (compiler/sketch.py)."""

    def __init__(self, claims):
        self.bounds, self.unproved = Bounds(claims.sketch), NONE
        nodes = self.bounds.places
        for value, place in claims.inputs:
            self.inputs.push_back(Input(nodes[value], place, 0))
        for value, low, high, is_exact, topic in claims.claims:
            self.claims.push_back(
                Claim(nodes[value], topic, Interval(<int64_t>low, <int64_t>high), is_exact)
            )

    cdef bint proves(self, uint64_t *words, Geometry *fitted) except -1:
        """Only a launch with other inputs than the last needs a proof of its own."""
        cdef Input *each
        cdef int64_t value
        cdef size_t n
        self.seconds = 0
        for n in range(self.inputs.size()):
            each = &self.inputs[n]
            value = words[each.place] if each.place >= 0 else size_at(~each.place, fitted)
            value = wrapped(Interval(value, value), self.bounds.nodes[each.node].bits).low
            self.has_run &= value == each.value
            each.value = value
        if not self.has_run:
            self.prove()
        return self.unproved is NONE

    cdef int prove(self) except -1:
        cdef Node *node
        cdef double start = seconds_worked()
        for each in self.inputs:
            self.bounds.nodes[each.node].given = Interval(each.value, each.value)
        self.bounds.work_out()
        self.unproved = NONE
        for claim in self.claims:
            node = &self.bounds.nodes[claim.node]
            holds = is_within(node.known, claim.room) and node.is_exact >= claim.is_exact
            if node.is_reached and not holds:
                self.unproved |= {claim.topic}
        self.has_run = True
        self.seconds = seconds_worked() - start
        return 0


cdef double seconds_worked() noexcept:
    cdef timespec now
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now)
    return now.tv_sec + now.tv_nsec * 1e-9


@cython.cdivision(True)
cdef size_t size_at(int place, Geometry *fitted) noexcept:
    """Three global sizes come first and then three local ones, each with the fastest axis first."""
    cdef int axis = fitted.dimensions - 1 - place % 3
    if axis < 0:
        return 1
    return fitted.local_size[axis] if place >= 3 else fitted.global_size[axis]
