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

#define SYCL_KERNEL inline

#if defined(__SYCL_DEVICE_ONLY__) && defined(SYCL_IMPLEMENTATION_ONEAPI)
// DPC++ has its own function for this. Host code is only parsed here, and keeps the usual one.
template <class... Values> SW_INLINE int sw_printf(const char *format, Values... values) {
  return sycl::ext::oneapi::experimental::printf(format, values...);
}
namespace std {
using ::sw_printf;
}
namespace sycl::ext::oneapi::experimental {
using ::sw_printf;
}
#define printf(...) sw_printf(__VA_ARGS__)
#endif
