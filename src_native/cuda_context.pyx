"""What the queues on one NVIDIA GPU share: its primary context, which CuPy and PyTorch use too."""

cimport cython
cimport sycl_widgets._native.cuda_driver as cuda
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec
from posix.unistd cimport usleep


from sycl_widgets.backends.cuda.failures import failure

# The driver's own waits cannot be interrupted. Ours poll: at first without a pause, and then
# with pauses that are a small part of the time so far.
cdef double SPIN_SECONDS = 2e-3
cdef double PAUSE_SHARE = 1 / 64.0
cdef double LONGEST_PAUSE_SECONDS = 5e-3


cdef double now() noexcept nogil:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return time.tv_sec + 1e-9 * time.tv_nsec


@cython.final
cdef class CudaContext:
    """It lasts as long as the process: releasing it would block behind an endless kernel."""

    def __init__(self, int ordinal):
        cdef int status, version = 0
        with nogil:
            status = cuda.retain_primary_context(&self.handle, ordinal)
        self.check(status, "open the GPU")
        self.check(cuda.create_stream(self.handle, &self.stream, cuda.NON_BLOCKING), "open the GPU")
        self.ordinal, self.copier = ordinal, new Copier(self.handle, self.stream)
        cuda.get_version(&version)
        self.has_context_events = version >= cuda.CONTEXT_EVENTS_VERSION

    cdef int check(self, int status, str doing) except -1:
        if status:
            raise failure(status, doing)
        return 0

    cdef bint can_order(self, size_t address) noexcept:
        """Whether it is this GPU's own memory, which the host reaches only through streams."""
        cdef int memory_type = 0, is_managed = 0, ordinal = -1
        cdef int[3] attributes = [cuda.MEMORY_TYPE, cuda.IS_MANAGED, cuda.DEVICE_ORDINAL]
        cdef void *answers[3]
        answers[:] = [&memory_type, &is_managed, &ordinal]
        if not self.has_context_events or cuda.get_pointer_attributes(
            3, attributes, answers, address
        ):
            return False
        return memory_type == cuda.DEVICE_MEMORY and not is_managed and ordinal == self.ordinal

    def wait(self):
        """Block until the work that anyone in this process has queued on the GPU is done."""
        self.wait_for(NULL, INFINITY)

    cdef int wait_for(self, Handle stream, double seconds) except -1:
        """Whether what is now in `stream`, or with NULL in all streams, finished in time."""
        cdef Handle event
        cdef int status
        if self.spare_events.empty():
            self.check(cuda.create_event(self.handle, &event, cuda.untimed), "wait")
        else:
            event = self.spare_events.back()
            self.spare_events.pop_back()
        try:
            if stream:
                status = cuda.record_event(self.handle, event, stream)
            else:
                status = cuda.record_context(self.handle, self.handle, event)
            if status == cuda.NEEDS_NEWER_DRIVER:
                with nogil:
                    status = cuda.synchronize_context(self.handle)
            self.check(status, "wait")
            return self.poll(event, seconds)
        finally:
            self.spare_events.push_back(event)

    cdef int poll(self, Handle event, double seconds) except -1:
        cdef double start = now(), waited = 0
        cdef int status
        while True:
            with nogil:
                if waited:
                    usleep(<int>(1e6 * min(waited * PAUSE_SHARE, LONGEST_PAUSE_SECONDS)))
                while True:
                    status = cuda.query_event(self.handle, event)
                    waited = now() - start
                    if status != cuda.NOT_READY or waited >= min(seconds, SPIN_SECONDS):
                        break
            if status != cuda.NOT_READY:
                self.check(status, "wait")
                return True
            if waited >= seconds:
                return False
            PyErr_CheckSignals()

    cdef int release_unused(self, double seconds) except -1:
        """The driver waits for the whole GPU to release anything, so we ask only if it is idle."""
        cdef vector[size_t] memory
        cdef vector[Handle] modules
        if self.unused_memory.empty() and self.unused_modules.empty():
            return 0
        if self.wait_for(NULL, seconds):
            memory.swap(self.unused_memory)
            modules.swap(self.unused_modules)
            with nogil:
                for address in memory:
                    cuda.free_on_device(self.handle, address)
                for module in modules:
                    cuda.unload_module(self.handle, module)
        return 0

    cpdef int transfer(self, size_t target, size_t source, size_t size, bint to_device) except -1:
        """Copy from or to the host at once, whatever is queued."""
        cdef int status
        with nogil:
            status = self.copier.copy(target, source, size, to_device)
        return self.check(status, "copy an array")
