"""The interface that each back end implements to allocate, copy, load, launch and wait."""


cdef class Entry:
    """One kernel's machine code, loaded on one queue. It keeps its program alive."""


cdef class Lap:
    """One timed launch. Once it `is_over`, it has the `seconds` that its kernel ran for."""


cdef class Queue:
    """An in-order queue on one device. Any thread may call it; addresses are plain integers."""

    cpdef size_t allocate(self, size_t size) except? 0:
        """Device memory, aligned to 128 bytes or more; 0 if there is not enough."""
        raise NotImplementedError

    cpdef size_t allocate_mapped(self, size_t size) except? 0:
        """Host memory that kernels reach at the same address. It lasts as long as the queue."""
        raise NotImplementedError

    cdef int raise_flag(self, size_t flag, size_t word) except -1:
        """Have a word from `allocate_mapped` copied to the device, past whatever is queued."""
        return self.upload(flag, word, 4)

    cpdef int free(self, size_t address) except -1:
        """Give back memory from `allocate`. The caller knows that no queued work uses it."""
        raise NotImplementedError

    cpdef int zero(self, size_t address, size_t size) except -1:
        """Queue the clearing of device memory."""
        raise NotImplementedError

    cpdef int copy(self, size_t target, size_t source, size_t size) except -1:
        """Queue a copy within this device."""
        raise NotImplementedError

    cpdef int upload(self, size_t target, size_t source, size_t size) except -1:
        """Copy from the host into memory that no queued work uses. Done with `source` on return."""
        raise NotImplementedError

    cpdef int download(self, size_t target, size_t source, size_t size) except -1:
        """Copy to the host, once the caller has waited. The bytes are there on return."""
        raise NotImplementedError

    def load(self, bytes code, names, *, bint may_wait=True):
        """Load compiled code and return an `Entry` for each of the named entry points.

        A device may have to be idle for that. Without `may_wait`, a busy one returns none.
        """
        raise NotImplementedError

    cdef int launch(
        self, Entry entry, Geometry *geometry, uint64_t *pack, int words, size_t local_bytes
    ) except -1:
        """Queue a kernel. It takes a copy of the pack, and then local memory if there is any."""
        raise NotImplementedError

    cdef bint joins(self, Queue other) noexcept:
        """Whether each can `send` to the other's memory, and `follow` the other."""
        return False

    cdef int send(self, size_t target, size_t source, size_t size) except -1:
        """Queue a copy into the memory of a device that this one joins."""
        return self.copy(target, source, size)

    cdef int mark(self) except -1:
        """Note the end of the work so far, for others to follow."""
        raise NotImplementedError

    cdef int follow(self, Queue other) except -1:
        """Have later work here wait for the other's last mark. The host does not wait."""
        raise NotImplementedError

    cdef Lap timed_launch(
        self, Entry entry, Geometry *geometry, uint64_t *pack, int words, size_t local_bytes
    ):
        """The same, and then its lap, or None if the device cannot tell. Nothing waits for it."""
        raise NotImplementedError

    cpdef int wait(self, double seconds) except -1:
        """Block, without the GIL, until all queued work is done (1) or the time is up (0).

        `seconds` may be infinite. Ctrl-C ends the wait.
        """
        raise NotImplementedError

    def start_waiting(self):
        """Say that a wait is coming. A CPU queue reaches its full speed only when waited for."""

    def start_timing(self):
        """Time each launch from now on, by the device's clock. The caller has waited."""
        raise NotImplementedError

    def stop_timing(self):
        """The seconds that those launches ran for, in all. The caller has waited.

        After an interrupt it has not: then this must not block, and its answer is not used.
        """
        raise NotImplementedError
