// Stands in for the kernel cells' header of this name, where there are no guards to ask.
#pragma once

#include <cstddef>
#include <sycl/sycl.hpp>
#include <type_traits>

#define SW_STANDARD  // any SYCL will do, so no header of DPC++'s own may be named
#define SW_CHECKED 0
#define SW_SHARDED 0
#define SW_INLINE __attribute__((always_inline)) inline

namespace sw::detail {

using half = sycl::half;

template <class... Bounds> void *sw_element(const volatile void *, Bounds...) noexcept;
inline void sw_unshardable_pointer() noexcept {}

}  // namespace sw::detail
