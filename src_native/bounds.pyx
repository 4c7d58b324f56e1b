"""Works out the interval that each integer in a sketch of a kernel lies in.

It follows the branches that lead to a value, and takes a loop until nothing grows. It counts on no
promise of the language: an integer may wrap around, and memory may hold anything.
"""

cimport cython
from libc.string cimport memset

from sycl_widgets._native.intervals cimport (
    ADD, AT_MOST, BELOW, BOTH, EITHER, EQUAL, GIVEN, INPUT, LESS, MULTIPLY, NOT, PHI, SELECT,
    SHIFT_LEFT, SIGN_EXTEND, SUBTRACT, UNEQUAL, UNSIGNED_AT_MOST, UNSIGNED_LESS, ZERO_EXTEND,
    as_unsigned, compared, exact_result, hull, is_point, is_within, larger, overlap, product,
    smaller, unknown, whole, wrapped,
)

cdef dict FORMS = {
    name: form
    for form, name in enumerate(
        "given input below phi select not both either sext zext == != < <= u< u<= + - * / u/ % u% "
        "& | ^ << >> u>> abs min max clamp umin umax uclamp".split()
    )
}

cdef enum:
    DEPTH = 8  # how far back a value is worked out anew under a branch
    NARROWING_WALKS = 2
    UNREACHED = -1

# What grows is taken to grow this far. Each leaves room to multiply, or at least to count on.
cdef long long[5] REACHES = [0, 2**26, 2**30 - 1, 2**31 - 2**21, 2**62 - 1]


@cython.final
cdef class Bounds:
    """Of a `Sketch`. Its inputs lie in their given intervals, unless claims.pyx sets others."""

    def __init__(self, sketch):
        cdef Node node
        cdef Edge edge
        cdef Block block
        cdef Move move
        memset(&node, 0, sizeof(Node))
        places = self.places = {0: 0}
        for nodes, _, _, _ in sketch:
            for each in nodes:
                places[each[0]] = len(places)
        node.bits = 1
        self.nodes.push_back(node)
        self.edges_into.resize(len(sketch))
        differences = {each[3:5] for nodes, _, _, _ in sketch for each in nodes if each[1] == "-"}
        for nodes, dominator, condition, edges in sketch:
            for _, form, node.bits, a, b, c, low, high in nodes:
                node.form, node.a, node.b, node.c = FORMS[form], places[a], places[b], places[c]
                node.given = Interval(<long long>low, <long long>high)
                node.has_difference = (a, b) in differences or (b, a) in differences
                self.nodes.push_back(node)
            for edge.target, edge.truth, moves in edges:
                edge.source, edge.first_move = self.blocks.size(), self.moves.size()
                for phi, value in moves:
                    move.phi, move.value = places[phi], places[value]
                    self.moves.push_back(move)
                edge.end_move = self.moves.size()
                self.edges_into[edge.target].push_back(self.edges.size())
                self.edges.push_back(edge)
            block.end_node, block.end_edge = self.nodes.size(), self.edges.size()
            block.dominator, block.condition, block.is_header = dominator, places[condition], False
            self.blocks.push_back(block)
        for edge in self.edges:
            self.blocks[edge.target].is_header |= edge.target <= edge.source

    def findings(self):
        """For each value that can be reached: its least, its most, and whether it never wraps."""
        cdef Node *node
        self.work_out()
        found = {}
        for value, place in self.places.items():
            node = &self.nodes[place]
            if node.is_reached:
                found[value] = <long long>node.known.low, <long long>node.known.high, node.is_exact
        return found

    cdef int work_out(self) except -1:
        cdef size_t n
        cdef bint has_loops = False
        for n in range(self.nodes.size()):
            self.nodes[n].was_held = False
        for n in range(self.edges.size()):
            self.edges[n].is_open = False
            has_loops |= self.edges[n].target <= self.edges[n].source
        while self.walk(True):
            pass
        for _ in range(NARROWING_WALKS * has_loops):
            self.walk(False)
        return 0

    cdef bint walk(self, bint widens) except -1:
        """Go through the kernel once. Returns whether it must be gone through again."""
        cdef bint has_grown = False
        cdef int number, place, facts
        cdef Node *node
        cdef Interval exact
        for place in range(<int>self.nodes.size()):
            node = &self.nodes[place]
            node.is_reached = node.is_exact = node.is_spoken_of = False
            node.refined_under = UNREACHED
        self.facts.resize(1)
        for number in range(<int>self.blocks.size()):
            has_grown |= self.enter(number, widens)
            facts = self.blocks[number].facts
            place = self.blocks[number - 1].end_node if number else 1
            while facts != UNREACHED and place < self.blocks[number].end_node:
                node = &self.nodes[place]
                if node.form != PHI:
                    exact = self.exact(place, facts, DEPTH)
                    node.known = wrapped(exact, node.bits)
                    node.is_reached = True
                    node.is_exact = node.form != GIVEN and is_within(exact, whole(node.bits))
                node.defined_under = facts
                place += 1
            has_grown |= self.leave(number)
        return has_grown

    cdef bint enter(self, int number, bint widens) noexcept:
        """Find a block's facts and its phis. Returns whether one of those has grown."""
        cdef Block *block = &self.blocks[number]
        cdef Edge *edge = NULL
        cdef Node *phi
        cdef int n, move
        cdef bint has_grown = False
        block.facts = UNREACHED if number else 0
        for n in self.edges_into[number]:
            if not self.edges[n].is_open:
                continue
            edge = &self.edges[n]
            is_only = self.edges_into[number].size() == 1
            block.facts = edge.facts if is_only else max(0, self.blocks[block.dominator].facts)
            for move in range(edge.first_move, edge.end_move):
                phi = &self.nodes[self.moves[move].phi]
                if not phi.is_reached:
                    phi.known, phi.is_reached = self.moves[move].arriving, True
                phi.known = hull(phi.known, self.moves[move].arriving)
        if edge == NULL or not block.is_header:
            return False
        for move in range(edge.first_move, edge.end_move):
            phi = &self.nodes[self.moves[move].phi]
            if not widens:
                phi.known = self.on_its_stride(phi)
            elif phi.was_held:
                has_grown |= not is_within(phi.known, phi.held)
                phi.known = widened(phi.held, phi.known, phi.bits)
            phi.held, phi.was_held = phi.known, True
        return has_grown

    cdef bint leave(self, int number) except -1:
        """Open the edges that can be taken. Returns whether one leads back with something new."""
        cdef Block *block = &self.blocks[number]
        cdef Edge *edge
        cdef Move *move
        cdef Interval truths = Interval(0, 1)
        cdef bint is_back, is_taken, has_grown = False
        cdef int n, at
        if block.condition and block.facts != UNREACHED:
            truths = self.interval(block.condition, block.facts, DEPTH)
        for n in range(self.blocks[number - 1].end_edge if number else 0, block.end_edge):
            edge = &self.edges[n]
            is_back = edge.target <= number
            is_taken = block.facts != UNREACHED and (
                edge.truth < 0 or truths.low <= edge.truth <= truths.high
            )
            has_grown |= is_back and is_taken and not edge.is_open
            edge.is_open = is_taken or (is_back and edge.is_open)
            if not is_taken:
                continue
            edge.facts = block.facts
            if not is_point(truths):
                edge.facts = self.learn(
                    block.facts, block.condition, Interval(edge.truth, edge.truth), DEPTH
                )
            for at in range(edge.first_move, edge.end_move):
                move = &self.moves[at]
                move.arriving = self.interval(move.value, edge.facts, DEPTH)
                has_grown |= is_back and not (
                    self.nodes[move.phi].is_reached
                    and is_within(move.arriving, self.nodes[move.phi].known)
                )
        return has_grown

    @cython.cdivision(True)
    cdef Interval on_its_stride(self, Node *phi) noexcept:
        """A counter that goes from 0 in steps of 16, and stays below 512, ends at 496."""
        cdef Node *start = &self.nodes[phi.a]
        cdef Node *stride = &self.nodes[phi.b]
        cdef Interval found = phi.known
        cdef Wide first = start.known.low, step = max(stride.known.low, -stride.known.low)
        if not (start.is_reached and is_point(start.known)):
            return found
        if not (stride.is_reached and is_point(stride.known) and step):
            return found
        if not is_within(Interval(found.low - step, found.high + step), whole(phi.bits)):
            return found
        if not found.low <= first <= found.high:
            return found
        return Interval(
            found.low + (first - found.low) % step, found.high - (found.high - first) % step
        )

    cdef Interval interval(self, int place, int facts, int depth) except *:
        """Of a value that has been defined, where those facts hold."""
        cdef Node *node = &self.nodes[place]
        cdef Interval found = node.known
        if not node.is_reached:
            return whole(node.bits)
        if facts == node.defined_under or is_point(found):
            return found
        if facts != node.refined_under:
            if depth > 0 and node.form > PHI:
                found = overlap(found, wrapped(self.exact(place, facts, depth - 1), node.bits))
            node.refined, node.refined_under = overlap(found, self.said_of(place, 0, facts)), facts
        return node.refined

    cdef Interval exact(self, int place, int facts, int depth) except *:
        """A node's result before that wraps around."""
        cdef Node *node = &self.nodes[place]
        cdef Form form = node.form
        if form == GIVEN or form == INPUT:
            return node.given
        cdef Interval b, c, a = self.interval(node.a, facts, depth)
        cdef int size = self.nodes[node.a].bits
        if form == SELECT:
            if is_point(a):
                return self.interval(node.b if a.low else node.c, facts, depth)
            b = self.interval(node.b, self.learn(facts, node.a, Interval(1, 1), depth), depth // 2)
            c = self.interval(node.c, self.learn(facts, node.a, Interval(0, 0), depth), depth // 2)
            return hull(b, c)
        if form == BELOW:
            return Interval(0, max(0, min(a.high - 1, node.given.high)))
        if form == NOT:
            return Interval(1 - a.high, 1 - a.low)
        if form == SIGN_EXTEND or form == ZERO_EXTEND:
            return as_unsigned(a, size) if form == ZERO_EXTEND and size < node.bits else a
        b = self.interval(node.b, facts, depth)
        if form == BOTH or form == EITHER:
            return smaller(a, b) if form == BOTH else larger(a, b)
        if form < ADD:
            c = compared(form, a, b, size)
            if is_point(c) or depth < DEPTH or form < UNSIGNED_LESS:  # a guard's test is unsigned
                return c
            a, b = self.as_a_sum(node.a, facts), self.as_a_sum(node.b, facts)
            return compared(form, a, b, size)
        c = exact_result(form, a, b, self.interval(node.c, facts, depth), node.bits)
        return overlap(c, self.said_of(node.a, node.b, facts)) if form == SUBTRACT else c

    cdef Interval as_a_sum(self, int place, int facts) except *:
        """After `if (x + v < w)`, the index `(y * w + x) + v` holds a part that is known."""
        cdef Sum rest, part
        cdef Interval found = Interval(0, 0)
        cdef Wide times
        cdef int fact = facts
        rest.constant = 0
        self.add_terms(&rest, place, 1, DEPTH)
        while fact:
            part.terms.clear()
            part.constant = 0
            if not self.facts[fact].other:
                self.add_terms(&part, self.facts[fact].node, 1, DEPTH)
            times = take_out(&rest, &part) if part.terms.size() > 1 else 0
            if times:
                found = plus_times(found, times, self.interval(self.facts[fact].node, facts, DEPTH))
            fact = self.facts[fact].earlier
        for term in rest.terms:
            found = plus_times(found, term.second, self.interval(term.first, facts, DEPTH))
        found = plus_times(found, 1, Interval(rest.constant, rest.constant))
        return overlap(self.interval(place, facts, DEPTH), found)

    cdef int add_terms(self, Sum *total, int place, Wide times, int depth) except -1:
        """Take a value apart as far as nothing in it wraps around."""
        cdef Node *node = &self.nodes[place]
        cdef Interval a = self.interval(node.a, 0, 0), b = self.interval(node.b, 0, 0)
        cdef Form form = node.form
        if node.is_reached and is_point(node.known):
            total.constant += times * node.known.low
            return 0
        if node.is_exact and depth:
            if form == ADD or form == SUBTRACT:
                self.add_terms(total, node.a, times, depth - 1)
                return self.add_terms(total, node.b, times if form == ADD else -times, depth - 1)
            if form == SIGN_EXTEND or (form == ZERO_EXTEND and a.low >= 0):
                return self.add_terms(total, node.a, times, depth - 1)
            if form == SHIFT_LEFT:
                form, b = MULTIPLY, exact_result(form, Interval(1, 1), b, b, node.bits)
            if form == MULTIPLY and is_point(b) and is_small(times * b.low):
                return self.add_terms(total, node.a, times * b.low, depth - 1)
            if node.form == MULTIPLY and is_point(a) and is_small(times * a.low):
                return self.add_terms(total, node.b, times * a.low, depth - 1)
        total.terms[place] += times
        return 0

    cdef Interval said_of(self, int node, int other, int facts) noexcept:
        cdef Interval found = unknown()
        while facts and self.nodes[node].is_spoken_of:
            if self.facts[facts].node == node and self.facts[facts].other == other:
                found = overlap(found, self.facts[facts].said)
            facts = self.facts[facts].earlier
        return found

    cdef int add_fact(self, int facts, int node, int other, Interval said) except -1:
        self.nodes[node].is_spoken_of = True
        self.facts.push_back(Fact(facts, node, other, said))
        return self.facts.size() - 1

    cdef int learn(self, int facts, int place, Interval found, int depth) except -1:
        """The facts where a value lies in an interval too, with what that says of its operands."""
        cdef Node *node = &self.nodes[place]
        cdef Interval a, b, exact
        cdef Form form = node.form
        cdef int truth, before = facts
        if not node.is_reached or depth <= 0:
            return facts
        depth -= 1
        if node.bits > 1:
            a = self.interval(place, facts, depth)
            if is_within(a, found):
                return facts
            found = overlap(a, found)
            facts = self.add_fact(facts, place, 0, found)
        if form == NOT:
            return self.learn(facts, node.a, Interval(1 - found.low, 1 - found.low), depth)
        if form == (BOTH if found.low else EITHER):
            return self.learn(self.learn(facts, node.a, found, depth), node.b, found, depth)
        if form == SELECT and node.bits == 1:
            # `a && b` is `a ? b : false`, and `a || b` is `a ? true : b`.
            for truth in range(2):
                a = self.interval(node.c if truth else node.b, facts, 0)
                if is_point(a) and a.low != found.low:
                    facts = self.learn(facts, node.a, Interval(truth, truth), depth)
                    return self.learn(facts, node.b if truth else node.c, found, depth)
        elif EQUAL <= form <= UNSIGNED_AT_MOST:
            return self.learn_comparison(facts, node, found.low, depth)
        elif form in (ADD, SUBTRACT, SIGN_EXTEND, ZERO_EXTEND):
            exact = self.exact(place, before, depth)
            a, b = self.interval(node.a, before, depth), self.interval(node.b, before, depth)
            if not is_within(exact, whole(node.bits)):
                return facts
            if form == SUBTRACT:
                b = Interval(-b.high, -b.low)
            elif form == ADD:
                exact = Interval(found.low - a.high, found.high - a.low)
                facts = self.learn(facts, node.b, exact, depth)
            elif is_within(exact, a):
                b = Interval(0, 0)
            else:
                return facts
            a = Interval(found.low - b.high, found.high - b.low)
            return self.learn(facts, node.a, a, depth)
        return facts

    cdef int learn_comparison(self, int facts, Node *test, bint truth, int depth) except -1:
        cdef int one = test.a, other = test.b
        cdef Interval first, a = self.interval(one, facts, depth)
        cdef Interval b = self.interval(other, facts, depth)
        cdef Interval room = whole(self.nodes[one].bits)
        cdef Form form = test.form
        cdef bint is_turned = not truth
        cdef Wide gap = (form == LESS or form == UNSIGNED_LESS) == truth
        if form == (EQUAL if truth else UNEQUAL):
            return self.learn(self.learn(facts, one, b, depth), other, a, depth)
        if form == EQUAL or form == UNEQUAL:
            # A counter that starts short of its bound, and has not reached it, is still short.
            first = self.interval(test.c, facts, DEPTH)
            first = Interval(first.low + test.given.low, first.high + test.given.low)
            gap, is_turned = 1, test.given.high < 0
            is_short = first.low >= b.high if is_turned else first.high <= b.low
            if not (test.c and is_short and is_within(first, room)):
                facts = self.learn(facts, one, without(a, b), depth)
                return self.learn(facts, other, without(b, a), depth)
            form = AT_MOST
        if is_turned:
            one, other, a, b = other, one, b, a
        if form >= UNSIGNED_LESS:
            if b.low < 0:
                return facts
            room.low = 0
        if test.has_difference:
            facts = self.add_fact(facts, other, one, Interval(gap, unknown().high))
            facts = self.add_fact(facts, one, other, Interval(unknown().low, -gap))
        facts = self.learn(facts, one, Interval(room.low, b.high - gap), depth)
        return self.learn(facts, other, Interval(max(a.low, room.low) + gap, room.high), depth)


cdef bint is_small(Wide factor) noexcept:
    """So that no sum of its products with integers can overflow."""
    return -2**40 < factor < 2**40


cdef Interval plus_times(Interval total, Wide times, Interval a) noexcept:
    a = product(a, Interval(times, times))
    return Interval(total.low + a.low, total.high + a.high)


@cython.cdivision(True)
cdef Wide take_out(Sum *total, Sum *part) noexcept:
    """Subtract the multiple of a part that leaves none of its terms, and return that multiple."""
    cdef Wide own, times = 0
    for term in part.terms:
        own = total.terms[term.first] if total.terms.count(term.first) else 0
        if not own or not term.second or own % term.second or times and own != times * term.second:
            return 0
        times = own / term.second
    if not is_small(part.constant):
        return 0
    for term in part.terms:
        total.terms.erase(term.first)
    total.constant -= times * part.constant
    return times


cdef Interval without(Interval a, Interval b) noexcept:
    """What is left of `a` where it differs from `b`."""
    if not is_point(b):
        return a
    return Interval(a.low + (a.low == b.low), a.high - (a.high == b.low))


cdef Interval widened(Interval before, Interval found, int bits) noexcept:
    cdef Interval room = whole(bits), wider = room
    cdef int n
    for n in reversed(range(5)):
        if REACHES[n] < room.high and -REACHES[n] <= found.low and bits > 1:
            wider.low = -REACHES[n]
        if REACHES[n] < room.high and REACHES[n] >= found.high:
            wider.high = REACHES[n]
    return Interval(
        wider.low if found.low < before.low else before.low,
        wider.high if found.high > before.high else before.high,
    )
