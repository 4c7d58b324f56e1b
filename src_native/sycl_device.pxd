cdef extern from "<sycl/device.hpp>" namespace "sycl" nogil:
    cdef cppclass device:
        device(const device &)


cdef class SyclDevice:
    cdef device *pointer
    cdef readonly bint is_root
