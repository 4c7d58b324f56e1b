"""Device memory: pooled blocks, and the forms in which a launch takes them."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport SIZE_MAX

from sycl_widgets._native.stream cimport is_forked, stream_of

import gc

cdef size_t SPARE_BYTES_ON_ANY_DEVICE = 256 << 20
cdef size_t SPARE_PART_OF_A_GPU = 16  # its driver takes longer to allocate than a kernel to fill
cdef size_t NOT_REUSABLE = 0  # a capacity that no block asks for
cdef dict pools = {}


cdef size_t capacity_for(size_t size) noexcept:
    """Rounded up by at most an eighth, so that blocks of nearly one size serve for each other."""
    cdef size_t step = 256
    while step * 16 <= size and step < 2 << 20:
        step *= 2
    return max(step, (size + step - 1) // step * step)


@cython.final
cdef class Pool:
    """Keeps freed blocks. The queue is in order, so its next work can use them with no wait."""

    def __init__(self, Stream stream):
        self.stream, self.most_spare_bytes = stream, SPARE_BYTES_ON_ANY_DEVICE
        if not stream.queue.shares_host_memory:
            part = stream.device.global_mem_size // SPARE_PART_OF_A_GPU
            self.most_spare_bytes = max(self.most_spare_bytes, part)

    cdef int take(self, Block block) except -1:
        cdef vector[Spare] *spares = &self.spares[block.capacity]
        if spares.empty():
            block.address = self.allocate(block.capacity)
        else:
            block.address, block.last_use = spares.back().first, spares.back().second
            spares.pop_back()
            self.spare_bytes -= block.capacity
        self.used_bytes += block.capacity
        return 0

    def allocate(self, size_t size):
        if self.spare_bytes > self.most_spare_bytes and not self.stream.interrupted:
            self.stream.drain()
        address = self.stream.queue.allocate(size)
        if not address and not self.stream.interrupted:
            gc.collect()
            self.stream.drain()
            self.trim()
            address = self.stream.queue.allocate(size)
        if not address:
            device = self.stream.device
            raise MemoryError(
                f"{device.id} cannot allocate {size / 2**30:,.2f} GiB. It has "
                f"{device.global_mem_size / 2**30:,.2f} GiB, of which arrays hold "
                f"{self.used_bytes / 2**30:,.2f}. Delete some, or work in smaller pieces."
            )
        return address

    cdef int give_back(self, size_t capacity, Spare spare, bint reusable) except -1:
        self.used_bytes -= capacity
        self.spare_bytes += capacity if reusable else self.most_spare_bytes + 1
        self.spares[capacity if reusable else NOT_REUSABLE].push_back(spare)
        if self.spare_bytes <= self.most_spare_bytes or is_forked():
            return 0
        if self.stream.completed == self.stream.submitted:
            self.trim()
        else:
            self.stream.when_idle = self.trim
        return 0

    def trim(self):
        """Free the spare blocks. Called when the queue is idle, so no kernel uses them."""
        cdef unordered_map[size_t, vector[Spare]] spares
        spares.swap(self.spares)
        self.spare_bytes = 0
        for size_and_spares in spares:
            for spare in size_and_spares.second:
                if spare.second <= self.stream.completed:
                    self.stream.queue.free(spare.first)
                else:  # another thread has launched since
                    self.spares[NOT_REUSABLE].push_back(spare)


@cython.final
@cython.no_gc
@cython.auto_pickle(False)
cdef class Block:
    """Bytes on one device, uninitialised. Queued work may go on using them after this is gone."""

    def __init__(self, device, size_t size):
        self.stream = stream_of(device)
        if is_forked():
            self.stream.require_ready()
        self.size, self.has_contents = size, True
        self.capacity = capacity_for(min(size, SIZE_MAX // 2))
        pool = pools.get(self.stream)
        if pool is None:
            pool = pools.setdefault(self.stream, Pool(self.stream))
        (<Pool>pool).take(self)
        self.pool = pool

    def __dealloc__(self):
        # Another library's kernels are not in order with ours, so what it has seen is not reused.
        if self.pool is not None:
            spare = Spare(self.address, self.last_use)
            self.pool.give_back(self.capacity, spare, not self.exported)

    @property
    def is_blank(self):
        """Whether it is certain that nothing has written to it."""
        return not (self.has_contents or self.last_write)

    def zero(self):
        self.stream.make_room()
        self.stream.queue.zero(self.address, self.capacity)
        self.stream.submitted += 1
        self.last_use = self.last_write = self.stream.submitted

    def copy_from(self, Block other, size_t offset, size_t other_offset, size_t size):
        """Queue a copy from a block on the same device."""
        assert other.stream is self.stream
        assert offset + size <= self.size and other_offset + size <= other.size
        self.stream.make_room()
        if size:
            self.stream.queue.copy(self.address + offset, other.address + other_offset, size)
            self.stream.submitted += 1
            self.last_use = self.last_write = other.last_use = self.stream.submitted
            self.writer = other.writer or self.writer

    def write(self, data, size_t offset=0):
        """Copy in from contiguous host memory, after the queued work that uses this block."""
        cdef Py_buffer view
        self.has_contents = True
        if self.last_use > self.stream.completed or is_forked():
            self.stream.require_ready()
            self.stream.drain()
        PyObject_GetBuffer(data, &view, PyBUF_SIMPLE)
        try:
            assert offset + view.len <= self.size
            if view.len:
                self.stream.queue.upload(self.address + offset, <size_t>view.buf, view.len)
        finally:
            PyBuffer_Release(&view)

    def read(self, data, size_t offset=0):
        """Copy out to contiguous host memory what is there now. See `settle`."""
        cdef Py_buffer view
        if is_forked():
            self.stream.require_ready()
        PyObject_GetBuffer(data, &view, PyBUF_WRITABLE)
        try:
            assert offset + view.len <= self.size
            if view.len:
                self.stream.queue.download(<size_t>view.buf, self.address + offset, view.len)
        finally:
            PyBuffer_Release(&view)

    def settle(self):
        """Wait until the contents are final, and raise what went wrong on the way to them."""
        if self.stream.interrupted and self.last_write <= self.stream.completed:
            return  # it can be saved even from behind a kernel that never ends
        self.stream.require_ready()
        self.stream.finish_own()
        if self.writer is not None:
            self.stream.raise_fault_behind(self.writer, self.last_write)


def bytes_held(device):
    """The device memory that live arrays take up."""
    return sum([
        (<Pool>pool).used_bytes for pool in list(pools.values())
        if (<Pool>pool).stream.device is device
    ])


@cython.auto_pickle(False)
cdef class DeviceArray:
    """What a launch needs of `sw.Array`: a shape and a dtype, and a block or a place in one.

    A view has no block, as that of its `_base` changes with each move. Its first element is
    `byte_offset` bytes into that, and its `view_strides`, also in bytes, are None for C order.
    """


def wrap(cls, Block block not None, tuple shape, dtype):
    """An array of that subclass of `DeviceArray`."""
    cdef DeviceArray array = DeviceArray.__new__(cls)
    array._block, array.shape, array.dtype, array.nbytes = block, shape, dtype, block.size
    return array


def view_of(DeviceArray array not None, size_t offset, tuple shape, tuple strides, dtype):
    """Another array of its class over the same block. The caller keeps it inside that."""
    cdef DeviceArray view = DeviceArray.__new__(type(array))
    cdef Py_ssize_t axis, length, nbytes = dtype.itemsize
    cdef bint is_in_order = True
    for axis in reversed(range(len(shape))):
        length = shape[axis]
        is_in_order &= strides is None or length == 1 or strides[axis] == nbytes
        nbytes *= length
    view._base = array if array._base is None else array._base
    view.shape, view.dtype, view.nbytes = shape, dtype, nbytes
    view.byte_offset = offset if nbytes else 0
    view.view_strides = None if is_in_order or not nbytes else strides
    return view


@cython.final
cdef class Span:
    """What a kernel gets of an array: `nbytes` in C order on its device, kept alive by `owner`.

    For a sharded array, `address` is that of `first_row`, and only `rows` rows may be touched.
    """

    def __init__(
        self, owner, size_t address, size_t nbytes, tuple shape,
        size_t first_row=0, size_t rows=SIZE_MAX,
    ):
        self.owner, self.address, self.nbytes, self.shape = owner, address, nbytes, shape
        self.first_row, self.rows = first_row, rows


@cython.final
cdef class Local:
    """An array that each work-group has to itself, in local memory. Made by `sw.local`."""

    def __init__(self, tuple shape, dtype, size_t nbytes):
        self.shape, self.dtype, self.nbytes = shape, dtype, nbytes

    def __repr__(self):
        return f"sw.local({self.shape}, {str(self.dtype)!r})"

    def __reduce__(self):
        return Local, (self.shape, self.dtype, self.nbytes)
