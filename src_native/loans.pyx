"""The arrays that other libraries lend to one launch, and the order of their work and ours."""

cimport cython
from cpython.dict cimport PyDict_GetItem
from cpython.object cimport PyObject

from sycl_widgets._native.library cimport libraries
from sycl_widgets._native.report cimport Report


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Lender:
    """One library and its arrays, in a chain: a dict would add a twentieth to a launch."""


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Loans:
    """`arguments` are the launch's, with a `Lent` in the place of each array that is lent."""

    cdef int add(self, Library library, array) except -1:
        cdef Lender lender = self.first
        while lender is not None:
            if lender.library is library:
                lender.arrays.append(array)
                return 0
            lender = lender.next
        lender = Lender.__new__(Lender)
        lender.library, lender.arrays, lender.next = library, [array], self.first
        self.first = lender
        return 0

    cpdef int end(self, bint may_return) except -1:
        """Once the kernel is queued. Unless the launch `may_return` at once, it is to wait next.

        One that returns holds no array, so that a library can reuse memory as soon as ever.
        """
        cdef Report report = self.stream.report()
        cdef Lender lender = self.first
        try:
            if may_return:
                report.expose()
                while lender is not None:
                    lender.library.lead(self.stream.queue, lender.arrays)
                    lender = lender.next
        finally:
            if lender is not None:
                report.held.append(lender)
        return 0


cpdef Loans take_loans(Stream stream, tuple arguments):
    """Put the next launch after the work of the libraries that lend to it. None if none does."""
    cdef Loans loans = None
    cdef list replaced = None
    cdef PyObject *library
    cdef Py_ssize_t position
    # A thread that is held up in a library cannot stop our kernel, so only the sentry can.
    if not libraries or not stream.queue.stops_by_store:
        return None
    for position in range(len(arguments)):
        array = arguments[position]
        library = PyDict_GetItem(libraries, type(array))
        if library == NULL:
            continue
        stream.require_ready()
        lent = (<Library>library).lend(array, stream.device, stream.queue)
        if lent is None:
            continue
        if loans is None:
            loans, replaced = Loans.__new__(Loans), list(arguments)
        replaced[position] = lent
        loans.add(<Library>library, array)
    if loans is None:
        return None
    loans.stream, loans.arguments = stream, tuple(replaced)
    cdef Lender lender = loans.first
    while lender is not None:
        lender.library.follow(stream.queue, lender.arrays)
        lender = lender.next
    return loans
