// The template calls on sycl::device that Cython cannot spell.
#pragma once

#include <Python.h>

#include <string>
#include <sycl/device.hpp>
#include <vector>

namespace shim {

std::vector<std::vector<sycl::device>> list_platforms();
int default_score(const sycl::device &device);

std::vector<std::string> query_names();
// A new reference: the answer, or None if the driver refuses. Needs the GIL.
PyObject *ask(const sycl::device &device, const std::string &name);

std::vector<sycl::device> equally(const sycl::device &device, size_t units);
std::vector<sycl::device> by_counts(const sycl::device &device, const std::vector<size_t> &counts);
std::vector<sycl::device> by_affinity(const sycl::device &device, const std::string &domain);

}  // namespace shim
