// The runtime's group_local_memory needs a compiler pass that its JIT lacks, and crashes the
// driver. This one gives each place that calls it a static block of local memory.
#pragma once

#include <sycl/ext/oneapi/group_local_memory.hpp>
#include <sycl/ext/oneapi/work_group_static.hpp>
#include <sycl/group_barrier.hpp>
#include <sycl/multi_ptr.hpp>

#include <new>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi {

template <int Site> struct sw_local_site {
  template <class T, class Group> static local_ptr<T> for_overwrite(Group group) {
    if constexpr (std::is_trivial_v<T>) return block<T>();
    else return construct<T>(group, [](void *at) { new (at) T; });
  }

  template <class T, class Group, class... Values>
  static local_ptr<T> initialized(Group group, Values &&...values) {
    return construct<T>(group, [&](void *at) { new (at) T{std::forward<Values>(values)...}; });
  }

private:
  template <class T> static local_ptr<T> block() {
    struct alignas(T) bytes {
      char chars[sizeof(T)];
    };
    static experimental::work_group_static<bytes> memory;
    return (__attribute__((opencl_local)) T *)(T *)&memory;
  }

  template <class T, class Group, class Make> static local_ptr<T> construct(Group group, Make make) {
    local_ptr<T> memory = block<T>();
    if (group.leader()) make((T *)memory.get());
    group_barrier(group);
    return memory;
  }
};

}  // namespace ext::oneapi
}  // namespace _V1
}  // namespace sycl

#define group_local_memory sw_local_site<__COUNTER__>::initialized
#define group_local_memory_for_overwrite sw_local_site<__COUNTER__>::for_overwrite
