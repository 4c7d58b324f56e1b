from sycl_widgets._native.library cimport Library
from sycl_widgets._native.stream cimport Stream


cdef class Lender:
    cdef Library library
    cdef list arrays
    cdef Lender next


cdef class Loans:
    cdef Stream stream
    cdef Lender first
    cdef readonly tuple arguments

    cdef int add(self, Library library, array) except -1
    cpdef int end(self, bint may_return) except -1


cpdef Loans take_loans(Stream stream, tuple arguments)
