cdef extern from "exceptions.hpp":
    void raise_sycl_error()
