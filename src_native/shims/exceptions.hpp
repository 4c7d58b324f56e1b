// The one place where a C++ exception becomes a Python one: declare `except +raise_sycl_error`.
#pragma once

#include <Python.h>

#include <cstring>
#include <exception>
#include <new>

inline void raise_sycl_error() {
  const char *what = "an unknown C++ exception";
  try {
    throw;
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
    return;
  } catch (const std::exception &error) {
    what = error.what();
  } catch (...) {
  }
  PyObject *errors = PyImport_ImportModule("sycl_widgets.errors");
  PyObject *type = errors ? PyObject_GetAttrString(errors, "SyclError") : nullptr;
  PyObject *message = type ? PyUnicode_DecodeUTF8(what, std::strlen(what), "replace") : nullptr;
  if (message) PyErr_SetObject(type, message);
  Py_XDECREF(message);
  Py_XDECREF(type);
  Py_XDECREF(errors);
}
