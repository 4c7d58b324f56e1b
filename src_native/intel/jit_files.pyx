"""Reaches into the loaded compiler's files. Only the compile worker loads it."""

from libcpp.string cimport string

from sycl_widgets._native.exceptions cimport raise_sycl_error


cdef extern from "jit_files.hpp":
    void redirect_open "jit_files::redirect"(
        const char *, const char *, const char *
    ) except +raise_sycl_error
    string find_file "jit_files::built_in_file"(const char *, const char *) except +raise_sycl_error
    string swap_start "jit_files::overwrite_start"(
        const char *, const char *, string
    ) except +raise_sycl_error


def redirect(bytes compiler, bytes missing, bytes substitute):
    """Have the loaded `compiler` open `substitute` whenever it asks for `missing`."""
    redirect_open(compiler, missing, substitute)


def built_in_file(bytes compiler, bytes path):
    return <bytes>find_file(compiler, path)


def overwrite_start(bytes compiler, bytes path, bytes start):
    """Change how a built-in file starts, and return how it started before."""
    return <bytes>swap_start(compiler, path, start)
