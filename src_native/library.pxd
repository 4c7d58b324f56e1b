from sycl_widgets._native.queue cimport Queue


cdef class Lent:
    cdef size_t address
    cdef size_t nbytes
    cdef tuple shape
    cdef object dtype
    cdef bint writable


cdef class Library:
    cpdef Lent lend(self, array, device, Queue queue)
    cpdef int follow(self, Queue queue, list arrays) except -1
    cpdef int lead(self, Queue queue, list arrays) except -1


cdef dict libraries
cpdef Lent lent(size_t address, size_t nbytes, tuple shape, dtype, bint writable)
