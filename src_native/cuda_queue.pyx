"""The CUDA back end's queue: one stream, on a whole GPU or on a slice of it."""

cimport cython
cimport sycl_widgets._native.cuda_driver as cuda
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from sycl_widgets._native.queue cimport Geometry, Lap

from sycl_widgets.errors import SyclError

cdef enum:
    MOST_PARAMETERS = 1024  # of 32 bits each
    # More local memory than this has to be asked for.
    USUAL_LOCAL_BYTES = 48 << 10

# How long an idle GPU may take to say that it is.
cdef double IDLE_SECONDS = 500e-6


cdef Handle new_event(CudaContext context) except NULL:
    cdef Handle event
    context.check(cuda.create_event(context.handle, &event, cuda.untimed), "open a queue")
    return event


@cython.final
@cython.no_gc
cdef class LoadedCode:
    def __dealloc__(self):
        if self.handle:
            self.context.unused_modules.push_back(self.handle)


@cython.final
cdef class CudaEntry(Entry):
    cdef size_t attribute(self, int which) except? 0:
        cdef CudaContext context = self.module.context
        cdef int value = 0
        context.check(
            cuda.get_function_attribute(context.handle, &value, which, self.function),
            "load a kernel",
        )
        return value


@cython.final
cdef class CudaQueue(Queue):
    """`green` is a slice's green context, or 0. `limits` is the device's description."""

    def __init__(self, CudaContext context, size_t green, limits):
        cdef int status
        self.context = context
        # Only one thread at a time may have a green context current. Its stream needs none.
        if green:
            status = cuda.create_green_stream(
                context.handle, &self.stream, <Handle>green, cuda.NON_BLOCKING, 0
            )
        else:
            status = cuda.create_stream(context.handle, &self.stream, cuda.NON_BLOCKING)
        context.check(status, "open a queue")
        self.start, self.end = new_event(context), new_event(context)
        self.marked = new_event(context)
        self.stops_by_store, self.hardware = True, context.handle
        self.compute_units = limits["max_compute_units"]
        self.smallest_good_group, self.largest_good_group = 32, 256
        self.max_local_bytes = limits["local_mem_size"]
        for axis in range(3):
            self.max_local_size[axis] = limits["max_work_item_sizes"][2 - axis]
            self.max_groups[axis] = limits["max_work_groups"][2 - axis]

    cpdef size_t allocate(self, size_t size) except? 0:
        cdef size_t address = 0
        cdef int status
        for patience in (IDLE_SECONDS, INFINITY):
            self.context.release_unused(patience)
            with nogil:
                status = cuda.allocate_on_device(self.context.handle, &address, size)
            if status != cuda.OUT_OF_MEMORY:
                self.context.check(status, "allocate an array")
                return address
        return 0

    cpdef size_t allocate_mapped(self, size_t size) except? 0:
        cdef void *address = NULL
        cdef int status
        with nogil:
            status = cuda.allocate_pinned(self.context.handle, &address, size, cuda.mapped_for_all)
        if status != cuda.OUT_OF_MEMORY:
            self.context.check(status, "launch a kernel")
        return <size_t>address

    cdef int raise_flag(self, size_t flag, size_t word) except -1:
        """It does not wait, as the copy is held back while other libraries follow our kernel."""
        cdef int status = cuda.copy_memory(self.context.handle, flag, word, 4, self.context.stream)
        return self.context.check(status, "stop a kernel")

    cpdef int free(self, size_t address) except -1:
        self.context.unused_memory.push_back(address)
        try:
            self.context.release_unused(IDLE_SECONDS)
        except SyclError:
            pass  # the next use of the GPU says so, to someone who is listening
        return 0

    cpdef int zero(self, size_t address, size_t size) except -1:
        return self.context.check(
            cuda.fill(self.context.handle, address, 0, size, self.stream), "clear an array"
        )

    cpdef int copy(self, size_t target, size_t source, size_t size) except -1:
        return self.context.check(
            cuda.copy_memory(self.context.handle, target, source, size, self.stream),
            "copy an array",
        )

    cpdef int upload(self, size_t target, size_t source, size_t size) except -1:
        return self.context.transfer(target, source, size, True)

    cpdef int download(self, size_t target, size_t source, size_t size) except -1:
        return self.context.transfer(target, source, size, False)

    def load(self, bytes code, names, *, bint may_wait=True):
        """The driver waits for the whole GPU in here, and meanwhile lets no stop flag through.

        So we wait first, and then keep the GIL, which keeps other threads from launching.
        """
        cdef LoadedCode module = LoadedCode()
        cdef size_t launches = self.context.launches
        module.context = self.context
        is_idle = self.context.wait_for(NULL, INFINITY if may_wait else IDLE_SECONDS)
        if may_wait:
            self.context.release_unused(IDLE_SECONDS)
        elif not is_idle or launches != self.context.launches:
            return []
        self.context.check(
            cuda.load_module(self.context.handle, &module.handle, <const char *>code),
            "load a kernel",
        )
        return [self.find_entry(module, name.encode()) for name in names]

    cdef CudaEntry find_entry(self, LoadedCode module, const char *name):
        cdef CudaEntry entry = CudaEntry()
        self.context.check(
            cuda.find_function(self.context.handle, &entry.function, module.handle, name),
            "load a kernel",
        )
        entry.module = module
        entry.max_group_size = entry.attribute(cuda.MAX_THREADS)
        entry.fixed_local_bytes = entry.attribute(cuda.FIXED_SHARED_BYTES)
        entry.private_bytes = entry.attribute(cuda.THREAD_LOCAL_BYTES)
        entry.granted_local_bytes = USUAL_LOCAL_BYTES - entry.fixed_local_bytes
        return entry

    @cython.cdivision(True)
    cdef int launch(
        self, Entry entry, Geometry *geometry, uint64_t *pack, int words, size_t local_bytes
    ) except -1:
        cdef CudaEntry kernel = <CudaEntry>entry
        # As nvvm/kernels.py takes them: the pack, and the range's rank.
        cdef uint32_t parameters[MOST_PARAMETERS]
        cdef size_t size = 8 * words + 4
        memcpy(parameters, pack, 8 * words)
        parameters[2 * words] = geometry.dimensions
        # The driver's tags for a buffer, its size and the end.
        cdef void *extra[5]
        extra[:] = [<void *>1, <void *>parameters, <void *>2, <void *>&size, NULL]
        cdef unsigned groups[3]
        cdef unsigned group[3]
        cdef int axis, theirs
        for axis in range(3):
            theirs = geometry.dimensions - 1 - axis
            group[axis] = geometry.local_size[theirs] if theirs >= 0 else 1
            groups[axis] = geometry.global_size[theirs] // group[axis] if theirs >= 0 else 1
        if local_bytes > kernel.granted_local_bytes:
            self.grant_local_memory(kernel, local_bytes)
        self.context.launches += 1
        if self.timing:
            self.running_stopwatches.push_back(self.start_stopwatch())
        cdef int status = cuda.launch_kernel(
            self.context.handle, kernel.function, groups[0], groups[1], groups[2],
            group[0], group[1], group[2], local_bytes, self.stream, NULL, extra,
        )
        if self.timing:
            cuda.record_event(
                self.context.handle, self.running_stopwatches.back().second, self.stream
            )
        return self.context.check(status, "launch a kernel") if status else 0

    cdef Lap timed_launch(
        self, Entry entry, Geometry *geometry, uint64_t *pack, int words, size_t local_bytes
    ):
        cdef CudaLap lap = CudaLap()
        lap.watch, lap.queue = self.start_stopwatch(), self
        self.launch(entry, geometry, pack, words, local_bytes)
        cuda.record_event(self.context.handle, lap.watch.second, self.stream)
        return lap

    cdef int grant_local_memory(self, CudaEntry kernel, size_t size) except -1:
        cdef int status = cuda.set_function_attribute(
            self.context.handle, kernel.function, cuda.MAX_DYNAMIC_SHARED_BYTES, size
        )
        self.context.check(status, "give a kernel its local memory")
        kernel.granted_local_bytes = size
        return 0

    cdef bint joins(self, Queue other) noexcept:
        return type(other) is CudaQueue

    cdef int mark(self) except -1:
        cdef int status = cuda.record_event(self.context.handle, self.marked, self.stream)
        return self.context.check(status, "copy an array")

    cdef int follow(self, Queue other) except -1:
        cdef Handle event = (<CudaQueue>other).marked
        return self.context.check(
            cuda.hold_stream(self.context.handle, self.stream, event, 0), "copy an array"
        )

    cdef int follow_all(self) except -1:
        """Have our later work wait for what is now in any stream of the GPU."""
        cdef Handle context = self.context.handle
        cdef int status = cuda.record_context(context, context, self.start)
        status = status or cuda.hold_stream(context, self.stream, self.start, 0)
        return self.context.check(status, "launch a kernel") if status else 0

    cdef int lead_all(self, Handle theirs) except -1:
        """Have later work in every stream, even in one that is made later, wait for ours.

        Synchronising a stream with no such work would not wait, so `theirs` is told by name too.
        """
        cdef Handle context = self.context.handle
        cdef int status = cuda.record_event(context, self.end, self.stream)
        status = status or cuda.hold_context(context, context, self.end)
        status = status or cuda.hold_stream(context, theirs, self.end, 0)
        return self.context.check(status, "launch a kernel") if status else 0

    cpdef int wait(self, double seconds) except -1:
        if not self.context.wait_for(self.stream, seconds):
            return False
        self.read_stopwatches()
        if not self.context.unused_memory.empty():
            self.context.release_unused(IDLE_SECONDS)
        return True

    def start_timing(self):
        self.read_stopwatches()
        self.timing, self.timed_seconds = True, 0

    def stop_timing(self):
        self.timing = False
        self.read_stopwatches()
        return self.timed_seconds

    cdef Stopwatch start_stopwatch(self) except *:
        cdef Handle context = self.context.handle
        cdef Stopwatch watch
        if self.spare_stopwatches.empty():
            self.context.check(cuda.create_event(context, &watch.first, 0), "time a kernel")
            self.context.check(cuda.create_event(context, &watch.second, 0), "time a kernel")
        else:
            watch = self.spare_stopwatches.back()
            self.spare_stopwatches.pop_back()
        cuda.record_event(context, watch.first, self.stream)
        return watch

    cdef void read_stopwatches(self) noexcept:
        """Add up those that have stopped."""
        cdef Stopwatch watch
        cdef float milliseconds
        while not self.running_stopwatches.empty():
            watch = self.running_stopwatches.front()
            if cuda.elapsed_milliseconds(
                self.context.handle, &milliseconds, watch.first, watch.second
            ):
                return
            self.timed_seconds += milliseconds / 1e3
            self.running_stopwatches.pop_front()
            self.spare_stopwatches.push_back(watch)


@cython.final
@cython.no_gc
cdef class CudaLap(Lap):
    cdef CudaQueue queue
    cdef Stopwatch watch
    cdef float milliseconds

    def __dealloc__(self):
        if self.queue is not None:
            self.queue.spare_stopwatches.push_back(self.watch)

    @property
    def is_over(self):
        return not cuda.elapsed_milliseconds(
            self.queue.context.handle, &self.milliseconds, self.watch.first, self.watch.second
        )

    @property
    def seconds(self):
        return self.milliseconds / 1e3
