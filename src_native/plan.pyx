"""The launch path: packs a kernel's arguments as device/sw/entry.hpp expects, and queues it.

Numbers, device arrays and plain NumPy arrays are packed here. For anything else a launch is
`UNFIT`, and kernels/marshal.py turns the arguments into spans or says what is wrong with them.
"""

cimport cython
from cpython.buffer cimport (
    PyBUF_STRIDES, PyBuffer_IsContiguous, PyBuffer_Release, PyObject_GetBuffer,
)
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.stdint cimport SIZE_MAX
from libc.string cimport memcmp, memcpy

from sycl_widgets._native.geometry cimport as_tuple, fit, is_wide, parse_range
from sycl_widgets._native.memory cimport Block, DeviceArray, Local, Span
from sycl_widgets._native.queue cimport LOCAL, POINTER, VALUE, Argument
from sycl_widgets._native.stream cimport Report

import numpy

from sycl_widgets.errors import KernelError

cdef enum:
    REPORT_AT = 0
    LAUNCH_AT = 1
    RANGE_AT = 2
    FIRST_ROW_AT = 5
    ROWS_AT = 6
    GROUP_ROWS_AT = 7
    HEADER_SIZE = 8
    MOST_WORDS = 448
    # Beyond this many, a launch waits for those before it. That bounds the memory they take,
    # and keeps a driver from blocking where it cannot be interrupted.
    MOST_QUEUED = 512
    LOCAL_ALIGNMENT = 128

cdef object ndarray = numpy.ndarray


@cython.final
cdef class Launches:
    """A run of launches of one kernel over one range."""


@cython.final
cdef class Plan:
    """One kernel, loaded on one device. `binders` are those of kernels/binding.py."""

    def __init__(self, Stream stream, Entry entry, signature, tuple binders, bint sharded):
        cdef Slot slot
        self.stream, self.entry, self.signature, self.binders = stream, entry, signature, binders
        self.packed, self.padded, self.sharded = signature.packed, signature.padded, sharded
        self.narrow = signature.narrow
        self.dtypes = [binder.dtype for binder in binders]
        self.word_count = HEADER_SIZE
        self.asked.dimensions = -1
        for parameter, binder in zip(signature.parameters, binders):
            slot.at, slot.rank, slot.writes = self.word_count, parameter.rank, not parameter.const
            if parameter.kind == "value":
                slot.form = {"f4": SINGLE, "f8": DOUBLE}.get(str(parameter.element), BYTES)
                slot.size = binder.dtype.itemsize
                if binder.dtype.kind in "iu":
                    limits = numpy.iinfo(binder.dtype)
                    slot.form, slot.least = INTEGER, limits.min
                    slot.most = min(limits.max, 2**63 - 1)
                self.word_count += (slot.size + 7) // 8
            else:
                slot.form = LOCAL_MEMORY if parameter.local else MEMORY
                slot.size = binder.alignment
                self.uses_local |= parameter.local
                self.word_count += 1 + slot.rank + (2 if sharded and slot.rank else 0)
            self.slots.push_back(slot)
        if self.word_count > MOST_WORDS:
            raise KernelError(
                f"the parameters of {signature.name} take {8 * self.word_count} bytes, over the "
                f"limit of {8 * MOST_WORDS}. Pass the large ones as arrays."
            )

    def launch(
        self, sizes, tuple arguments, *, bint attend, size_t first_row=0, size_t rows=SIZE_MAX
    ):
        """Queue a launch with spans as its memory arguments, over `rows` of the first axis.

        `attend` promises a call of `finish_own`, and keeps other threads from taking its errors.
        """
        cdef Geometry asked
        parse_range(sizes, &asked)
        if self.run(&asked, arguments, first_row, rows) != ON_DEVICE:
            raise TypeError("a memory argument is no span")
        self.stream.report().attended = attend

    def check_range(self, sizes):
        """Raise if the kernel cannot run over this range, and else return its global size."""
        cdef Geometry asked, fitted
        parse_range(sizes, &asked)
        fit(&asked, self.signature, self.entry, self.stream.queue, &fitted)
        return as_tuple(asked.global_size, asked.dimensions)

    cdef Packing run(
        self, Geometry *asked, tuple arguments, size_t first_row, size_t rows
    ) except *:
        cdef uint64_t words[MOST_WORDS]
        cdef Packing packing, overall = ON_DEVICE
        cdef int position, count = self.slots.size()
        cdef size_t local_bytes = 0
        cdef Geometry share
        if len(arguments) != count or (self.narrow and is_wide(asked)):
            return UNFIT
        for position in range(count):
            if self.slots[position].form < MEMORY:
                self.pack_value(position, arguments[position], words)
        self.stream.require_ready()
        if self.stream.submitted - self.stream.completed >= MOST_QUEUED:
            self.stream.finish_own()
        self.stream.report()
        # No Python code runs from here on, so no other thread can move an array or refit.
        if self.sharded:  # work-groups are sized for the rows that this device gets
            memcpy(&share, asked, sizeof(Geometry))
            share.global_size[0] = min(rows, asked.global_size[0])
        self.refit(&share if self.sharded else asked)
        for position in range(count):
            if self.slots[position].form >= MEMORY:
                packing = self.pack_memory(position, arguments[position], words)
                if packing == UNFIT:
                    return UNFIT
                overall = max(overall, packing)
        if self.uses_local or self.entry.fixed_local_bytes:
            local_bytes = self.place_local(arguments, words)
        for position in range(3):
            words[RANGE_AT + position] = asked.global_size[position]
        words[FIRST_ROW_AT], words[ROWS_AT] = first_row, min(rows, asked.global_size[0])
        for position in range(asked.dimensions):
            if not asked.global_size[position] or not rows:
                return ON_DEVICE
        self.submit(arguments, words, local_bytes)
        return overall

    cdef int refit(self, Geometry *asked) except -1:
        cdef Geometry fitted
        if memcmp(asked, &self.asked, sizeof(Geometry)):
            fit(asked, self.signature, self.entry, self.stream.queue, &fitted)
            memcpy(&self.asked, asked, sizeof(Geometry))
            self.fitted = fitted
            self.launches = None
        return 0

    cdef int pack_value(self, int position, value, uint64_t *words) except -1:
        cdef Slot *slot = &self.slots[position]
        cdef int64_t integer
        cdef double real
        cdef float single
        cdef int overflow
        if slot.form == INTEGER and type(value) is int:
            integer = PyLong_AsLongLongAndOverflow(value, &overflow)
            if not overflow and slot.least <= integer <= slot.most:
                words[slot.at] = integer
                return 0
        elif slot.form <= DOUBLE and isinstance(value, float):
            real = value
            single = <float>real
            if slot.form == DOUBLE:
                memcpy(words + slot.at, &real, 8)
                return 0
            if fabs(real) <= FLT_MAX:
                memcpy(words + slot.at, &single, 4)
                return 0
        cdef bytes packed = self.binders[position].pack(value)
        memcpy(words + slot.at, <char *>packed, slot.size)
        return 0

    cdef Packing pack_memory(self, int position, value, uint64_t *words) except *:
        cdef Slot *slot = &self.slots[position]
        cdef uint64_t *own = words + slot.at
        cdef Block block
        cdef tuple shape
        cdef int axis
        if slot.form == LOCAL_MEMORY:
            if type(value) is not Local or (<Local>value).dtype is not self.dtypes[position]:
                return UNFIT
            shape = (<Local>value).shape
        elif isinstance(value, DeviceArray):
            block = (<DeviceArray>value)._block
            if block is None or block.stream is not self.stream or block.exported:
                return UNFIT
            if (<DeviceArray>value).dtype is not self.dtypes[position]:
                return UNFIT
            own[0], shape = block.address, (<DeviceArray>value).shape
        elif type(value) is ndarray:
            is_plain = value.dtype is self.dtypes[position] and not self.sharded
            if is_plain and self.stream.queue.shares_host_memory:
                return pack_host_array(slot, value, own)
            return UNFIT
        elif type(value) is Span:
            own[0], shape = (<Span>value).address, (<Span>value).shape
        else:
            return UNFIT
        if slot.rank and len(shape) != slot.rank:
            return UNFIT
        for axis in range(slot.rank):
            own[1 + axis] = shape[axis]
        if self.sharded and slot.rank:
            own[1 + slot.rank], own[2 + slot.rank] = 0, own[1]
            if type(value) is Span and (<Span>value).rows != SIZE_MAX:
                own[1 + slot.rank], own[2 + slot.rank] = (<Span>value).first_row, (<Span>value).rows
        return ON_DEVICE

    cdef size_t place_local(self, tuple arguments, uint64_t *words) except? 0:
        """Lay the local arguments end to end, and return their size in all."""
        # On a GPU, accesses out of a local view's bounds land at the very start.
        cdef bint has_spare = self.packed and not self.stream.queue.shares_host_memory
        cdef size_t position, size, total = LOCAL_ALIGNMENT if self.uses_local and has_spare else 0
        for position in range(self.slots.size()):
            if self.slots[position].form == LOCAL_MEMORY:
                size = max(<size_t>1, min(<size_t>1 << 48, (<Local>arguments[position]).nbytes))
                total += -total % LOCAL_ALIGNMENT
                words[self.slots[position].at] = total if self.packed else size
                total += size
        if total + self.entry.fixed_local_bytes > self.stream.queue.max_local_bytes:
            raise KernelError(
                f"{self.signature.name} needs {total + self.entry.fixed_local_bytes:,} bytes of "
                f"local memory, and {self.stream.device.id} has "
                f"{self.stream.queue.max_local_bytes:,} for a work-group. Use smaller tiles."
            )
        return total

    cdef int submit(self, tuple arguments, uint64_t *words, size_t local_bytes) except -1:
        cdef Stream stream = self.stream
        cdef Report report = stream.report()
        cdef Argument passed[MOST_WORDS]
        cdef int count
        if not report.signatures or report.signatures[-1] is not self.signature:
            report.signatures.append(self.signature)
            report.held.append(self)
        words[REPORT_AT], words[LAUNCH_AT] = <size_t>report.memory, len(report.signatures) - 1
        words[GROUP_ROWS_AT] = self.fitted.local_size[0]
        if self.packed:
            passed[0] = Argument(VALUE, words, 8 * self.word_count)
            passed[1] = Argument(LOCAL, NULL, local_bytes)
            count = 1 + self.uses_local
        else:
            count = pass_separately(self.slots, words, passed)
            if self.signature.prints:
                passed[count] = Argument(POINTER, report.memory, 8)
                count += 1
        stream.queue.launch(self.entry, &self.fitted, passed, count)
        stream.submitted += 1
        report.last_launch = stream.submitted
        note_uses(self.slots, arguments, report)
        if self.launches is None or stream.newest is not self.launches:
            self.launches = stream.newest = Launches()
            self.launches.kernel = self.signature.name
            self.launches.range = as_tuple(self.asked.global_size, self.asked.dimensions)
            stream.recent.append(self.launches)
        self.launches.count += 1
        return 0


cdef Packing pack_host_array(Slot *slot, array, uint64_t *words) except *:
    cdef Py_buffer view
    cdef int axis
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    cdef bint fits = (
        (slot.rank == 0 or slot.rank == view.ndim)
        and not (slot.writes and view.readonly)
        and not <size_t>view.buf & (slot.size - 1)
        and PyBuffer_IsContiguous(&view, b"C")
    )
    if fits:
        words[0] = <size_t>view.buf
        for axis in range(slot.rank):
            words[1 + axis] = view.shape[axis]
    PyBuffer_Release(&view)
    return ON_HOST if fits else UNFIT


cdef int pass_separately(vector[Slot] &slots, uint64_t *words, Argument *passed) noexcept:
    """For kernels that have no wrapper of ours."""
    cdef int at
    cdef size_t position
    for position in range(slots.size()):
        at = slots[position].at
        if slots[position].form == MEMORY:
            passed[position] = Argument(POINTER, <void *>words[at], 8)
        elif slots[position].form == LOCAL_MEMORY:
            passed[position] = Argument(LOCAL, NULL, words[at])
        else:
            passed[position] = Argument(VALUE, words + at, slots[position].size)
    return slots.size()


cdef int note_uses(vector[Slot] &slots, tuple arguments, Report report) except -1:
    """Mark our blocks as in use by the last launch, and keep all other memory alive for it."""
    cdef Block block
    cdef size_t position
    for position in range(slots.size()):
        if slots[position].form != MEMORY:
            continue
        owner = arguments[position]
        if type(owner) is Span:
            owner = (<Span>owner).owner
        elif isinstance(owner, DeviceArray):
            owner = (<DeviceArray>owner)._block
        if type(owner) is not Block:
            report.held.append(owner)
            continue
        block = <Block>owner
        block.last_use = report.last_launch
        if slots[position].writes:
            block.last_write, block.writer = report.last_launch, report
    return 0
