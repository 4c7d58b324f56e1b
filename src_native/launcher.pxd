from libc.stdint cimport uint64_t


cdef class Launcher:
    cdef readonly str name
    cdef readonly double origin
    cdef bint is_main  # whether it is on the thread that interrupts go to
    cdef object owner  # a weak reference to the thread or task
    cdef dict faults  # for each stream, the first that has not been raised here

    cdef int keep(self, Fault fault) except -1


cdef class Fault:
    cdef readonly Launcher launcher
    cdef readonly object stream
    cdef readonly bint told  # whether anyone has been
    cdef uint64_t first_launch  # work with a lower number is not affected
    cdef bytes contents
    cdef list legends
    cdef bint was_stopped  # because it ran on after the fault

    cpdef tell(self)


cdef Launcher current_launcher()
cdef bint has_untold() noexcept
