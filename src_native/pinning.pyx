"""Notices when a kernel is hot and which of its integers stay the same, and picks its builds."""

cimport cython
from libc.string cimport memcmp

from sycl_widgets._native.geometry cimport as_tuple, regroup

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
cdef bint eager = False
cdef uint64_t trial_launches = 0


def set_eager(bint is_set):
    """While it is set, a kernel is hot from its first launch, and is tuned without delay."""
    global eager
    eager = is_set


def is_eager():
    return eager


def launches_in_tuning():
    """How many there have been that left their kernel's tuning unfinished."""
    return trial_launches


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

    @property
    def launched(self):
        """The global and the local size that the device is given, the fastest axis first."""
        cdef int rank = self.running.dimensions * self.pins_range
        sizes = as_tuple(self.running.global_size, rank), as_tuple(self.running.local_size, rank)
        return sizes[0][::-1], sizes[1][::-1]

    @property
    def may_regroup(self):
        return not self.asked.local_size[0]

    def widened(self, int width):
        """The same with that width, which has yet to be built."""
        cdef Pinned other = self.copy()
        other.width = width
        if self.queue.is_cpu:
            return other
        row = self.fitted.local_size[self.fitted.dimensions - 1]
        return other.regrouped(self.queue.largest_good_group, row, 1)

    def regrouped(self, size_t items, size_t row, size_t turns):
        """The same in other work-groups (see geometry.pyx), or as it is if that cannot be."""
        cdef Pinned other = self.copy()
        other.running = self.asked
        if self.width and not self.queue.is_cpu:  # a thread takes a band of so many rows
            other.running.global_size[0] = (self.asked.global_size[0] - 1) // self.width + 1
        if not regroup(&other.running, items, row, turns, self.entry, self.queue):
            other.running = self.running
        return other

    def through(self, Entry entry, legend, Prover prover):
        """The same launches with another build."""
        cdef Pinned other = self.copy()
        other.take(entry, legend, prover)
        return other

    def take(self, Entry entry, legend, Prover prover):
        self.entry, self.legend, self.prover = entry, legend, prover

    def start_trials(self, trials):
        self.trial, self.trials = next(trials), trials

    cdef Pinned copy(self):
        cdef Pinned other = Pinned()
        other.take(self.entry, self.legend, self.prover)
        other.queue, other.pins, other.doubts = self.queue, self.pins, self.doubts
        other.are_apart, other.pins_range, other.width = self.are_apart, self.pins_range, self.width
        other.asked, other.fitted, other.running = self.asked, self.fitted, self.running
        return other

    cdef bint is_proved(self, Occasion *launch) except -1:
        return self.prover is None or self.prover.proves(launch.words, launch.fitted)

    cdef bint serves(self, Occasion *launch) noexcept:
        cdef size_t n
        for n in range(self.pins.size()):
            if launch.words[self.pins[n].place] & self.pins[n].mask != self.pins[n].value:
                return False
        if self.are_apart and not launch.are_apart:
            return False
        return not self.pins_range or (
            is_same(launch.asked, &self.asked) and is_same(launch.fitted, &self.fitted)
        )


@cython.final
cdef class Pinning:
    """For one plan. `sizes` has the size in bytes of each word that may be pinned, by its place.

    `on_hot(pinning, pinned)` must not wait. It is to have `offer` called, from any thread.
    """

    def __init__(self, Queue queue, dict sizes, on_hot):
        self.queue = queue
        for place, size in sizes.items():
            self.candidates.push_back(Candidate(place, 256**size - 1, 0, False))
        self.on_hot, self.builds, self.hot, self.doubts = on_hot, [], HOT_SECONDS, ()

    def offer(self, Pinned pinned):
        """`pinned` is None if there is no such build to be had."""
        if pinned is not None:
            self.builds = [pinned, *self.builds[:MOST_BUILDS - 1]]
        self.hot *= PRICE_RISE
        self.launches, self.is_building = 0, False

    cdef Pinned choose(self, Occasion *launch):
        cdef Pinned pinned
        for pinned in self.builds:
            if pinned.serves(launch):
                if pinned.is_proved(launch):
                    return pinned
                self.doubts = None
        return None

    cdef int go_on_tuning(self, Pinned pinned, trials, Lap lap) except -1:
        """The launch has taken `trials` from `pinned`, so that no other thread runs them."""
        global trial_launches
        try:
            pinned.trial, pinned.trials = trials.send(lap), trials
            trial_launches += 1
        except StopIteration as end:
            self.builds = [end.value if each is pinned else each for each in self.builds]
        return 0

    cdef int watch(self, Occasion *launch, double waited, double proving) except -1:
        """After a launch that no build served. `waited` is the stream's time in waits so far."""
        cdef uint64_t *words = launch.words
        cdef Candidate *candidate
        cdef size_t n
        cdef double items = 1
        cdef int axis
        if self.is_building:
            return 0
        if not self.launches:
            self.heat, self.proving, self.waited, self.range_has_varied = 0, 0, waited, False
            self.asked, self.fitted, self.were_apart = launch.asked[0], launch.fitted[0], True
        for n in range(self.candidates.size()):
            candidate = &self.candidates[n]
            if not self.launches:
                candidate.value = words[candidate.place] & candidate.mask
                candidate.has_varied = False
            candidate.has_varied |= words[candidate.place] & candidate.mask != candidate.value
        self.range_has_varied |= not is_same(launch.asked, &self.asked)
        self.range_has_varied |= not is_same(launch.fitted, &self.fitted)
        self.were_apart &= launch.are_apart
        for axis in range(launch.asked.dimensions):
            items *= launch.asked.global_size[axis]
        self.heat += waited - self.waited + proving + items * ITEM_SECONDS
        self.proving += proving
        self.waited = waited
        self.launches += 1
        if (self.launches > 1 and self.heat >= self.hot) or (eager and not self.builds):
            self.ask_for_build()
        return 0

    def hurry(self):
        """While a long launch runs: the next one should not find the build still to be made."""
        if self.launches and not self.is_building and self.hot < LONG_SECONDS:
            self.ask_for_build()

    def ask_for_build(self):
        cdef Pinned pinned = Pinned()
        pinned.queue, pinned.are_apart = self.queue, self.were_apart
        pinned.pins_range, pinned.asked = not self.range_has_varied, self.asked
        pinned.fitted = pinned.running = self.fitted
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
