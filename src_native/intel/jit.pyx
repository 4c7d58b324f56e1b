"""The runtime's own C++ front end. Only the compile worker loads it."""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.memory cimport unique_ptr
from libcpp.vector cimport vector
from posix.dlfcn cimport RTLD_LAZY, dlerror, dlopen, dlsym

from sycl_widgets._native.exceptions cimport raise_sycl_error

import os


cdef extern from "jit.hpp" namespace "jit" nogil:
    cppclass Owned[T]:
        T *items
        size_t size

    cppclass Text:
        char *chars

    struct File:
        const char *path
        const char *contents

    cppclass Property:
        Text name
        bint is_number
        uint32_t number
        Owned[char] bytes

    cppclass PropertySet:
        Text name
        Owned[Property] properties

    cppclass Image:
        const char *code
        uint64_t code_size
        Owned[Text] symbols
        Owned[PropertySet] property_sets

    cppclass Result:
        int status
        Owned[Image] images
        Text log

    Result *run "jit::compile"(
        void *, File, const File *, size_t, const char **, size_t, uint32_t
    ) except +raise_sycl_error


cdef extern from "lazy_reading.hpp" nogil:
    void patch "lazy_reading::patch"(const char *) except +raise_sycl_error


ctypedef void (*Destroy)(const char *) noexcept nogil

cdef uint32_t SPIRV_FORMAT = 2


cdef str text(Text &value):
    return value.chars.decode("utf-8", "replace") if value.chars else ""


cdef dict properties(PropertySet &group):
    cdef dict found = {}
    cdef Property *entry
    for i in range(group.properties.size):
        entry = &group.properties.items[i]
        if entry.is_number:
            found[text(entry.name)] = entry.number
        else:
            found[text(entry.name)] = entry.bytes.items[:entry.bytes.size]
    return found


cdef tuple unpack(Image &image):
    cdef dict sets = {}
    for i in range(image.property_sets.size):
        sets[text(image.property_sets.items[i].name)] = properties(image.property_sets.items[i])
    symbols = [text(image.symbols.items[i]) for i in range(image.symbols.size)]
    return image.code[:image.code_size], symbols, sets


def read_lazily(const char *compiler):
    """Have this loaded compiler read no more of a precompiled header than a source uses."""
    with nogil:
        patch(compiler)


cdef class FrontEnd:
    cdef void *entry
    cdef Destroy destroy

    def __init__(self, path):
        cdef bytes name = os.fsencode(path)
        cdef void *library = dlopen(name, RTLD_LAZY)
        if not library:
            raise OSError(os.fsdecode(dlerror()))
        self.entry = dlsym(library, "compileSYCL")
        self.destroy = <Destroy>dlsym(library, "destroyBinary")
        if not self.entry or not self.destroy:
            raise OSError(f"{path} has no compiler entry point")

    def compile(self, bytes path, bytes source, dict headers, list options):
        """Return the log and the images, as (code, symbols, properties); None if it failed."""
        cdef File main = File(path, source)
        cdef vector[File] files
        cdef vector[const char *] arguments
        cdef unique_ptr[Result] owner
        cdef Result *result
        for name, contents in headers.items():
            files.push_back(File(<bytes?>name, <bytes?>contents))
        for option in options:
            arguments.push_back(<bytes?>option)
        with nogil:
            result = run(
                self.entry, main, files.data(), files.size(), arguments.data(), arguments.size(),
                SPIRV_FORMAT,
            )
        owner.reset(result)
        if result.status != 0:
            return text(result.log), None
        images = [unpack(result.images.items[i]) for i in range(result.images.size)]
        for i in range(result.images.size):
            self.destroy(result.images.items[i].code)
        return text(result.log), images
