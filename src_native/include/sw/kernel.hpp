// Makes a file that was written for %%sycl_kernel ordinary SYCL. Include this before it, and call
// its kernels from a parallel_for. There are no guards here: an index out of range is undefined.
#pragma once

#include <sycl/sycl.hpp>

// What a kernel cell has without asking.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <sw/random.hpp>
#include <sw/reducer.hpp>
#include <sw/view.hpp>

#define SYCL_KERNEL

#if defined(__SYCL_DEVICE_ONLY__) && defined(SYCL_IMPLEMENTATION_ONEAPI)
namespace sw::detail {
// As in a cell, an index or a half can be printed as the number that it stands for.
template <class T> SW_INLINE auto printable(T value) {
  if constexpr (!std::is_class_v<T>) return value;
  else if constexpr (sizeof(T) >= sizeof(size_t)) return static_cast<size_t>(value);
  else return static_cast<float>(value);
}
}  // namespace sw::detail

// DPC++ has its own function for this. Host code is only parsed here, and keeps the usual one.
template <class... Values> SW_INLINE int sw_printf(const char *format, Values... values) {
  return sycl::ext::oneapi::experimental::printf(format, sw::detail::printable(values)...);
}
namespace std {
using ::sw_printf;
}
namespace sycl::ext::oneapi::experimental {
using ::sw_printf;
}
#define printf(...) sw_printf(__VA_ARGS__)
#endif
