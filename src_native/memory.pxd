from libc.stdint cimport uint64_t
from libcpp.pair cimport pair
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from sycl_widgets._native.launcher cimport Launcher
from sycl_widgets._native.stream cimport Stream


ctypedef pair[size_t, uint64_t] Spare  # an address, and the last work that used it


cdef class Pool:
    cdef Stream stream
    cdef unordered_map[size_t, vector[Spare]] spares
    cdef size_t spare_bytes, most_spare_bytes
    cdef size_t used_bytes

    cdef int take(self, Block block) except -1
    cdef int give_back(self, size_t capacity, Spare spare, bint reusable) except -1


cdef class Block:
    cdef Pool pool
    cdef readonly Stream stream
    cdef readonly size_t address
    cdef readonly size_t size
    cdef size_t capacity
    cdef uint64_t last_use
    cdef uint64_t last_write
    cdef Launcher writer
    cdef public bint exported
    cdef public bint has_contents  # false from `sw.empty` until the host may have written to it


cdef class DeviceArray:
    cdef public Block _block
    cdef readonly tuple shape
    cdef readonly object dtype
    cdef readonly size_t nbytes
    cdef readonly DeviceArray _base
    cdef readonly size_t byte_offset
    cdef readonly tuple view_strides


cdef class Span:
    cdef object owner
    cdef size_t address
    cdef size_t nbytes
    cdef readonly tuple shape
    cdef size_t first_row
    cdef size_t rows


cdef class Local:
    cdef readonly tuple shape
    cdef readonly object dtype
    cdef readonly size_t nbytes
