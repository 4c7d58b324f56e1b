"""The SYCL back end's queue."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_New
from cpython.time cimport monotonic
from cython.operator cimport dereference
from libc.stdint cimport SIZE_MAX, uint64_t
from libcpp.atomic cimport atomic
from libcpp.memory cimport shared_ptr
from libcpp.string cimport string
from libcpp.vector cimport vector

from sycl_widgets._native.exceptions cimport raise_sycl_error
from sycl_widgets._native.queue cimport Entry, Geometry, Lap, Queue
from sycl_widgets._native.sycl_device cimport SyclDevice, device


cdef extern from "sycl_queue.hpp" namespace "shim" nogil:
    cppclass Kernel:
        size_t max_group_size
        size_t fixed_local_bytes
        size_t private_bytes

    cppclass Fence:
        pass

    cppclass ShimLap "shim::Lap":
        atomic[double] start, end

    cppclass ShimGeometry "shim::Geometry":
        pass

    string to_machine_code "shim::translate"(const device &, string) except +raise_sycl_error
    string log_of_build "shim::build_log"(const device &, string) except +raise_sycl_error

    cppclass ShimQueue "shim::Queue":
        bint is_cpu
        bint has_gates
        size_t compute_units
        size_t max_local_bytes
        size_t max_local_size[3]
        ShimQueue(const device &, bint) except +raise_sycl_error
        void *allocate(size_t) except +raise_sycl_error
        void *allocate_mapped(size_t) except +raise_sycl_error
        void free(void *) except +raise_sycl_error
        void zero(void *, size_t) except +raise_sycl_error
        void copy(void *, const void *, size_t) except +raise_sycl_error
        void transfer(void *, const void *, size_t) except +raise_sycl_error
        vector[Kernel] load(string, vector[string]) except +raise_sycl_error
        void launch(Kernel &, ShimGeometry &, void *, size_t, size_t) except +raise_sycl_error
        void send(void *, const void *, size_t) except +raise_sycl_error
        void mark() except +raise_sycl_error
        void follow(ShimQueue &) except +raise_sycl_error
        shared_ptr[ShimLap] timed_launch(
            Kernel &, ShimGeometry &, void *, size_t, size_t
        ) except +raise_sycl_error
        Fence fence() except +raise_sycl_error
        bint poll(const Fence &, double) except +raise_sycl_error
        bint sleep(const Fence &, double) except +raise_sycl_error
        void start_timing() except +raise_sycl_error
        double stop_timing() except +raise_sycl_error
        void *sycl_queue()
        void *lend_end() except +raise_sycl_error
        bint has_lent(const void *)


# Waking the waiter's thread takes longer than a small kernel, so a wait first polls. But on a
# CPU the polling thread is a core that the kernel lacks, so not if the last wait was a long one.
cdef double POLL_SECONDS = 60e-6
cdef double LONG_WAIT_SECONDS = 250e-6
cdef double SIGNAL_CHECK_SECONDS = 0.05


def translate(SyclDevice target, string code):
    """Have the device's driver turn SPIR-V into what `SyclQueue.load` takes quickest."""
    cdef string result
    with nogil:
        result = to_machine_code(dereference(target.pointer), code)
    return <bytes>result


def build_log(SyclDevice target, string code):
    """What the driver says as it translates that."""
    cdef string result
    with nogil:
        result = log_of_build(dereference(target.pointer), code)
    return (<bytes>result).decode(errors="replace")


cdef class SyclLap(Lap):
    cdef shared_ptr[ShimLap] lap

    @property
    def is_over(self):
        return self.lap.get().start.load() != 0 and self.lap.get().end.load() != 0

    @property
    def seconds(self):
        return self.lap.get().end.load() - self.lap.get().start.load()


cdef class SyclEntry(Entry):
    cdef Kernel kernel


cdef class SyclQueue(Queue):
    # Never deleted: that would block behind a kernel that never ends.
    cdef ShimQueue *queue
    cdef bint last_wait_was_long

    def __init__(self, SyclDevice target):
        with nogil:
            self.queue = new ShimQueue(dereference(target.pointer), target.is_root)
        self.is_cpu = self.shares_host_memory = self.stops_by_store = self.queue.is_cpu
        self.hardware = self.queue
        self.compute_units = self.queue.compute_units
        self.smallest_good_group = 16 if self.queue.is_cpu else 32
        self.largest_good_group = 4096 if self.queue.is_cpu else 256
        self.max_local_bytes = self.queue.max_local_bytes
        for axis in range(3):
            self.max_local_size[axis] = self.queue.max_local_size[axis]
            self.max_groups[axis] = SIZE_MAX if self.queue.is_cpu else 0xFFFFFFFFu

    cpdef size_t allocate(self, size_t size) except? 0:
        cdef void *address
        with nogil:
            address = self.queue.allocate(size)
        return <size_t>address

    cpdef size_t allocate_mapped(self, size_t size) except? 0:
        return <size_t>self.queue.allocate_mapped(size)

    cpdef int free(self, size_t address) except -1:
        with nogil:
            self.queue.free(<void *>address)
        return 0

    cpdef int zero(self, size_t address, size_t size) except -1:
        self.queue.zero(<void *>address, size)
        return 0

    cpdef int copy(self, size_t target, size_t source, size_t size) except -1:
        self.queue.copy(<void *>target, <void *>source, size)
        return 0

    cpdef int upload(self, size_t target, size_t source, size_t size) except -1:
        with nogil:
            self.queue.transfer(<void *>target, <void *>source, size)
        return 0

    cpdef int download(self, size_t target, size_t source, size_t size) except -1:
        return self.upload(target, source, size)

    def load(self, bytes code, names, *, bint may_wait=True):
        cdef string binary = code
        cdef vector[string] symbols = [name.encode() for name in names]
        cdef vector[Kernel] kernels
        cdef SyclEntry entry
        with nogil:
            kernels = self.queue.load(binary, symbols)
        entries = []
        for kernel in kernels:
            entry = SyclEntry()
            entry.kernel = kernel
            entry.max_group_size = kernel.max_group_size
            entry.fixed_local_bytes = kernel.fixed_local_bytes
            entry.private_bytes = kernel.private_bytes
            entries.append(entry)
        return entries

    cdef int launch(
        self, Entry entry, Geometry *geometry, uint64_t *pack, int words, size_t local_bytes
    ) except -1:
        self.queue.launch(
            (<SyclEntry>entry).kernel, (<ShimGeometry *>geometry)[0], pack, 8 * words, local_bytes
        )
        return 0

    cdef bint joins(self, Queue other) noexcept:
        if not isinstance(other, SyclQueue):
            return False
        return self.queue.has_gates and (<SyclQueue>other).queue.has_gates

    cdef int send(self, size_t target, size_t source, size_t size) except -1:
        self.queue.send(<void *>target, <void *>source, size)
        return 0

    cdef int mark(self) except -1:
        self.queue.mark()
        return 0

    cdef int follow(self, Queue other) except -1:
        self.queue.follow(dereference((<SyclQueue>other).queue))
        return 0

    cdef Lap timed_launch(
        self, Entry entry, Geometry *geometry, uint64_t *pack, int words, size_t local_bytes
    ):
        cdef SyclLap lap = SyclLap()
        lap.lap = self.queue.timed_launch(
            (<SyclEntry>entry).kernel, (<ShimGeometry *>geometry)[0], pack, 8 * words, local_bytes
        )
        return lap if lap.lap else None

    cpdef int wait(self, double seconds) except -1:
        cdef Fence fence = self.queue.fence()
        cdef double start, waited = 0
        cdef bint done
        with nogil:
            done = self.queue.poll(fence, 0 if self.last_wait_was_long else POLL_SECONDS)
        if not done:
            start = monotonic()
        while not done:
            with nogil:
                done = self.queue.sleep(fence, min(SIGNAL_CHECK_SECONDS, seconds - waited))
            waited = monotonic() - start
            if not done:
                PyErr_CheckSignals()
                if waited >= seconds:
                    break
        self.last_wait_was_long = waited > LONG_WAIT_SECONDS
        return done

    def start_waiting(self):
        self.queue.sleep(self.queue.fence(), 0)

    def start_timing(self):
        self.queue.start_timing()

    def stop_timing(self):
        return self.queue.stop_timing()

    def poll(self, double seconds):
        """Whether the queued work ends in that short time."""
        cdef Fence fence = self.queue.fence()
        cdef bint done
        with nogil:
            done = self.queue.poll(fence, seconds)
        return done

    def end_capsule(self):
        """A `sycl::event` for the end of the queued work, for dpctl to copy at once."""
        return PyCapsule_New(self.queue.lend_end(), "SyclEventRef", NULL)

    def has_lent(self, size_t event):
        """Whether the `sycl::event` at that address is from a recent `end_capsule`."""
        return self.queue.has_lent(<void *>event)

    def capsule(self):
        """The `sycl::queue`, for dpctl to copy."""
        return PyCapsule_New(self.queue.sycl_queue(), "SyclQueueRef", NULL)
