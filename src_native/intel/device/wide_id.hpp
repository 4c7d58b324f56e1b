// sycl::id without its promise to fit an int. A kernel's own index keeps that promise, but
// `offset + i` and `i - 1` are ids too, and the optimiser would drop their upper halves.
#pragma once

#include <sycl/detail/defines.hpp>

#pragma push_macro("__SYCL_ASSUME_ID_RANGE")
#undef __SYCL_ASSUME_ID_RANGE
#define __SYCL_ASSUME_ID_RANGE(x)
#include <sycl/id.hpp>
#pragma pop_macro("__SYCL_ASSUME_ID_RANGE")
