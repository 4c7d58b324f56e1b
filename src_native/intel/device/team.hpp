// How the work-items of sycl_widgets/algorithms/ work together. SYCL's own functions for this end
// in the same built-ins, but their headers would take longer to compile than all the rest.
//
// A team is a work-group, made of sub-groups of SW_LANES work-items. On a CPU it is one work-item.
#pragma once

#include <sw/requests.hpp>

#if SW_LANES == 1
#define SW_IN_TEAMS [[sycl::reqd_work_group_size(1)]]
#else
#define SW_IN_TEAMS [[sycl::reqd_sub_group_size(SW_LANES)]]
#endif

extern "C" __DPCPP_SYCL_EXTERNAL SW_LOCAL unsigned char *__sycl_allocateLocalMemory(size_t, size_t);

namespace sw::team {

constexpr unsigned lanes = SW_LANES, size = lanes == 1 ? 1 : 256;

enum scope { device = 1, whole = 2, sub_group = 3 };
enum fold { total = 0, before = 2 };

// The sum of x over all of the scope, or over the work-items before this one.
template <scope Scope, fold Fold, class T> SW_INLINE T sum(T x) {
  if constexpr (lanes == 1) return Fold == total ? x : T(0);
  else if constexpr (std::is_integral_v<T>) return __spirv_GroupIAdd(int(Scope), int(Fold), x);
  else return __spirv_GroupFAdd(int(Scope), int(Fold), x);
}

template <class T> SW_INLINE T of_last_lane(T x) {
  if constexpr (lanes == 1) return x;
  else return __spirv_GroupBroadcast(int(sub_group), x, lanes - 1);
}

// A bit for each lane of the sub-group in which it holds.
SW_INLINE unsigned ballot(bool holds) {
  return __spirv_GroupNonUniformBallot(int(sub_group), holds)[0];
}

template <scope Scope> SW_INLINE void meet() {
  constexpr int in_local_memory = 0x108;
  if constexpr (lanes > 1) __spirv_ControlBarrier(int(Scope), int(Scope), in_local_memory);
}

// Each call in the source is an array of its own, uninitialised.
template <class T, size_t Count> SW_INLINE SW_LOCAL T *local() {
  return (SW_LOCAL T *)__sycl_allocateLocalMemory(Count * sizeof(T), alignof(T));
}

SW_INLINE void count(SW_LOCAL unsigned *place) {
  if constexpr (lanes == 1) ++*place;
  else __spirv_AtomicIAdd(place, int(whole), 0, 1u);
}

template <class T> SW_INLINE void add_atomically(T *place, T amount) {
  __spirv_AtomicIAdd((SW_GLOBAL T *)place, int(device), 0, amount);
}

// A team's or a sub-group's part of n elements.
struct share {
  size_t start, end;
  SW_INLINE share(size_t number, size_t length, size_t n)
      : start(number * length), end(start + length < n ? start + length : n) {}
};

// Calls visit(k, x[j]) for this work-item's elements, in batches whose loads overlap. k < Batch.
template <unsigned Step, unsigned Batch = 8, class T, class Visit>
SW_INLINE void for_each(const T *x, size_t j, size_t end, Visit visit) {
  for (; j + (Batch - 1) * Step < end; j += Batch * Step) {
    T batch[Batch];
#pragma unroll
    for (unsigned k = 0; k < Batch; ++k) batch[k] = x[j + k * Step];
#pragma unroll
    for (unsigned k = 0; k < Batch; ++k) visit(k, batch[k]);
  }
#pragma nounroll
  for (; j < end; j += Step) visit(0, x[j]);
}

}  // namespace sw::team
