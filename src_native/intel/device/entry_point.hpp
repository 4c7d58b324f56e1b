// What an entry point needs that only Intel's own headers and runtime are meant to use.
#pragma once

#include <sw/report.hpp>
#include <sycl/aspects.hpp>
#include <sycl/detail/helpers.hpp>
#include <sycl/item.hpp>

#include <type_traits>

// Makes a function a kernel.
#define SW_ENTRY_POINT(dimensions) \
  [[__sycl_detail__::add_ir_attributes_function("sycl-nd-range-kernel", dimensions)]]

namespace sycl {
inline namespace _V1 {
template <int> class nd_item;
}
}  // namespace sycl

namespace sw::detail {

class __attribute__((sycl_special_class)) [[__sycl_detail__::sycl_type(work_group_memory)]]
local_memory {
public:
  local_memory() = default;
  void __init(SW_LOCAL char *memory) { start = memory; }
  SW_LOCAL char *start;
};

// The type of an entry point that takes a pack, and perhaps local memory after it.
template <class Pack, bool Local> struct passing {
  using function = std::conditional_t<Local, void(Pack, local_memory), void(Pack)>;

  template <class Entry> static SW_INLINE void enter(const Pack &p, local_memory memory = {}) {
    Entry::run(p, memory);
  }
};

template <int D> SW_INLINE size_t global_id(int axis) {
  return __spirv_BuiltInGlobalInvocationId(D - 1 - axis);
}
template <int D> SW_INLINE size_t global_size(int axis) {
  return __spirv_BuiltInGlobalSize(D - 1 - axis);
}
template <int D> SW_INLINE size_t group_id(int axis) {
  return __spirv_BuiltInWorkgroupId(D - 1 - axis);
}

template <int D> SW_INLINE sycl::range<D> empty_range() {
  if constexpr (D == 1) return {0};
  else if constexpr (D == 2) return {0, 0};
  else return {0, 0, 0};
}
template <int D> SW_INLINE auto make_item(sycl::range<D> range, sycl::id<D> id) {
  return sycl::detail::Builder::createItem<D, false>(range, id);
}
template <int D> SW_INLINE sycl::nd_item<D> this_nd_item() {
  return sycl::detail::Builder::getElement(sycl::detail::declptr<sycl::nd_item<D>>());
}

}  // namespace sw::detail
