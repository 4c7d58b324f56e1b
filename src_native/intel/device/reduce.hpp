// A work-group's reduction for NVIDIA GPUs. The library's own makes a whole scan, and then has
// every work-item add up the sub-groups' results.
#pragma once
#ifdef __NVPTX__

#include <sw/report.hpp>
#include <sycl/ext/oneapi/work_group_static.hpp>
#include <sycl/group_algorithm.hpp>

namespace sw::detail {

constexpr unsigned warp_size = 32;

// The value of the work-item `distance` further on in a full warp.
template <class T> SW_INLINE T from_further_on(T value, unsigned distance) {
  struct parts {
    unsigned bits[sizeof(T) / sizeof(unsigned)];
  } all = __builtin_bit_cast(parts, value);
  for (unsigned &part : all.bits)
    asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, -1;" : "+r"(part) : "r"(distance));
  return __builtin_bit_cast(T, all);
}

// The first work-item gets the result for the first `count` of its warp.
template <class T, class Operation>
SW_INLINE T reduce_in_warp(T value, Operation combine, unsigned lane, unsigned count) {
#pragma unroll
  for (unsigned distance = warp_size / 2; distance; distance /= 2) {
    const T other = from_further_on(value, distance);
    if (count == warp_size || lane + distance < count) value = combine(value, other);
  }
  return value;
}

}  // namespace sw::detail

namespace sycl {
inline namespace _V1 {

// More specialised than the library's, and so chosen over it.
template <int D, class T, class Operation>
SW_INLINE std::enable_if_t<std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
                               detail::is_native_op<T, Operation>::value &&
                               std::is_same_v<std::invoke_result_t<Operation, T, T>, T>,
                           T>
reduce_over_group(group<D> all, T value, Operation combine) {
  using namespace sw::detail;
  const unsigned size = all.get_local_linear_range(), own = all.get_local_linear_id();
  if (size % warp_size) return reduce_over_group<group<D>>(all, value, combine);
  // One for each warp, and the result.
  static ext::oneapi::experimental::work_group_static<T[warp_size + 1]> shared;
  value = reduce_in_warp(value, combine, 0, warp_size);
  if (own % warp_size == 0) shared[own / warp_size] = value;
  __nvvm_bar_sync(0);
  if (own < warp_size) {
    value = reduce_in_warp(T(shared[own]), combine, own, size / warp_size);
    if (own == 0) shared[warp_size] = value;
  }
  __nvvm_bar_sync(0);
  return shared[warp_size];
}

}  // namespace _V1
}  // namespace sycl

#endif
