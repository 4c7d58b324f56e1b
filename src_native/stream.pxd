from libc.stdint cimport uint32_t, uint64_t

from sycl_widgets._native.queue cimport Entry, Queue


cdef class Launches:
    cdef readonly str kernel
    cdef readonly tuple range
    cdef readonly uint64_t count


cdef class Report:
    cdef uint32_t *memory
    cdef list signatures
    cdef list held
    cdef Entry last_entry
    cdef uint64_t last_launch
    cdef bint attended

    cdef Py_ssize_t number_for(self, signature, Entry entry) except -1
    cdef int deliver(self) except -1


cdef class Stream:
    cdef readonly object device
    cdef readonly Queue queue
    cdef readonly bint interrupted
    cdef readonly object recent
    cdef object newest  # the last of `recent`
    cdef uint64_t submitted
    cdef uint64_t completed
    cdef object when_idle
    cdef dict reports
    cdef Report last_report
    cdef unsigned long last_thread

    cdef Report report(self)
    cpdef int require_ready(self) except -1
    cdef int make_room(self) except -1
    cpdef int drain(self, double seconds=*) except -1
    cpdef int finish_own(self) except -1
    cdef int deliver(self, Report report) except -1


cpdef Stream stream_of(device)
cdef bint is_forked() noexcept
