from libcpp.deque cimport deque
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from sycl_widgets._native.cuda_context cimport CudaContext
from sycl_widgets._native.cuda_driver cimport Handle
from sycl_widgets._native.queue cimport Entry, Queue

ctypedef pair[Handle, Handle] Stopwatch  # the events before and after a launch


cdef class LoadedCode:
    cdef CudaContext context
    cdef Handle handle


cdef class CudaEntry(Entry):
    cdef LoadedCode module
    cdef Handle function
    cdef size_t granted_local_bytes

    cdef size_t attribute(self, int which) except? 0


cdef class CudaQueue(Queue):
    cdef CudaContext context
    cdef Handle stream
    cdef Handle start, end, marked  # events that are recorded anew for each use
    cdef bint timing
    cdef double timed_seconds
    cdef deque[Stopwatch] running_stopwatches
    cdef vector[Stopwatch] spare_stopwatches

    cdef CudaEntry find_entry(self, LoadedCode module, const char *name)
    cdef int grant_local_memory(self, CudaEntry kernel, size_t size) except -1
    cdef int follow_all(self) except -1
    cdef int lead_all(self, Handle theirs) except -1
    cdef Stopwatch start_stopwatch(self) except *
    cdef void read_stopwatches(self) noexcept
