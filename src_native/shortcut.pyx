"""The cache of kernels/description.py: repeats a launch on arguments like the last ones.

It refuses nothing and copies nothing. What it does not recognise has to be described.
"""

cimport cython
from cpython.buffer cimport (
    PyBUF_STRIDES, PyBuffer_IsContiguous, PyBuffer_Release, PyObject_GetBuffer,
)
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject
from libc.float cimport FLT_MAX
from libc.math cimport fabs
from libc.stdint cimport SIZE_MAX, uint64_t
from libc.string cimport memcpy

from sycl_widgets._native.geometry cimport is_wide
from sycl_widgets._native.library cimport Lent
from sycl_widgets._native.loans cimport Loans, take_loans
from sycl_widgets._native.memory cimport Block, DeviceArray, Local
from sycl_widgets._native.plan cimport BY_VALUE, LOCAL_MEMORY, Slot
from sycl_widgets._native.report cimport Report

import numpy

cdef object ndarray = numpy.ndarray


@cython.final
@cython.auto_pickle(False)
cdef class Shortcut:
    """`dtypes` has, for each array, the very dtype that was last found to fit as it is."""

    def __init__(self, Plan plan, bint is_guarded):
        cdef Number number
        self.plan, self.narrow, self.is_guarded = plan, plan.signature.narrow, is_guarded
        self.dtypes = [None] * len(plan.binders)
        for binder in plan.binders:
            number.kind = {"f4": SINGLE, "f8": DOUBLE}.get(str(binder.parameter.element), OTHER)
            if binder.dtype is not None and binder.dtype.kind in "iu":
                limits = numpy.iinfo(binder.dtype)
                number = Number(INTEGER, limits.min, min(limits.max, 2**63 - 1))
            self.numbers.push_back(number)

    cdef bint launch(self, Geometry *asked, tuple arguments) except -1:
        """False, with nothing queued, if the launch has to be described."""
        cdef Plan plan = self.plan
        cdef Pack pack
        cdef Memory memory
        cdef Sighting seen, overall = ON_DEVICE
        cdef int position, count = plan.slots.size()
        if len(arguments) != count or (self.narrow and is_wide(asked)):
            return False
        for position in range(count):
            if plan.slots[position].form == BY_VALUE:
                if isinstance(arguments[position], DeviceArray):
                    return False
                self.put_value(&pack, position, arguments[position])
        cdef Loans loans = take_loans(plan.stream, arguments)
        if loans is not None:
            arguments = loans.arguments
        cdef Report report = plan.prepare(asked, SIZE_MAX)
        for position in range(count):
            if plan.slots[position].form != BY_VALUE:
                seen = self.recognise(position, arguments[position], &memory)
                if seen == UNKNOWN:
                    return False
                overall = max(overall, seen)
                plan.put_memory(&pack, position, &memory)
        if plan.has_single_numbers and not plan.single_numbers_fit(&pack):
            return False
        if not plan.submit(&pack, report, asked, 0, SIZE_MAX):
            return False
        cdef bint may_return = overall == ON_DEVICE and (loans is None or self.is_guarded)
        if loans is not None:
            loans.end(may_return)
        if not may_return:
            plan.stream.finish_own()
        return True

    cdef int put_value(self, Pack *pack, int position, value) except -1:
        cdef Number *number = &self.numbers[position]
        cdef uint64_t *word = pack.words + self.plan.slots[position].at
        cdef int64_t integer
        cdef double real
        cdef float single
        cdef int overflow
        if number.kind == INTEGER and type(value) is int:
            integer = PyLong_AsLongLongAndOverflow(value, &overflow)
            if not overflow and number.least <= integer <= number.most:
                word[0] = integer
                return 0
        elif number.kind <= DOUBLE and isinstance(value, float):
            real = value
            single = <float>real
            if number.kind == DOUBLE:
                memcpy(word, &real, 8)
                return 0
            if fabs(real) <= FLT_MAX:
                memcpy(word, &single, 4)
                return 0
        return self.plan.put_value(pack, position, self.plan.binders[position].pack(value))

    cdef Sighting recognise(self, int position, value, Memory *memory) except *:
        cdef Slot *slot = &self.plan.slots[position]
        cdef DeviceArray array
        cdef Block block
        cdef tuple shape
        cdef int axis
        if slot.form == LOCAL_MEMORY:
            if type(value) is not Local or (<Local>value).dtype is not self.dtypes[position]:
                return UNKNOWN
            memory.nbytes, shape = (<Local>value).nbytes, (<Local>value).shape
        elif isinstance(value, DeviceArray):
            array = <DeviceArray>value
            block = array._block if array._base is None else array._base._block
            if block is None or block.stream is not self.plan.stream or block.exported:
                return UNKNOWN
            if array.dtype is not self.dtypes[position] or array.view_strides is not None:
                return UNKNOWN
            if array.byte_offset & (slot.size - 1) or (slot.is_scalar and array.shape):
                return UNKNOWN
            memory.owner = <PyObject *>block
            memory.address, memory.nbytes = block.address + array.byte_offset, array.nbytes
            shape = array.shape
        elif slot.is_scalar:
            return UNKNOWN
        elif type(value) is ndarray and self.plan.stream.queue.shares_host_memory:
            if value.dtype is not self.dtypes[position]:
                return UNKNOWN
            return recognise_on_host(slot, value, memory)
        elif type(value) is Lent:
            if not lent_fits(slot, <Lent>value, self.dtypes[position]):
                return UNKNOWN
            memory.owner, memory.address = <PyObject *>None, (<Lent>value).address
            memory.nbytes, shape = (<Lent>value).nbytes, (<Lent>value).shape
        elif value is None and not slot.rank:
            memory.owner, memory.address, memory.nbytes = <PyObject *>None, 0, 0
            return ON_DEVICE
        else:
            return UNKNOWN
        if slot.rank and len(shape) != slot.rank:
            return UNKNOWN
        for axis in range(slot.rank):
            memory.shape[axis] = shape[axis]
        return ON_DEVICE


cdef bint lent_fits(Slot *slot, Lent array, dtype) noexcept:
    is_aligned = not array.address & (slot.size - 1)
    return array.dtype is dtype and is_aligned and (array.writable or not slot.writes)


cdef Sighting recognise_on_host(Slot *slot, array, Memory *memory) except *:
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
        memory.owner, memory.address, memory.nbytes = <PyObject *>array, <size_t>view.buf, view.len
        for axis in range(slot.rank):
            memory.shape[axis] = view.shape[axis]
    PyBuffer_Release(&view)
    return ON_HOST if fits else UNKNOWN
