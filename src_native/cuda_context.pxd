from libcpp.vector cimport vector

from sycl_widgets._native.cuda_driver cimport Copier, Handle


cdef class CudaContext:
    cdef Handle handle
    cdef int ordinal
    cdef Handle stream  # for copies that pass all kernels
    cdef bint has_context_events
    cdef Copier *copier
    cdef size_t launches
    cdef vector[Handle] spare_events
    cdef vector[size_t] unused_memory
    cdef vector[Handle] unused_modules

    cdef int check(self, int status, str doing) except -1
    cdef bint can_order(self, size_t address) noexcept
    cdef int wait_for(self, Handle stream, double seconds) except -1
    cdef int poll(self, Handle event, double seconds) except -1
    cdef int release_unused(self, double seconds) except -1
    cpdef int transfer(self, size_t target, size_t source, size_t size, bint to_device) except -1
