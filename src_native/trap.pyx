"""Memory between forbidden pages, and the faults of kernels that touch them.

Only for the process in which `kernel.check` runs: a thread that faults there never goes on.
"""

from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from posix.mman cimport (
    MAP_ANONYMOUS, MAP_FAILED, MAP_NORESERVE, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE, mmap,
    mprotect, munmap,
)

from sycl_widgets._native.report cimport Report
from sycl_widgets._native.stream cimport Stream

from sycl_widgets._native.launcher import untold_faults


cdef extern from "trap.hpp" namespace "trap" nogil:
    cppclass Fault:
        size_t address
        bint has_address
        bint is_write
        bint ready

    const int most_faults
    Fault *caught "trap::faults"
    void install "trap::arm"()


cdef class Fenced:
    """Zeroed pages, at `wish` if that is free, between two fences of addresses that fault."""

    cdef char *start
    cdef size_t reserved, size
    cdef readonly size_t address

    def __init__(self, size_t size, size_t fence, size_t wish):
        cdef int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE
        cdef void *start = mmap(<void *>(wish - fence), size + 2 * fence, PROT_NONE, flags, -1, 0)
        if start == MAP_FAILED:
            raise MemoryError("no address space is left for a copy of an array")
        self.start, self.reserved, self.size = <char *>start, size + 2 * fence, size
        self.address = <size_t>start + fence
        if mprotect(<void *>self.address, size, PROT_READ | PROT_WRITE):
            raise MemoryError("no memory is left for a copy of an array")

    def __dealloc__(self):
        if self.start:
            munmap(self.start, self.reserved)

    def pages(self):
        """Valid for as long as this object lives."""
        return PyMemoryView_FromMemory(<char *>self.address, self.size, PyBUF_WRITE)


def arm():
    """From now on, hold any other thread that faults."""
    install()


def faults():
    """The address of each, or None, and whether it was a write. The first comes first."""
    return [
        (caught[n].address if caught[n].has_address else None, caught[n].is_write)
        for n in range(most_faults) if caught[n].ready
    ]


def deliver_unfinished(Stream stream):
    """Print and raise what kernels have reported so far, as they will never finish."""
    for report in stream.reports:
        (<Report>report).collect(stream)
    for fault in untold_faults():
        raise fault.tell()
