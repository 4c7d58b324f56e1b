"""The SYCL runtime's devices: list them, ask them, split them."""

cimport cython
from cython.operator cimport dereference
from libcpp.string cimport string
from libcpp.vector cimport vector

from sycl_widgets._native.exceptions cimport raise_sycl_error


cdef extern from "sycl_device.hpp" namespace "shim":
    vector[vector[device]] list_platforms() except +raise_sycl_error nogil
    int default_score(const device &) except +raise_sycl_error
    vector[string] query_names() except +raise_sycl_error
    object ask(const device &, const string &) except +raise_sycl_error
    vector[device] equally(const device &, size_t) except +raise_sycl_error nogil
    vector[device] by_counts(const device &, const vector[size_t] &) except +raise_sycl_error nogil
    vector[device] by_affinity(const device &, const string &) except +raise_sycl_error nogil


QUERIES = tuple(name.decode() for name in query_names())


@cython.auto_pickle(False)
cdef class SyclDevice:
    """Owns a `sycl::device`. Only `platforms` and the splits make these."""

    def __init__(self):
        raise TypeError("a SyclDevice comes from platforms() or from a split")

    def __dealloc__(self):
        del self.pointer

    @property
    def score(self):
        """What the runtime's default selector gives this device."""
        return default_score(dereference(self.pointer))

    def query(self, str name):
        """The answer to one of `QUERIES`, or None if the driver refuses it."""
        return ask(dereference(self.pointer), name.encode())

    def split_equally(self, size_t units):
        cdef vector[device] children
        with nogil:
            children = equally(dereference(self.pointer), units)
        return wrap(children, False)

    def split_by_counts(self, vector[size_t] counts):
        cdef vector[device] children
        with nogil:
            children = by_counts(dereference(self.pointer), counts)
        return wrap(children, False)

    def split_by_affinity(self, str domain):
        cdef string name = domain.encode()
        cdef vector[device] children
        with nogil:
            children = by_affinity(dereference(self.pointer), name)
        return wrap(children, False)


cdef list wrap(vector[device] &devices, bint is_root):
    cdef SyclDevice wrapper
    wrappers = []
    for index in range(devices.size()):
        wrapper = SyclDevice.__new__(SyclDevice)
        wrapper.pointer = new device(devices[index])
        wrapper.is_root = is_root
        wrappers.append(wrapper)
    return wrappers


def platforms():
    """The root devices of each platform, in the runtime's order."""
    cdef vector[vector[device]] found
    with nogil:
        found = list_platforms()
    return [wrap(found[index], True) for index in range(found.size())]
