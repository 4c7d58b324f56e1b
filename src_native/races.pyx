"""Hears each event of a kernel on the CPU (reports/events.py), and finds its races.

The driver's threads call in without the GIL. They take turns, a work-group at a time.
"""

cimport cython
from cython.operator cimport dereference
from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memcpy
from libcpp.atomic cimport atomic, memory_order_release
from libcpp.deque cimport deque
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec
from posix.unistd cimport usleep

from sycl_widgets._native.ordering cimport (
    ACCESS_SHIFT, ACQUIRE, ATOMIC_READ, ATOMIC_UPDATE, ATOMIC_WRITE, END, FENCE, GROUP_SHIFT,
    REGION_SHIFT, RELEASE, SAME_ITEM, WRITE, Group, Mark, Ordering, Time, distance, has_met_since,
    reach_of,
)
from sycl_widgets._native.shadow cimport (
    HAS_SECOND, KINDS, MARK_REGION_SHIFT, REACH_SHIFT, Shadow, close_shadow, divide, make_room,
    open_shadow,
)

# After this long another group gets a turn, as this one may be waiting for it.
cdef double TURN_SECONDS = 0.02

cdef enum:
    NAP_MICROSECONDS = 300
    MOST_TOUCHERS = 1 << 21


cdef enum:  # what a finding is, as in kernels/checking/findings.py
    RACE, UNFENCED, UNWRITTEN, SAME_VALUE


cdef struct Window:
    # Where a region lies. Arguments that overlap lie in one space.
    size_t space
    size_t start
    size_t size  # 0 if it is not watched
    bint is_local
    bint is_blank


cdef struct Running:
    # A work-group that has begun and not ended.
    uint64_t number
    size_t ended
    Group group
    vector[Shadow] local


cdef struct Finding:
    int kind
    size_t offset  # in the space
    Mark earlier, later


@cython.final
cdef class RaceFinder:
    """For one launch. `windows` has a `Window` for each region; the sizes are those of the spaces.

    With a `focus` it only notes who touches one byte: (region, offset in its space, work-item).
    """

    cdef size_t[2] door
    cdef atomic[int] is_locked
    cdef Ordering ordering
    cdef vector[Window] windows
    cdef vector[Shadow] shadows
    cdef vector[size_t] local_sizes
    cdef deque[Running] groups
    cdef vector[Running *] spare
    cdef unordered_map[uint64_t, Running *] running
    cdef Running *current
    cdef double turn_began
    cdef unordered_map[uint64_t, Finding] found
    cdef bint has_focus
    cdef size_t focus_region, focus_offset
    cdef uint64_t focus_who
    cdef unordered_map[uint64_t, int] touching
    cdef readonly size_t ended  # work-items
    cdef readonly bint has_race, lacks_memory
    cdef public bint is_deaf  # set before a stop, after which work-items skip their writes

    def __init__(self, windows, global_sizes, local_sizes, focus=None):
        cdef size_t space
        self.door = [<size_t>hear, <size_t><void *>self]
        self.ordering, self.windows, self.local_sizes = Ordering(), windows, local_sizes
        self.shadows.resize(len(global_sizes))
        for space in range(self.shadows.size()):
            open_shadow(&self.shadows[space], global_sizes[space])
        if focus:
            self.has_focus = True
            self.focus_region, self.focus_offset, self.focus_who = focus

    def __dealloc__(self):
        cdef size_t n, space
        for space in range(self.shadows.size()):
            close_shadow(&self.shadows[space])
        for n in range(self.groups.size()):
            for space in range(self.groups[n].local.size()):
                close_shadow(&self.groups[n].local[space])

    @property
    def address(self):
        """What the kernel takes as its last argument."""
        return <size_t>&self.door[0]

    @property
    def has_given_up(self):
        """Whether there were too many ordered atomics to follow."""
        return self.ordering.has_given_up

    def findings(self):
        """Once the launch is over: its kind, offset, and two (who, access, region) for each."""
        return [
            (each.second.kind, each.second.offset, told(each.second.earlier),
             told(each.second.later))
            for each in self.found
        ]

    def touchers(self):
        """Likewise: for each work-item that touched the focus, a bit for each kind of event."""
        return self.touching

    cdef inline void lock(self) noexcept nogil:
        while self.is_locked.exchange(1):
            usleep(1)

    cdef inline void unlock(self) noexcept nogil:
        self.is_locked.store(0, memory_order_release)

    cdef void take_turn(self, uint64_t number) noexcept nogil:
        cdef size_t space
        cdef Running *own
        while self.current and not self.is_deaf and seconds() - self.turn_began < TURN_SECONDS:
            self.unlock()
            usleep(NAP_MICROSECONDS)
            self.lock()
        own = self.running[number]
        if not own:
            if self.spare.empty():
                self.groups.resize(self.groups.size() + 1)
                own = &self.groups.back()
                own.local.resize(self.local_sizes.size())
                for space in range(own.local.size()):
                    open_shadow(&own.local[space], self.local_sizes[space])
            else:
                own = self.spare.back()
                self.spare.pop_back()
            own.number, own.ended, self.running[number] = number, 0, own
            self.ordering.begin(&own.group)
        self.current, self.turn_began = own, seconds()

    cdef void end(self, size_t group_size) noexcept nogil:
        self.ended += 1
        self.current.ended += 1
        if self.current.ended == group_size:
            self.running.erase(self.current.number)
            self.spare.push_back(self.current)
            self.current = NULL

    cdef void touch(
        self, uint64_t who, uint64_t code, uint64_t detail, size_t offset, size_t size
    ) noexcept nogil:
        cdef int event = code & 0xFF
        cdef size_t region = code >> REGION_SHIFT
        cdef Window *window = &self.windows[region]
        cdef Group *group = &self.current.group
        cdef Mark mark
        if not size or offset > window.size or size > window.size - offset:
            return
        offset += window.start
        cdef uint64_t at = offset | (window.space << 1 | window.is_local) << 48
        if self.has_focus:
            self.note_toucher(who, event, window, offset, size)
        elif event == RELEASE:
            self.ordering.release(group, who, at, detail)
        elif event == ACQUIRE:
            self.ordering.acquire(group, who, at, detail)
        elif not self.lacks_memory:
            mark.who, mark.access, mark.time = who, code >> ACCESS_SHIFT, self.ordering.now
            mark.rest = region << MARK_REGION_SHIFT
            if event >= ATOMIC_READ:
                mark.time = self.ordering.time_of_atomic(group, who)
                mark.rest |= reach_of(detail) << REACH_SHIFT
            self.access(window, event, &mark, offset, size, <char *>(detail * (event == WRITE)))

    cdef void note_toucher(
        self, uint64_t who, int event, Window *window, size_t offset, size_t size
    ) noexcept nogil:
        cdef Window *focus = &self.windows[self.focus_region]
        if (
            event <= ATOMIC_UPDATE
            and window.space == focus.space
            and window.is_local == focus.is_local
            and offset <= self.focus_offset < offset + size
            and not (window.is_local and (who ^ self.focus_who) >> GROUP_SHIFT)
            and self.touching.size() < MOST_TOUCHERS
        ):
            self.touching[who] = self.touching[who] | 1 << event

    cdef void access(
        self, Window *window, int event, Mark *mark, size_t offset, size_t size, char *value
    ) noexcept nogil:
        cdef Shadow *shadow = (
            &self.current.local[window.space] if window.is_local else &self.shadows[window.space]
        )
        # The marks that earlier groups left in local memory count for nothing.
        cdef Time since = self.current.group.began if window.is_local else 1
        cdef int other, kind = min(event, <int>ATOMIC_WRITE)
        cdef bint is_written = False, is_same
        cdef size_t piece, start
        cdef Mark *first
        if not (divide(shadow, offset | size) and make_room(shadow, kind, kind == WRITE)):
            self.lacks_memory = True
            return
        for piece in range(offset >> shadow.shift, (offset + size) >> shadow.shift):
            start = piece << shadow.shift
            for other in range(KINDS):
                if not (shadow.marks[other][0] and (kind | other) & WRITE):
                    continue
                first = &shadow.marks[other][0][piece]
                if first.time < since:
                    continue
                is_written |= other & WRITE
                is_same = other == WRITE and value and not memcmp(
                    shadow.values + start, value + (start - offset), 1 << shadow.shift
                )
                # What comes before a plain write is covered by that write from now on.
                if (
                    self.is_in_order(window, first, mark, start, is_same)
                    & (
                        not first.rest & HAS_SECOND
                        or self.is_in_order(
                            window, &shadow.marks[other][1][piece], mark, start, is_same
                        )
                    )
                    and kind == WRITE
                ):
                    first.time = 0
            self.remember(window, shadow.marks[kind], piece, mark, since)
        if value:
            memcpy(shadow.values + offset, value, size)
        # A struct that is copied whole has padding, so any part that was written will do.
        if window.is_blank and not is_written and event != WRITE and event != ATOMIC_WRITE:
            self.note(UNWRITTEN, offset, mark, mark)

    cdef inline bint is_in_order(
        self, Window *window, Mark *earlier, Mark *later, size_t offset, bint is_same
    ) noexcept nogil:
        """Notes a race, if they have one."""
        cdef Group *group = &self.current.group
        cdef int reach = min(earlier.rest >> REACH_SHIFT & 3, later.rest >> REACH_SHIFT & 3)
        if (
            distance(earlier.who, later.who) <= reach
            or has_met_since(group, later.who, earlier, window.is_local)
            or self.ordering.has_heard_of(group, later.who, earlier)
        ):
            return True
        if is_same:
            self.note(SAME_VALUE, offset, earlier, later)
        else:
            self.has_race = True
            is_unfenced = has_met_since(group, later.who, earlier, not window.is_local)
            self.note(UNFENCED if is_unfenced else RACE, offset, earlier, later)
        return False

    cdef inline void remember(
        self, Window *window, Mark **marks, size_t piece, Mark *mark, Time since
    ) noexcept nogil:
        """Beside the new mark stays the furthest of those that may have come after it.

        Whatever would race with a mark that goes then races with one of these two.
        """
        cdef Mark *first = &marks[0][piece]
        cdef Mark *kept = NULL
        cdef Mark *old
        cdef int which, furthest = SAME_ITEM
        cdef int count = 0 if first.time < since else 1 + (first.rest & HAS_SECOND)
        for which in range(count):
            old = &marks[which][piece]
            if distance(old.who, mark.who) > furthest and not has_met_since(
                &self.current.group, mark.who, old, window.is_local
            ):
                kept, furthest = old, distance(old.who, mark.who)
        if kept:
            marks[1][piece] = dereference(kept)
        first[0] = dereference(mark)
        first.rest |= HAS_SECOND if kept else 0

    cdef void note(self, int kind, size_t offset, Mark *earlier, Mark *later) noexcept nogil:
        """For each two accesses keep the case with the lowest work-items, so that runs agree."""
        cdef uint64_t key = (
            <uint64_t>kind << 52
            | <uint64_t>distance(earlier.who, later.who) << 48
            | <uint64_t>(later.rest >> MARK_REGION_SHIFT) << 32
            | <uint64_t>earlier.access << 16
            | later.access
        )
        cdef Finding *old = &self.found[key]
        cdef uint64_t last = max(earlier.who, later.who)
        if not old.later.time or last < max(old.earlier.who, old.later.who):
            old.kind, old.offset, old.earlier, old.later = kind, offset, earlier[0], later[0]


cdef void hear(
    void *address, uint64_t who, uint64_t code, uint64_t detail,
    size_t offset, size_t size, size_t count, size_t stride,
) noexcept nogil:
    cdef int event = code & 0xFF
    cdef size_t n, region = code >> REGION_SHIFT
    if (<RaceFinder>address).is_deaf:
        return
    if event <= ACQUIRE and not (
        region < (<RaceFinder>address).windows.size() and (<RaceFinder>address).windows[region].size
    ):
        return
    (<RaceFinder>address).lock()
    cdef Running *own = (<RaceFinder>address).current
    if not own or own.number != who >> GROUP_SHIFT:
        (<RaceFinder>address).take_turn(who >> GROUP_SHIFT)
        own = (<RaceFinder>address).current
    if event <= ACQUIRE:
        for n in range(count):
            (<RaceFinder>address).touch(who, code, detail, offset + n * stride, size)
    elif event == FENCE:
        (<RaceFinder>address).ordering.fence(&own.group, who, detail)
    elif event == END:
        (<RaceFinder>address).end(detail)
    else:
        (<RaceFinder>address).ordering.meet(&own.group, who, event, detail)
    (<RaceFinder>address).unlock()


cdef double seconds() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + now.tv_nsec * 1e-9


cdef tuple told(Mark mark):
    return mark.who, mark.access, mark.rest >> MARK_REGION_SHIFT
