from libc.stdint cimport uint64_t

from sycl_widgets._native.launcher cimport Launcher
from sycl_widgets._native.queue cimport Queue
from sycl_widgets._native.report cimport Report, Stop


cdef class Launches:
    cdef readonly str kernel
    cdef readonly tuple range
    cdef readonly uint64_t count


cdef class Stream:
    cdef readonly object device
    cdef readonly Queue queue
    cdef readonly bint interrupted
    cdef readonly object recent
    cdef object newest  # the last of `recent`
    cdef uint64_t submitted
    cdef uint64_t completed
    cdef uint64_t marked  # the last work before its queue's mark
    cdef dict followed  # for other streams, the last work there that this one waits for
    cdef double waited  # the seconds spent in waits
    cdef object watched  # the Pinning of the last launch that no pinned build served
    cdef bint has_stopped  # whether a report may have its stop flag set
    cdef object when_idle
    cdef list attempts
    cdef double last_attempt
    cdef list reports
    cdef Report last_report

    cdef Report report(self)
    cdef Report report_of(self, Launcher launcher)
    cdef Report free_report(self)
    cpdef int require_ready(self) except -1
    cdef int make_room(self) except -1
    cpdef int drain(self, double seconds=*) except -1
    cdef bint wait(self, double seconds) except -1
    cdef int mark_for(self, Stream follower, uint64_t work) except -1
    cdef int follow(self, Stream other, uint64_t work) except -1
    cdef bint is_after(self, Stream other, uint64_t work) except -1
    cdef list holders(self)
    cdef list faulty_reports(self)
    cdef list unfinished(self)
    cdef int stop(self, Report report, Stop why) except -1
    cdef int interrupt(self) except -1
    cpdef int finish_own(self) except -1
    cpdef int collect(self) except -1
    cdef int raise_fault_behind(self, Launcher writer, uint64_t write) except -1


cpdef Stream stream_of(device)
cdef bint is_forked() noexcept
