// The C library's random numbers have one hidden state, which work-items would share.
#pragma once

#include <algorithm>  // it calls rand, and so comes first
#include <cstdlib>

#define SW_SHARED_STATE                                                                          \
  __attribute__((unavailable(                                                                    \
      "it has one state for all work-items, so neighbours get the same numbers. Give each "     \
      "its own stream with sw::random r(seed, i), or pass an array from numpy.random")))

extern "C" {
SW_SHARED_STATE int rand() noexcept;
SW_SHARED_STATE void srand(unsigned) noexcept;
SW_SHARED_STATE long random() noexcept;
SW_SHARED_STATE void srandom(unsigned) noexcept;
SW_SHARED_STATE double drand48() noexcept;
SW_SHARED_STATE long lrand48() noexcept;
SW_SHARED_STATE long mrand48() noexcept;
SW_SHARED_STATE void srand48(long) noexcept;
}

namespace std {
using ::rand, ::srand;
}

#undef SW_SHARED_STATE
