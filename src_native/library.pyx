"""The interface to a library whose work we can put in order with ours, so that no launch waits."""

cimport cython

libraries = {}


def register(kind, Library library):
    """Arrays of exactly that type are that library's from now on."""
    libraries[kind] = library


def library_of(kind):
    return libraries.get(kind)


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Lent:
    """An array in C order, as it is at this launch."""


cpdef Lent lent(size_t address, size_t nbytes, tuple shape, dtype, bint writable):
    cdef Lent array = Lent.__new__(Lent)
    array.address, array.nbytes, array.shape = address, nbytes, shape
    array.dtype, array.writable = dtype, writable
    return array


cdef class Library:
    cpdef Lent lend(self, array, device, Queue queue):
        """None unless it is plain, on that device, and reached only by work that `lead` orders.

        This refuses nothing: what it does not lend is described, and its launch is waited for.
        """
        raise NotImplementedError

    cpdef int follow(self, Queue queue, list arrays) except -1:
        """Have what we queue next come after the library's work so far."""
        raise NotImplementedError

    cpdef int lead(self, Queue queue, list arrays) except -1:
        """Have its later work, and any release of those arrays, come after what we have queued."""
        raise NotImplementedError
