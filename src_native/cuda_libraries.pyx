"""CuPy and PyTorch, read through their own attributes: the protocols cost more than a launch."""

cimport cython

from sycl_widgets._native.cuda_driver cimport Handle
from sycl_widgets._native.cuda_queue cimport CudaQueue
from sycl_widgets._native.library cimport Lent, Library, lent
from sycl_widgets._native.queue cimport Queue


cdef class CudaLibrary(Library):
    """Our kernel is put in order with every stream of the GPU, whichever the library uses next."""

    cdef size_t current_stream(self, int ordinal) except? 0:
        raise NotImplementedError

    cpdef int follow(self, Queue queue, list arrays) except -1:
        return (<CudaQueue>queue).follow_all()

    cpdef int lead(self, Queue queue, list arrays) except -1:
        cdef CudaQueue ours = <CudaQueue>queue
        return ours.lead_all(<Handle>self.current_stream(ours.context.ordinal))


cdef inline bint can_order(Queue queue, size_t address) noexcept:
    return type(queue) is CudaQueue and (<CudaQueue>queue).context.can_order(address)


@cython.final
cdef class CuPy(CudaLibrary):
    cdef object get_current_stream

    def __init__(self, get_current_stream):
        self.get_current_stream = get_current_stream

    cpdef Lent lend(self, array, device, Queue queue):
        cdef size_t address = array.data.ptr
        if not can_order(queue, address):
            return None
        cdef tuple shape = array.shape, strides = array.strides
        dtype = array.dtype
        cdef Py_ssize_t axis, length, nbytes = dtype.itemsize
        for axis in reversed(range(len(shape))):
            length = shape[axis]
            if length != 1 and <Py_ssize_t>strides[axis] != nbytes:
                return None
            nbytes *= length
        return lent(address, nbytes, shape, dtype, True)

    cdef size_t current_stream(self, int ordinal) except? 0:
        return self.get_current_stream(ordinal).ptr


@cython.final
cdef class PyTorch(CudaLibrary):
    """`dtypes` has NumPy's dtype for each of PyTorch's that has been described."""

    cdef object get_raw_stream
    cdef readonly dict dtypes

    def __init__(self, get_raw_stream):
        self.get_raw_stream, self.dtypes = get_raw_stream, {}

    cpdef Lent lend(self, tensor, device, Queue queue):
        cdef size_t address, nbytes
        dtype = self.dtypes.get(tensor.dtype)
        if dtype is None or not tensor.is_cuda or tensor.requires_grad:
            return None
        try:
            if tensor.is_neg() or tensor.is_conj() or not tensor.is_contiguous():
                return None
            address, nbytes, shape = tensor.data_ptr(), tensor.nbytes, tuple(tensor.shape)
            if not can_order(queue, address) or overruns_storage(tensor):
                return None
        except RuntimeError:  # it is sparse or nested
            return None
        return lent(address, nbytes, shape, dtype, True)

    cdef size_t current_stream(self, int ordinal) except? 0:
        return self.get_raw_stream(ordinal)


cpdef bint overruns_storage(tensor) except -1:
    """Of a contiguous tensor, which keeps its shape when its storage is made smaller."""
    end = tensor.storage_offset() * tensor.element_size() + tensor.nbytes
    return end > tensor.untyped_storage().nbytes()
