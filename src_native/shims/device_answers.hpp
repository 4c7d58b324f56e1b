// Turns the answers to device queries into plain Python values. Each returns a new reference.
#pragma once

#include <Python.h>

#include <array>
#include <map>
#include <string>
#include <sycl/device.hpp>
#include <sycl/memory_enums.hpp>
#include <vector>

namespace shim {

template <typename Enum>
using Names = std::map<Enum, const char *>;

#define NAMES_OF(type, ...)                         \
  inline const Names<type> &names_of(type) {        \
    using E = type;                                 \
    static const Names<type> names = {__VA_ARGS__}; \
    return names;                                   \
  }
#define N(name) {E::name, #name}

NAMES_OF(sycl::info::device_type, N(cpu), N(gpu), N(accelerator), N(custom))
NAMES_OF(sycl::info::local_mem_type, N(none), N(local), N(global))
NAMES_OF(sycl::info::global_mem_cache_type, N(none), N(read_only), N(read_write))
NAMES_OF(sycl::info::fp_config, N(denorm), N(inf_nan), N(round_to_nearest), N(round_to_zero),
         N(round_to_inf), N(fma), N(correctly_rounded_divide_sqrt), N(soft_float))
NAMES_OF(sycl::info::execution_capability, N(exec_kernel), N(exec_native_kernel))
NAMES_OF(sycl::memory_order, N(relaxed), N(acquire), N(release), N(acq_rel), N(seq_cst))
NAMES_OF(sycl::memory_scope, N(work_item), N(sub_group), N(work_group), N(device), N(system))
NAMES_OF(sycl::info::partition_property, N(partition_equally), N(partition_by_counts),
         N(partition_by_affinity_domain), N(ext_intel_partition_by_cslice))
NAMES_OF(sycl::info::partition_affinity_domain, N(numa), {E::L4_cache, "l4_cache"},
         {E::L3_cache, "l3_cache"}, {E::L2_cache, "l2_cache"}, {E::L1_cache, "l1_cache"},
         N(next_partitionable))

#undef N
#undef NAMES_OF

inline const Names<sycl::aspect> &names_of(sycl::aspect) {
  static const Names<sycl::aspect> names = {
#define __SYCL_ASPECT(name, number) {sycl::aspect::name, #name},
#include <sycl/info/aspects.def>
#undef __SYCL_ASPECT
  };
  return names;
}

inline const Names<sycl::ext::oneapi::experimental::architecture> &names_of(
    sycl::ext::oneapi::experimental::architecture) {
  using Architecture = sycl::ext::oneapi::experimental::architecture;
  static const Names<Architecture> names = {
#define __SYCL_ARCHITECTURE(name, number) {Architecture::name, #name},
#define __SYCL_ARCHITECTURE_ALIAS(name, number)
#define __SYCL_ARCHITECTURE_CONDITIONAL(name, number, guard) __SYCL_ARCHITECTURE(name, number)
#include <sycl/ext/oneapi/experimental/device_architecture.def>
#undef __SYCL_ARCHITECTURE
#undef __SYCL_ARCHITECTURE_ALIAS
#undef __SYCL_ARCHITECTURE_CONDITIONAL
  };
  return names;
}

inline PyObject *to_python(const std::string &text) {
  return PyUnicode_DecodeUTF8(text.data(), text.size(), "replace");
}

inline PyObject *to_python(bool flag) { return PyBool_FromLong(flag); }

template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
PyObject *to_python(T number) {
  return std::is_signed_v<T> ? PyLong_FromLongLong(number) : PyLong_FromUnsignedLongLong(number);
}

// None for a value that says "not applicable", or that these headers have no name for.
template <typename T, std::enable_if_t<std::is_enum_v<T>, int> = 0>
PyObject *to_python(T value) {
  const auto &names = names_of(value);
  const auto found = names.find(value);
  return found == names.end() ? Py_NewRef(Py_None) : PyUnicode_FromString(found->second);
}

inline PyObject *to_python(const sycl::detail::array<3> &sizes) {
  return Py_BuildValue("(kkk)", sizes[0], sizes[1], sizes[2]);
}

inline PyObject *to_python(const std::array<unsigned char, 16> &uuid) {
  std::string digits;
  for (unsigned char byte : uuid)
    for (int nibble : {byte >> 4, byte & 15}) digits += "0123456789abcdef"[nibble];
  return to_python(digits);
}

template <typename T>
PyObject *to_python(const std::vector<T> &values) {
  PyObject *list = PyList_New(0);
  for (size_t i = 0; list && i < values.size(); ++i) {
    PyObject *item = to_python(values[i]);
    if (!item || (item != Py_None && PyList_Append(list, item) < 0)) Py_CLEAR(list);
    Py_XDECREF(item);
  }
  PyObject *tuple = list ? PyList_AsTuple(list) : nullptr;
  Py_XDECREF(list);
  return tuple;
}

}  // namespace shim
