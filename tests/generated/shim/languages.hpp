// As much of SYCL and OpenCL C as the generated kernels use, with each access checked.
#pragma once

#include "machine.hpp"

struct uint4 {
  uint lanes[4];
  uint &operator[](int lane) { return lanes[lane]; }
};

namespace machine {

inline uint fetch_add(uint a, uint b) { return a + b; }
inline uint fetch_max(uint a, uint b) { return a > b ? a : b; }
inline uint fetch_min(uint a, uint b) { return a < b ? a : b; }
inline uint fetch_xor(uint a, uint b) { return a ^ b; }
inline uint fetch_or(uint a, uint b) { return a | b; }

inline void update(uint &place, uint value, uint (*op)(uint, uint)) { place = op(place, value); }

template <class T> T divisor(T value) {
  require(value != 0, other_fault);
  return value;
}

inline void copy(void *to, const void *from, size_t size) {
  check(to, 0, size);
  check(from, 0, size);
  memcpy(to, from, size);
}

inline void fill(void *to, int byte, size_t size) {
  check(to, 0, size);
  memset(to, byte, size);
}

inline uint4 &four(const uint *pointer) { return at((uint4 *)pointer, 0); }

}  // namespace machine

#define AT(p, i) machine::at(p, i)
#define MOVED(p, i) (&machine::at(p, i))
#define ADDRESS(view, i) ((view).data() + (i))
#define DIVISOR(d) machine::divisor(d)
#define BY_VALUE(type) const type &
#define PRIVATE(type, name, shape) \
  auto &name = *(type(*) shape)machine::new_region(sizeof(type shape))
#define TABLE(name, ...)                      \
  const uint name##_values[] = {__VA_ARGS__}; \
  auto *name = (const uint *)machine::new_region(sizeof name##_values, name##_values)
#define LOCAL(name, size) auto *name = (uint *)machine::local_region(4 * size, __LINE__)
#define LOAD4(v, p) v = machine::four(p)
#define STORE4(v, p) machine::four(p) = v
#define ATOMIC(op, place, value) machine::update(place, value, machine::fetch_##op)
#define assert(holds) machine::require(holds, machine::other_fault)
#define memcpy machine::copy
#define memset machine::fill

inline size_t get_global_id(int axis) { return machine::item->global[axis]; }
inline size_t get_local_id(int axis) { return machine::item->local[axis]; }
inline size_t get_group_id(int axis) { return machine::item->group[axis]; }
#define barrier(fences) machine::wait()
#define work_group_reduce_add(value) machine::fold(value, __LINE__, machine::fetch_add)
#define work_group_reduce_max(value) machine::fold(value, __LINE__, machine::fetch_max)
#define work_group_any(value) machine::fold(value, __LINE__, machine::fetch_max)

namespace sycl {

template <int> struct id {
  size_t operator[](int axis) const { return ::get_global_id(axis); }
  size_t get_global_id(int axis) const { return ::get_global_id(axis); }
  size_t get_local_id(int axis) const { return ::get_local_id(axis); }
  size_t get_group(int axis = 0) const { return get_group_id(axis); }
};
template <int N> using item = id<N>;
template <int N> using nd_item = id<N>;
template <class T, int> using local_accessor = T *;

template <class> auto plus() { return machine::fetch_add; }
template <class> auto maximum() { return machine::fetch_max; }
inline void group_barrier(size_t) { machine::wait(); }

inline uint reduce_over_group(size_t, uint value, uint (*op)(uint, uint),
                              int line = __builtin_LINE()) {
  return machine::fold(value, line, op);
}

inline bool any_of_group(size_t, bool value, int line = __builtin_LINE()) {
  return machine::fold(value, line, machine::fetch_max);
}

}  // namespace sycl

namespace sw {

template <class T, int N> struct view {
  T *start;
  const size_t *shape;

  T *data() const { return start; }
  size_t size() const { return shape[0] * (N > 1 ? shape[1] : 1) * (N > 2 ? shape[2] : 1); }

  decltype(auto) operator[](size_t index) const {
    machine::require(index < shape[0], machine::out_of_bounds);
    if constexpr (N == 1) return start[index];
    else return view<T, N - 1>{start + index * (size() / shape[0]), shape + 1};
  }

  template <class... Rest> T &operator()(size_t index, Rest... rest) const {
    if constexpr (N == 1) return (*this)[index];
    else return (*this)[index](rest...);
  }
};

}  // namespace sw

// Becomes whatever the kernel's parameter is.
template <class Struct> struct Given {
  const machine::Argument &argument;
  operator uint() const { return *(uint *)argument.data; }
  operator const Struct &() const { return *(Struct *)argument.data; }
  template <class T> operator T *() const { return (T *)argument.data; }
  template <class T, int N> operator sw::view<T, N>() const {
    return {(T *)argument.data, argument.shape};
  }
};

#define SYCL_KERNEL
#define kernel
#define global
#define local
#define private
