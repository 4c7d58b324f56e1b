"""Reaches into a loaded compiler's files. Only the compile worker loads it."""

from libcpp cimport bool
from libcpp.map cimport map
from libcpp.string cimport string

from sycl_widgets._native.exceptions cimport raise_sycl_error


cdef extern from "jit_files.hpp":
    map[string, string] substitutes "jit_files::substitutes"
    map[string, bool] asked_for "jit_files::asked_for"
    string printed "jit_files::printed"
    void watch_files "jit_files::watch"(const char *) except +raise_sycl_error
    string find_file "jit_files::built_in_file"(const char *, const char *) except +raise_sycl_error
    string swap_start "jit_files::overwrite_start"(
        const char *, const char *, string
    ) except +raise_sycl_error


def watch(bytes compiler):
    """From now on, the next three functions apply to this loaded compiler."""
    watch_files(compiler)


def redirect(bytes path, bytes substitute):
    """In this thread, `substitute` stands for `path`. An empty one hides it, and None ends that."""
    if substitute is None:
        substitutes.erase(<string>path)
    else:
        substitutes[path] = substitute


def take_requests():
    """The paths that this thread's compiles have asked for, and whether each was there."""
    cdef dict taken = asked_for
    asked_for.clear()
    return taken


def take_printed():
    """What this thread's compiles have written to standard error."""
    cdef bytes taken = printed
    printed.clear()
    return taken


def built_in_file(bytes compiler, bytes path):
    return <bytes>find_file(compiler, path)


def overwrite_start(bytes compiler, bytes path, bytes start):
    """Change how a built-in file starts, and return how it started before."""
    return <bytes>swap_start(compiler, path, start)
