"""Which accesses of a kernel must come before which, by SYCL's rules and not by this one run.

A meeting orders its work-items' accesses by the clock alone. What atomics order is a graph: each
release is a node that points to what its work-item knew, and is searched only when two accesses
would otherwise race. A vector clock for each of a million work-items would not fit.
"""

cimport cython
from libc.stdint cimport UINT32_MAX
from libc.string cimport memset

cdef enum:
    MOST_NODES = 1 << 24
    MOST_STEPS = 1 << 26
    # Keys of `known_until`, beside a work-item's own name.
    WHOLE_SUB_GROUP = (1 << SUB_GROUP_SHIFT) - 1
    WHOLE_GROUP = (1 << GROUP_SHIFT) - 1


cdef Item *item_of(Group *group, uint64_t who) noexcept nogil:
    if place_of(who) >= group.items.size():
        group.items.resize(place_of(who) + 1)
    return &group.items[place_of(who)]


cdef Team *sub_group_in(Group *group, uint64_t who) noexcept nogil:
    if sub_group_of(who) >= group.sub_groups.size():
        group.sub_groups.resize(sub_group_of(who) + 1)
    return &group.sub_groups[sub_group_of(who)]


@cython.final
cdef class Ordering:
    """Past its limits it gives up, and then takes an acquire to order everything before it."""

    def __cinit__(self):
        self.nodes.resize(2)  # one for no knowledge, and one for after giving up

    cdef void begin(self, Group *group) noexcept nogil:
        group.began = self.tick()
        memset(&group.whole, 0, sizeof(Team))
        group.sub_groups.clear()
        group.items.clear()
        if not group.atomics.empty():
            group.atomics.clear()

    cdef void meet(self, Group *group, uint64_t who, int event, uint64_t order) noexcept nogil:
        """All arrive before the first leaves, and that one may run on to the next meeting."""
        cdef bint is_whole = reach_of(order) >= SAME_GROUP
        cdef Team *team = &group.whole if is_whole else sub_group_in(group, who)
        cdef Item *item = item_of(group, who)
        if event == ARRIVE:
            item.awaited[is_whole] = team.meetings
            team.brought = self.join(team.brought, item.knows)
            return
        if item.awaited[is_whole] == team.meetings:
            team.meetings += 1
            team.knows = team.brought
            self.tick()
            if order & GLOBAL_FENCE:
                team.met[False] = self.now
            if order & LOCAL_FENCE:
                team.met[True] = self.now
        item.knows = team.knows

    cdef void fence(self, Group *group, uint64_t who, uint64_t order) noexcept nogil:
        cdef Item *item = item_of(group, who)
        cdef bint is_far = reach_of(order) == SAME_DEVICE
        if order & ACQUIRES:
            item.knows = self.join(item.knows, item.seen_near)
            item.seen_near = 0
            if is_far:
                item.knows = self.join(item.knows, item.seen_far)
                item.seen_far = 0
        if order & RELEASES:
            item.fenced_near = self.publish(group, who)
            if is_far:
                item.fenced_far = item.fenced_near

    cdef void release(self, Group *group, uint64_t who, uint64_t at, uint64_t order) noexcept nogil:
        cdef Item *item = item_of(group, who)
        cdef Knowledge near = item.fenced_near, far = item.fenced_far
        if order & RELEASES:
            near = far = self.publish(group, who)
        if near:
            group.atomics[at] = self.join(group.atomics[at], near)
        if far and reach_of(order) == SAME_DEVICE:
            self.atomics[at] = self.join(self.atomics[at], far)

    cdef void acquire(self, Group *group, uint64_t who, uint64_t at, uint64_t order) noexcept nogil:
        cdef Item *item = item_of(group, who)
        cdef Knowledge near = 0, far = 0
        if group.atomics.count(at):
            near = group.atomics[at]
        if reach_of(order) == SAME_DEVICE and self.atomics.count(at):
            far = self.atomics[at]
        if order & ACQUIRES:
            item.knows = self.join(self.join(item.knows, near), far)
        else:
            item.seen_near = self.join(item.seen_near, near)
            item.seen_far = self.join(item.seen_far, far)

    cdef Time time_of_atomic(self, Group *group, uint64_t who) noexcept nogil:
        """It counts as part of the release that it carries."""
        if place_of(who) < group.items.size() and group.items[place_of(who)].released:
            return max(
                group.items[place_of(who)].released, group.whole.met[0], group.whole.met[1]
            )
        return self.now

    cdef bint has_heard_of(self, Group *group, uint64_t who, Mark *mark) noexcept nogil:
        """Whether atomics put that access before this work-item's next."""
        cdef unordered_map[uint64_t, Time] nothing
        cdef priority_queue[Knowledge] none
        cdef Knowledge number
        cdef Node *node
        if self.now == UINT32_MAX:
            return True
        if place_of(who) >= group.items.size() or not group.items[place_of(who)].knows:
            return False
        if self.has_given_up:
            return True
        if self.root != group.items[place_of(who)].knows:
            self.root, self.unread = group.items[place_of(who)].knows, none
            self.known_until.swap(nothing)
            self.unread.push(self.root)
        while not self.is_known(mark):
            # The newest come first, and none knows of what came after it.
            if self.unread.empty() or self.nodes[self.unread.top()].time < mark.time:
                return False
            number = self.unread.top()
            while not self.unread.empty() and self.unread.top() == number:
                self.unread.pop()
            node = &self.nodes[number]
            self.unread.push(node.one)
            self.unread.push(node.other)
            if node.who != <uint64_t>-1:
                self.learn(node.who, node.time + 1)
                self.learn(node.who | WHOLE_SUB_GROUP, node.sub_group_met)
                self.learn(node.who | WHOLE_GROUP, node.group_met)
            self.steps += 1
            if self.steps > MOST_STEPS:
                self.has_given_up = True
                return True
        return True

    cdef bint is_known(self, Mark *mark) noexcept nogil:
        cdef uint64_t[3] keys = [mark.who, mark.who | WHOLE_SUB_GROUP, mark.who | WHOLE_GROUP]
        cdef uint64_t key
        for key in keys:
            if self.known_until.count(key) and mark.time < self.known_until[key]:
                return True
        return False

    cdef void learn(self, uint64_t key, Time until) noexcept nogil:
        if until and self.known_until[key] < until:
            self.known_until[key] = until

    cdef Knowledge publish(self, Group *group, uint64_t who) noexcept nogil:
        cdef Item *item = item_of(group, who)
        cdef Team *sub_group = sub_group_in(group, who)
        cdef Node node
        node.one, node.other, node.time, node.who = item.knows, 0, self.now, who
        node.sub_group_met = max(sub_group.met[0], sub_group.met[1])
        node.group_met = group.whole.met[False]
        item.released = self.now
        self.tick()
        return self.add(node)

    cdef Knowledge join(self, Knowledge one, Knowledge other) noexcept nogil:
        cdef Knowledge older = min(one, other), newer = max(one, other)
        cdef Node node = self.nodes[newer]
        if not older or older == newer or node.one == older or node.other == older:
            return newer
        node = self.nodes[self.last_joined]
        if node.one != older or node.other != newer:
            node.one, node.other, node.time, node.who = older, newer, self.now, <uint64_t>-1
            self.last_joined = self.add(node)
        return self.last_joined

    cdef Knowledge add(self, Node node) noexcept nogil:
        self.has_given_up |= self.nodes.size() == MOST_NODES
        if self.has_given_up:
            return 1
        self.nodes.push_back(node)
        return self.nodes.size() - 1

    cdef Time tick(self) noexcept nogil:
        if self.now == UINT32_MAX:
            self.has_given_up = True
        else:
            self.now += 1
        return self.now
