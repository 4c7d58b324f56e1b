// How each kind of parameter is rebuilt from its words of the pack (compiler/packing.py).
#pragma once

#include <sw/describe.hpp>
#include <sw/view.hpp>
#include <sycl/detail/fwd/multi_ptr.hpp>

namespace sw::detail {

struct origin {
  const word *words;
  word position;

  // Naming the address space here lets the compiler use it through all of the user's code.
  template <class T, bool Local> SW_INLINE T *pointer() const {
    if constexpr (Local) return (T *)(SW_LOCAL T *)sw_local_argument(position);
    else return (T *)(SW_GLOBAL T *)words[0];
  }
};

template <word Position> struct origin_at : origin {};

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
template <class T, bool Local> struct parameter {
  static_assert(!std::is_reference_v<T>,
                "a kernel cannot change a number in place: write to a sw::view of one element. "
                "A view or a pointer is itself taken by value, with no &");
  static_assert(std::is_trivially_copyable_v<T> || is_complex<T>,
                "a kernel takes numbers, plain structs, pointers and sw::view, but not this type");
  static constexpr int size = (sizeof(T) + 7) / 8;
  static constexpr void describe(text &out) { detail::describe<T>(out, "value", 0, false); }
  static SW_INLINE T get(origin from) { return copy_bytes<T>(from.words); }
};

template <class T, bool Local> struct parameter<T *, Local> {
  static constexpr int size = 1;
  static constexpr void describe(text &out) { detail::describe<T>(out, "pointer", 0, Local); }
  static SW_INLINE T *get(origin from) { return from.pointer<T, Local>(); }
};

template <class T, int N, bool Local> struct parameter<view<T, N>, Local> {
  static constexpr int size = 1 + N + (SW_SHARDED ? 2 : 0);
  static constexpr void describe(text &out) { detail::describe<T>(out, "view", N, Local); }

  static SW_INLINE view<T, N> get(origin from) {
    view_state<T, N> state{from.pointer<T, Local>(), {}, 0, from.words[1]};
#pragma unroll
    for (int axis = 0; axis < N; ++axis) state.shape[axis] = from.words[1 + axis];
    if constexpr (SW_SHARDED) state.first_row = from.words[1 + N], state.rows = from.words[2 + N];
    return view<T, N>(state);
  }
};

template <class T, sycl::access::address_space Space, sycl::access::decorated Decorated, bool Local>
struct parameter<sycl::multi_ptr<T, Space, Decorated>, Local> {
  static constexpr int size = 1;
  static constexpr bool local = Local || Space == sycl::access::address_space::local_space;
  static constexpr void describe(text &out) { detail::describe<T>(out, "pointer", 0, local); }

  static SW_INLINE auto get(origin from) {
    using pointer = sycl::multi_ptr<T, Space, Decorated>;
    using decorated = decltype(pointer().get_decorated());
    return pointer((decorated)from.pointer<T, local>());
  }
};

}  // namespace sw::detail
