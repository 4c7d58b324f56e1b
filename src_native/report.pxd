from libc.stdint cimport uint32_t, uint64_t

from sycl_widgets._native.launcher cimport Launcher
from sycl_widgets._native.queue cimport Entry, Queue


cdef enum Stop:
    RUNNING
    FOR_ITS_FAULT
    FOR_ITS_INTERRUPT  # of its own launcher, which has been told
    FOR_AN_INTERRUPT


cdef class Report:
    cdef Queue queue
    cdef uint32_t *memory
    cdef size_t stop_flag
    cdef Stop stopped
    cdef void *post  # the sentry's
    cdef bint is_exposed
    cdef Launcher launcher
    cdef list legends
    cdef list held
    cdef Entry last_entry
    cdef uint64_t first_launch, last_launch

    cdef Py_ssize_t number_for(self, legend, Entry entry, uint64_t launch) except -1
    cdef bint has_fault(self) noexcept
    cdef int expose(self) except -1
    cdef bint was_stopped_by_sentry(self) noexcept
    cdef int stop(self, Stop why) except -1
    cdef int clear_flag(self) except -1
    cdef int collect(self, stream) except -1
