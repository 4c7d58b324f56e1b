from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libcpp.queue cimport priority_queue
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector


cdef enum:  # as in reports/events.py
    READ, WRITE, ATOMIC_READ, ATOMIC_WRITE, ATOMIC_UPDATE, RELEASE, ACQUIRE, FENCE, ARRIVE, LEAVE
    END
    SUB_GROUP_SHIFT = 14
    GROUP_SHIFT = 28
    ACCESS_SHIFT = 8
    REGION_SHIFT = 32
    SCOPE_SHIFT = 32
    ACQUIRES = 0x1A
    RELEASES = 0x1C
    LOCAL_FENCE = 0x100
    GLOBAL_FENCE = 0x200


cdef enum:  # how far apart two work-items are, or how far an atomic reaches
    SAME_ITEM, SAME_SUB_GROUP, SAME_GROUP, SAME_DEVICE


ctypedef uint32_t Time  # it moves on at each meeting and each release
ctypedef uint32_t Knowledge  # the number of a node; 0 is none


cdef struct Mark:
    # An access that is remembered.
    uint64_t who
    Time time
    uint16_t access
    uint16_t rest  # its region, its reach, and whether a second mark goes with it


cdef struct Node:
    # All that two older nodes know. That of a release adds what came before it in its work-item.
    Knowledge one, other
    Time time
    Time sub_group_met, group_met
    uint64_t who


cdef struct Item:
    Knowledge knows
    Knowledge seen_near, seen_far  # by relaxed atomics, for a later fence to acquire
    Knowledge fenced_near, fenced_far  # by a fence, for later atomics to release
    Time released
    uint32_t awaited[2]  # the number of the meeting that it is at, of its sub-group and its group


cdef struct Team:
    # A sub-group or a work-group.
    Time met[2]  # when it last ordered its accesses to global memory, and to local memory
    uint32_t meetings
    Knowledge brought, knows


cdef struct Group:
    Time began
    Team whole
    vector[Team] sub_groups
    vector[Item] items
    unordered_map[uint64_t, Knowledge] atomics  # what each has released within the group


cdef class Ordering:
    cdef Time now
    cdef readonly bint has_given_up
    cdef vector[Node] nodes
    cdef unordered_map[uint64_t, Knowledge] atomics
    cdef Knowledge last_joined
    # The search through what `root` knows, as far as it has come.
    cdef Knowledge root
    cdef priority_queue[Knowledge] unread
    cdef unordered_map[uint64_t, Time] known_until
    cdef uint64_t steps

    cdef void begin(self, Group *group) noexcept nogil
    cdef void meet(self, Group *group, uint64_t who, int event, uint64_t order) noexcept nogil
    cdef void fence(self, Group *group, uint64_t who, uint64_t order) noexcept nogil
    cdef void release(self, Group *group, uint64_t who, uint64_t at, uint64_t order) noexcept nogil
    cdef void acquire(self, Group *group, uint64_t who, uint64_t at, uint64_t order) noexcept nogil
    cdef Time time_of_atomic(self, Group *group, uint64_t who) noexcept nogil
    cdef bint has_heard_of(self, Group *group, uint64_t who, Mark *mark) noexcept nogil
    cdef Knowledge publish(self, Group *group, uint64_t who) noexcept nogil
    cdef Knowledge join(self, Knowledge one, Knowledge other) noexcept nogil
    cdef Knowledge add(self, Node node) noexcept nogil
    cdef Time tick(self) noexcept nogil
    cdef bint is_known(self, Mark *mark) noexcept nogil
    cdef void learn(self, uint64_t key, Time until) noexcept nogil


cdef inline int distance(uint64_t one, uint64_t other) noexcept nogil:
    cdef uint64_t apart = one ^ other
    return (apart != 0) + (apart >> SUB_GROUP_SHIFT != 0) + (apart >> GROUP_SHIFT != 0)


cdef inline int reach_of(uint64_t order) noexcept nogil:
    """SPIR-V counts its scopes down from all devices, which is 0, to one work-item."""
    return max(<int>SAME_ITEM, min(<int>SAME_DEVICE, 4 - <int>(order >> SCOPE_SHIFT)))


cdef inline size_t place_of(uint64_t who) noexcept nogil:
    return who & (1 << SUB_GROUP_SHIFT) - 1


cdef inline size_t sub_group_of(uint64_t who) noexcept nogil:
    return (who & (1 << GROUP_SHIFT) - 1) >> SUB_GROUP_SHIFT


cdef inline bint has_met_since(
    Group *group, uint64_t who, Mark *mark, bint is_local
) noexcept nogil:
    """Whether the work-item's own order, or a meeting, puts that access before its next."""
    cdef int apart = distance(who, mark.who)
    cdef size_t sub_group = sub_group_of(who)
    if apart == SAME_ITEM or apart == SAME_DEVICE:
        return apart == SAME_ITEM
    return mark.time < group.whole.met[is_local] or (
        apart == SAME_SUB_GROUP
        and sub_group < group.sub_groups.size()
        and mark.time < group.sub_groups[sub_group].met[is_local]
    )
