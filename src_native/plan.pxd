from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from sycl_widgets._native.claims cimport Prover
from sycl_widgets._native.partials cimport Partials
from sycl_widgets._native.pinning cimport Pinning
from sycl_widgets._native.queue cimport Entry, Geometry
from sycl_widgets._native.report cimport Report
from sycl_widgets._native.stream cimport Launches, Stream


cdef enum:
    MOST_WORDS = 500  # as many as a report has room for


cdef enum Form:
    BY_VALUE
    GLOBAL_MEMORY
    LOCAL_MEMORY


cdef struct Slot:
    # One parameter's place in the pack.
    Form form
    int at  # the first of its words
    int size_at  # the word with a pointer's size in bytes
    int rank  # of a view; 0 for a pointer
    bint writes
    bint is_scalar  # whether the kernel reads this memory in place of a value
    size_t reducer_size  # of a reducer's result; 0 for any other parameter
    size_t size  # of a value; the alignment of memory


cdef struct Memory:
    # A `Span`, without the cost of an object.
    PyObject *owner
    size_t address
    size_t nbytes
    size_t first_row
    size_t rows
    size_t shape[MOST_WORDS]


cdef struct Pack:
    uint64_t words[MOST_WORDS]
    # These two by position, for the arguments that are memory.
    PyObject *owners[MOST_WORDS]
    size_t nbytes[MOST_WORDS]


cdef class Plan:
    cdef readonly Stream stream
    cdef readonly object signature
    cdef readonly tuple binders
    cdef vector[Slot] slots
    cdef int word_count, stop_at
    cdef bint sharded, uses_local, has_single_numbers
    cdef Partials partials  # None if it has no reducer
    cdef size_t local_start
    cdef readonly Entry entry
    cdef readonly object legend
    cdef Prover prover  # None if `entry` makes no claims
    cdef object general
    cdef readonly tuple doubts  # the topics on which it may make none; None for all
    cdef int rebuilds
    cdef readonly Pinning pinning  # None if it gets no pinned builds
    cdef Geometry asked, fitted  # the last range, and how `entry` runs it
    cdef Launches launches

    cdef Report prepare(self, Geometry *asked, size_t rows)
    cdef int put_value(self, Pack *pack, int position, bytes value) except -1
    cdef void put_memory(self, Pack *pack, int position, Memory *memory) noexcept
    cdef int take_general(self, tuple doubts) except -1
    cdef bint single_numbers_fit(self, Pack *pack) noexcept
    cdef bint submit(
        self, Pack *pack, Report report, Geometry *asked, size_t first_row, size_t rows
    ) except -1
    cdef size_t place_local(self, Pack *pack) except? 0
    cdef int count_launch(self) except -1
