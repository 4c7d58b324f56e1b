# The half of a back end that runs things. The launch path and arrays know only these classes.

from libc.stdint cimport uint64_t


cdef struct Geometry:
    # In SYCL's order: the last dimension varies fastest. Each local size divides its global size.
    int dimensions
    size_t global_size[3]
    size_t local_size[3]


cdef class Entry:
    cdef readonly size_t max_group_size
    cdef readonly size_t fixed_local_bytes
    cdef readonly size_t private_bytes


cdef class Lap:
    pass


cdef class Queue:
    cdef object __weakref__
    cdef readonly bint is_cpu  # whether a work-group is a loop on one of the host's threads
    cdef readonly bint shares_host_memory  # whether its kernels and the host use one memory
    cdef readonly bint stops_by_store  # whether the host can stop its kernels without the driver
    cdef void *hardware  # the same for queues whose kernels another library waits for as one
    cdef readonly size_t compute_units
    # Where the user names no work-group size, we pick a power of two between these.
    cdef readonly size_t smallest_good_group
    cdef readonly size_t largest_good_group
    cdef readonly size_t max_local_bytes
    # These two are indexed fastest dimension first, as x, y, z.
    cdef readonly size_t max_local_size[3]
    cdef readonly size_t max_groups[3]

    cpdef size_t allocate(self, size_t size) except? 0
    cpdef size_t allocate_mapped(self, size_t size) except? 0
    cdef int raise_flag(self, size_t flag, size_t word) except -1
    cpdef int free(self, size_t address) except -1
    cpdef int zero(self, size_t address, size_t size) except -1
    cpdef int copy(self, size_t target, size_t source, size_t size) except -1
    cpdef int upload(self, size_t target, size_t source, size_t size) except -1
    cpdef int download(self, size_t target, size_t source, size_t size) except -1
    cdef int launch(
        self, Entry entry, Geometry *geometry, uint64_t *pack, int words, size_t local_bytes
    ) except -1
    cdef bint joins(self, Queue other) noexcept
    cdef int send(self, size_t target, size_t source, size_t size) except -1
    cdef int mark(self) except -1
    cdef int follow(self, Queue other) except -1
    cdef Lap timed_launch(
        self, Entry entry, Geometry *geometry, uint64_t *pack, int words, size_t local_bytes
    )
    cpdef int wait(self, double seconds) except -1
