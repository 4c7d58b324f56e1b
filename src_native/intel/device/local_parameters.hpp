// Only the runtime can construct these two classes, so they are copied from their layout.
#pragma once

#include <sw/parameters.hpp>

namespace sycl {
inline namespace _V1 {
template <class, int> class local_accessor;
namespace ext::oneapi::experimental {
template <class, class> class work_group_memory;
}
}  // namespace _V1
}  // namespace sycl

namespace sw::detail {

template <class T, class Properties, bool Local>
struct parameter<sycl::ext::oneapi::experimental::work_group_memory<T, Properties>, Local> {
  using element = std::conditional_t<std::extent_v<T> == 0, std::remove_extent_t<T>, T>;
  using memory = sycl::ext::oneapi::experimental::work_group_memory<T, Properties>;
  static constexpr int size = 1;
  static constexpr void describe(text &out) { detail::describe<element>(out, "pointer", 0, true); }

  static SW_INLINE memory get(origin from) {
    struct {
      size_t bytes;
      SW_LOCAL char *data;
    } layout{0, sw_local_argument(from.position)};
    return copy_bytes<memory>(&layout);
  }
};

template <class T, int N, bool Local>
struct parameter<sycl::local_accessor<T, N>, Local> {
  static constexpr int size = 1 + N + (SW_SHARDED ? 2 : 0);
  static constexpr void describe(text &out) { detail::describe<T>(out, "view", N, true); }

  static SW_INLINE auto get(origin from) {
    struct {
      size_t range[N], memory_range[N], offset[N];
      SW_LOCAL char *data;
    } layout{{}, {}, {}, sw_local_argument(from.position)};
    for (int axis = 0; axis < N; ++axis)
      layout.range[axis] = layout.memory_range[axis] = from.words[1 + axis];
    static_assert(sizeof(layout) == sizeof(sycl::local_accessor<T, N>));
    return copy_bytes<sycl::local_accessor<T, N>>(&layout);
  }
};

}  // namespace sw::detail
