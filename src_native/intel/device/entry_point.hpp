// What an entry point needs that only Intel's own headers and runtime are meant to use.
#pragma once

#include <sw/requests.hpp>
#include <sycl/__spirv/spirv_vars.hpp>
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

template <int D> SW_INLINE size_t global_id(int axis) {
  return __spirv_BuiltInGlobalInvocationId(D - 1 - axis);
}

SW_INLINE size_t as_narrow_as_built(size_t index) {
#if __SYCL_ID_QUERIES_FIT_IN_INT__
  __builtin_assume(index <= __INT_MAX__);
#endif
  return index;
}

template <int D> SW_INLINE auto make_item(sycl::range<D> range, sycl::id<D> id) {
  return sycl::detail::Builder::createItem<D, false>(range, id);
}
template <int D> SW_INLINE sycl::nd_item<D> this_nd_item() {
  return sycl::detail::Builder::getElement(sycl::detail::declptr<sycl::nd_item<D>>());
}

}  // namespace sw::detail
