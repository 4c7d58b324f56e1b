// How each kind of parameter is rebuilt from the words that src_native/launch.pyx packs.
#pragma once

#include <sw/describe.hpp>
#include <sw/view.hpp>
#include <sycl/detail/fwd/multi_ptr.hpp>

namespace sw::detail {

// What a parameter is built from: its own words, and what the whole launch shares.
struct origin {
  const word *words;
  SW_LOCAL char *local_memory;
  SW_GLOBAL report *to;
  word launch, argument;

  // Naming the address space here lets the compiler use it through all of the user's code.
  template <class T, bool Local> SW_INLINE T *pointer() const {
    if constexpr (Local) return (T *)(SW_LOCAL T *)(local_memory + words[0]);
    else return (T *)(SW_GLOBAL T *)words[0];
  }
};

struct unchecked {
  static constexpr int rank = 0;
  static constexpr bool local = false;
  SW_INLINE bool overran(word) const { return false; }
  SW_INLINE void blame(overrun &, word, word) const {}
};

template <class T> constexpr void describe(text &out, const char *kind, word rank, bool local) {
  out << "[\"" << kind << "\"," << rank << "," << word(std::is_const_v<T>) << "," << word(local);
  describe_type<T>(out << ",");
  out << "]";
}

template <class T> SW_INLINE T copy_bytes(const void *bytes) {
  union storage {
    T value;
    SW_INLINE storage() {}
  } copy;
  __builtin_memcpy((void *)__builtin_addressof(copy.value), bytes, sizeof(T));
  return copy.value;
}

// A value.
template <class T, bool Local> struct parameter : unchecked {
  static_assert(!std::is_reference_v<T>,
                "a kernel cannot change a number in place: write to a sw::view of one element. "
                "A view or a pointer is itself taken by value, with no &");
  static_assert(std::is_trivially_copyable_v<T> || is_complex<T>,
                "a kernel takes numbers, plain structs, pointers and sw::view, but not this type");
  static constexpr int size = (sizeof(T) + 7) / 8;
  static constexpr void describe(text &out) { detail::describe<T>(out, "value", 0, false); }
  SW_INLINE T get(origin from) { return copy_bytes<T>(from.words); }
};

template <class T, bool Local> struct parameter<T *, Local> : unchecked {
  static constexpr int size = 1;
  static constexpr bool local = Local;
  static constexpr void describe(text &out) { detail::describe<T>(out, "pointer", 0, Local); }
  SW_INLINE T *get(origin from) { return from.pointer<T, Local>(); }
};

template <class T, int N, bool Local> struct parameter<view<T, N>, Local> {
  static constexpr int rank = N, size = 1 + N + (SW_SHARDED ? 2 : 0);
  static constexpr bool local = Local;
  static constexpr void describe(text &out) { detail::describe<T>(out, "view", N, Local); }

  view_state<T, N> state{};
  trace<N> seen;
  alignas(T) char spare[sizeof(T)] = {};

  SW_INLINE view<T, N> get(origin from) {
    state.data = from.pointer<T, Local>();
    for (int axis = 0; axis < N; ++axis) state.shape[axis] = from.words[1 + axis];
    state.first_row = SW_SHARDED ? from.words[1 + N] : 0;
    state.rows = SW_SHARDED ? from.words[2 + N] : state.shape[0];
    // Only the copy points back here: an object that points into itself cannot be in registers.
    view_state<T, N> lent = state;
    lent.seen = &seen;
    for (int axis = 0; axis < N; ++axis) seen.stray[axis] = no_stray;
    seen.to = from.to, seen.launch = from.launch, seen.argument = from.argument;
    // On a CPU a private spare turns each access into a masked vector load or store. A GPU
    // needs one in the array's own address space, where its atomics work.
    if constexpr (SW_CPU || sizeof(T) > report::spare_size) lent.spare = (T *)spare;
    else if constexpr (Local) lent.spare = (T *)(SW_LOCAL T *)from.local_memory;
    else lent.spare = (T *)(SW_GLOBAL T *)from.to->spare;
    return view<T, N>(lent);
  }

  // With `zero` in it, the compiler cannot tie this test to the checks and copy the kernel's
  // tail for each of their outcomes, which ruins its vector code.
  SW_INLINE bool overran(word zero) const {
    bool any = seen.never;
    if constexpr (SW_CHECKED && !stops_at_overrun) {
#pragma unroll
      for (int axis = 0; axis < N; ++axis) any |= seen.stray[axis] != (no_stray ^ zero);
    }
    return any;
  }

  SW_INLINE void blame(overrun &found, word argument, word zero) const {
#pragma unroll
    for (int axis = 0; axis < N; ++axis)
      if (seen.stray[axis] != no_stray + zero)
        found = {argument, word(axis), seen.stray[axis], state.shape[axis]};
  }
};

template <class T, sycl::access::address_space Space, sycl::access::decorated Decorated, bool Local>
struct parameter<sycl::multi_ptr<T, Space, Decorated>, Local> : unchecked {
  static constexpr int size = 1;
  static constexpr bool local = Local || Space == sycl::access::address_space::local_space;
  static constexpr void describe(text &out) { detail::describe<T>(out, "pointer", 0, local); }

  SW_INLINE auto get(origin from) {
    using pointer = sycl::multi_ptr<T, Space, Decorated>;
    using decorated = decltype(pointer().get_decorated());
    return pointer((decorated)from.pointer<T, local>());
  }
};

}  // namespace sw::detail
