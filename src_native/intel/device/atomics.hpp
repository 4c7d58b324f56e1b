// The compiler's library for NVIDIA GPUs calls a 64-bit compare-and-swap that it does not hold.
#pragma once
#ifdef __NVPTX__

#include <sw/report.hpp>

#define SW_COMPARE_EXCHANGE(T, space)                                                           \
  __DPCPP_SYCL_EXTERNAL __attribute__((always_inline)) T __clc_atomic_compare_exchange(         \
      space T *at, T expected, T desired, int if_equal, int if_unequal, int scope) {            \
    __scoped_atomic_compare_exchange_n(at, &expected, desired, false, if_equal, if_unequal,     \
                                       scope);                                                  \
    return expected;                                                                            \
  }

SW_COMPARE_EXCHANGE(long, )
SW_COMPARE_EXCHANGE(long, SW_GLOBAL)
SW_COMPARE_EXCHANGE(long, SW_LOCAL)
SW_COMPARE_EXCHANGE(unsigned long, )
SW_COMPARE_EXCHANGE(unsigned long, SW_GLOBAL)
SW_COMPARE_EXCHANGE(unsigned long, SW_LOCAL)

#undef SW_COMPARE_EXCHANGE
#endif
