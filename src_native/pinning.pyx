"""Notices when a kernel is hot and which of its integers stay the same, and picks its builds."""

cimport cython
from libc.string cimport memcmp, memcpy

from sycl_widgets._native.geometry cimport as_tuple

# A kernel is hot once it has cost a part of what a build does. Each build raises that price, so
# that values which keep changing cause few.
cdef double HOT_SECONDS = 0.02
cdef double PRICE_RISE = 1.5
# The least that a work-item takes. It tells the heat of launches that nobody has waited for yet.
cdef double ITEM_SECONDS = 2e-11
cdef double LONG_SECONDS = 0.5
# A build makes claims on the values that change only if proving them takes less of the time.
cdef double PROVING_SHARE = 0.2
cdef Py_ssize_t MOST_BUILDS = 8
cdef bint is_eager = False


def set_eager(bint eager):
    """While it is set, a kernel without a pinned build counts as hot from its first launch."""
    global is_eager
    is_eager = eager


@cython.final
cdef class Pinned:
    """A build for launches in which some words of the pack, and perhaps the range, are the same."""

    @property
    def words(self):
        return tuple([(pin.place, pin.value) for pin in self.pins])

    @property
    def global_size(self):
        """The fastest axis first. Empty if the range is not pinned."""
        return as_tuple(self.fitted.global_size, self.fitted.dimensions * self.pins_range)[::-1]

    @property
    def local_size(self):
        return as_tuple(self.fitted.local_size, self.fitted.dimensions * self.pins_range)[::-1]

    cdef bint serves(self, uint64_t *words, Geometry *fitted) noexcept:
        cdef size_t n
        for n in range(self.pins.size()):
            if words[self.pins[n].place] & self.pins[n].mask != self.pins[n].value:
                return False
        return not self.pins_range or is_same(fitted, &self.fitted)


@cython.final
cdef class Pinning:
    """For one plan. `sizes` has the size in bytes of each word that may be pinned, by its place.

    `on_hot(pinning, pinned)` must not wait. It is to have `offer` called, from any thread.
    """

    def __init__(self, dict sizes, on_hot):
        for place, size in sizes.items():
            self.candidates.push_back(Candidate(place, 256**size - 1, 0, False))
        self.on_hot, self.builds, self.hot, self.doubts = on_hot, [], HOT_SECONDS, ()

    def offer(self, Pinned pinned, Entry entry, legend, Prover prover):
        """`entry` is None if there is no such build to be had."""
        if entry is not None:
            pinned.entry, pinned.legend, pinned.prover = entry, legend, prover
            self.builds = [pinned, *self.builds[:MOST_BUILDS - 1]]
        self.hot *= PRICE_RISE
        self.launches, self.is_building = 0, False

    cdef Pinned choose(self, uint64_t *words, Geometry *fitted):
        cdef Pinned pinned
        for pinned in self.builds:
            if pinned.serves(words, fitted):
                if pinned.prover is None or pinned.prover.proves(words, fitted):
                    return pinned
                self.doubts = None
        return None

    cdef int watch(
        self, uint64_t *words, Geometry *fitted, double waited, double proving
    ) except -1:
        """After a launch that no build served. `waited` is the stream's time in waits so far."""
        cdef Candidate *candidate
        cdef size_t n
        cdef double items = 1
        cdef int axis
        if self.is_building:
            return 0
        if not self.launches:
            self.heat, self.proving, self.waited, self.range_has_varied = 0, 0, waited, False
            memcpy(&self.fitted, fitted, sizeof(Geometry))
        for n in range(self.candidates.size()):
            candidate = &self.candidates[n]
            if not self.launches:
                candidate.value = words[candidate.place] & candidate.mask
                candidate.has_varied = False
            candidate.has_varied |= words[candidate.place] & candidate.mask != candidate.value
        self.range_has_varied |= not is_same(fitted, &self.fitted)
        for axis in range(fitted.dimensions):
            items *= fitted.global_size[axis]
        self.heat += waited - self.waited + proving + items * ITEM_SECONDS
        self.proving += proving
        self.waited = waited
        self.launches += 1
        if (self.launches > 1 and self.heat >= self.hot) or (is_eager and not self.builds):
            self.ask_for_build()
        return 0

    def hurry(self):
        """While a long launch runs: the next one should not find the build still to be made."""
        if self.launches and not self.is_building and self.hot < LONG_SECONDS:
            self.ask_for_build()

    def ask_for_build(self):
        cdef Pinned pinned = Pinned()
        pinned.pins_range, pinned.fitted = not self.range_has_varied, self.fitted
        for candidate in self.candidates:
            if not candidate.has_varied:
                pinned.pins.push_back(candidate)
        is_whole = pinned.pins_range and pinned.pins.size() == self.candidates.size()
        if not is_whole and self.proving <= PROVING_SHARE * self.heat:
            pinned.doubts = self.doubts
        self.is_building = True
        self.on_hot(self, pinned)


cdef bint is_same(Geometry *one, Geometry *other) noexcept:
    cdef size_t size = one.dimensions * sizeof(size_t)
    return (
        one.dimensions == other.dimensions
        and not memcmp(one.global_size, other.global_size, size)
        and not memcmp(one.local_size, other.local_size, size)
    )
