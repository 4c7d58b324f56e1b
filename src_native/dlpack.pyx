"""Makes DLPack capsules. The structs are those of dlpack.h, version 1.0."""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid, PyCapsule_New
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "Python.h" nogil:
    int Py_IsInitialized()


cdef enum:
    MOST_AXES = 64
    IS_COPIED = 2

cdef const char *LEGACY_NAME = "dltensor"
cdef const char *VERSIONED_NAME = "dltensor_versioned"


cdef struct Tensor:
    void *data
    int32_t device_type
    int32_t device_id
    int32_t ndim
    uint8_t code
    uint8_t bits
    uint16_t lanes
    int64_t *shape
    int64_t *strides
    uint64_t byte_offset


cdef struct Legacy:
    Tensor tensor
    void *context
    void (*deleter)(void *) noexcept nogil


cdef struct Versioned:
    uint32_t major
    uint32_t minor
    void *context
    void (*deleter)(void *) noexcept nogil
    uint64_t flags
    Tensor tensor


cdef union Managed:
    Legacy legacy
    Versioned versioned


cdef struct Export:
    Managed managed  # first, so that a deleter is handed the address of the whole
    void *owner
    int64_t shape[MOST_AXES]
    int64_t strides[MOST_AXES]


cdef void release(void *export) noexcept nogil:
    """A consumer may call this from any thread, and even after Python has shut down."""
    if Py_IsInitialized():
        with gil:
            Py_DECREF(<object>(<Export *>export).owner)
    PyMem_RawFree(export)


cdef void release_if_unused(object capsule) noexcept:
    # A consumer renames the capsule when it takes over.
    if PyCapsule_IsValid(capsule, VERSIONED_NAME):
        release(PyCapsule_GetPointer(capsule, VERSIONED_NAME))
    elif PyCapsule_IsValid(capsule, LEGACY_NAME):
        release(PyCapsule_GetPointer(capsule, LEGACY_NAME))


def capsule(
    owner, size_t address, tuple shape, tuple strides, tuple element, tuple device,
    *, bint versioned, bint copied,
):
    """Memory with `owner` kept alive until the consumer lets go. `strides` count elements.

    `element` is DLPack's type code and bits, and `device` its device type and number.
    """
    cdef Tensor tensor = Tensor(
        <void *>address, device[0], device[1], len(shape), element[0], element[1], 1, NULL, NULL, 0
    )
    if tensor.ndim > MOST_AXES:
        raise BufferError(f"an array of more than {MOST_AXES} dimensions cannot be exported")
    cdef Export *export = <Export *>PyMem_RawCalloc(1, sizeof(Export))
    if not export:
        raise MemoryError
    for axis in range(tensor.ndim):
        export.shape[axis], export.strides[axis] = shape[axis], strides[axis]
    tensor.shape, tensor.strides = export.shape, export.strides
    if versioned:
        export.managed.versioned = Versioned(1, 0, export, release, IS_COPIED * copied, tensor)
    else:
        export.managed.legacy = Legacy(tensor, export, release)
    Py_INCREF(owner)
    export.owner = <void *>owner
    return PyCapsule_New(export, VERSIONED_NAME if versioned else LEGACY_NAME, release_if_unused)
