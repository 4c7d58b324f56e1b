from libcpp.map cimport map
from libcpp.vector cimport vector

from sycl_widgets._native.intervals cimport Form, Interval, Wide


cdef struct Node:
    # As in compiler/sketch.py, but with places in `nodes`, where place 0 stands for none.
    Form form
    int bits, a, b, c
    Interval given
    bint has_difference  # of a comparison: whether one operand is also taken from the other
    # What the walk has found.
    bint is_reached, is_exact
    Interval known
    Interval held  # by a phi at the start of a loop, in the last walk that reached it
    bint was_held
    int defined_under  # the facts that `known` was worked out with
    bint is_spoken_of  # by any fact
    int refined_under
    Interval refined


cdef struct Move:
    # A phi takes a value on an edge.
    int phi, value
    Interval arriving


cdef struct Edge:
    int source, target
    int truth  # of the source's condition on this edge; -1 if it has none
    int first_move, end_move
    bint is_open
    int facts


cdef struct Block:
    int end_node, end_edge  # each starts where the last block's end
    int dominator, condition
    bint is_header
    int facts


cdef struct Fact:
    # One more thing that the branches which lead somewhere say. Its place stands for all of them.
    int earlier
    int node, other  # with `other`, it is about their difference
    Interval said


cdef struct Sum:
    map[int, Wide] terms  # nodes, each with its factor
    Wide constant


cdef class Bounds:
    cdef dict places
    cdef vector[Node] nodes
    cdef vector[Block] blocks
    cdef vector[Edge] edges
    cdef vector[vector[int]] edges_into
    cdef vector[Move] moves
    cdef vector[Fact] facts

    cdef int work_out(self) except -1
    cdef bint walk(self, bint widens) except -1
    cdef bint enter(self, int number, bint widens) noexcept
    cdef bint leave(self, int number) except -1
    cdef Interval on_its_stride(self, Node *phi) noexcept
    cdef Interval interval(self, int place, int facts, int depth) except *
    cdef Interval exact(self, int place, int facts, int depth) except *
    cdef Interval as_a_sum(self, int place, int facts) except *
    cdef int add_terms(self, Sum *total, int place, Wide times, int depth) except -1
    cdef Interval said_of(self, int node, int other, int facts) noexcept
    cdef int learn(self, int facts, int place, Interval found, int depth) except -1
    cdef int learn_comparison(self, int facts, Node *test, bint truth, int depth) except -1
    cdef int add_fact(self, int facts, int node, int other, Interval said) except -1
