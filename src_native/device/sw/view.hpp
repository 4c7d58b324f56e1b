// sw::view: an array that knows its shape.
#pragma once

#include <sw/requests.hpp>

#include <utility>

#ifndef SW_STANDARD
#include <sycl/item.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail::half_impl {
class half;
}
}  // namespace _V1
}  // namespace sycl

namespace sw::detail {
using half = sycl::detail::half_impl::half;
}
#endif

namespace sw {
namespace detail {

template <class T, int N> struct view_state {
  T *data;
  size_t shape[N];
  size_t first_row, rows;  // the part of axis 0 that `data` holds; all of it unless sharded
};

// Its type is deduced so that its error is reported with the line that indexes.
template <class Index> SW_INLINE auto as_index(Index index) {
  static_assert(!std::is_floating_point_v<Index> && !std::is_same_v<Index, half>,
                "an index must be an integer: round it, as with int(x)");
  return static_cast<size_t>(index);
}

}  // namespace detail

template <class T, int N = 1> class view {
  static_assert(N >= 1 && N <= 8, "a sw::view has 1 to 8 dimensions");
  template <class, int> friend class view;

public:
  using value_type = T;

  SW_INLINE explicit view(const detail::view_state<T, N> &state) : state(state) {}
  view(const view &) = default;

  // Of the elements at `data`, in C order. A program makes its views like this.
  template <class... Lengths, class = std::enable_if_t<sizeof...(Lengths) == N>>
  SW_INLINE view(T *data, Lengths... shape) : state{data, {detail::as_index(shape)...}, 0, 0} {
    state.rows = state.shape[0];
  }

  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  SW_INLINE view(const view<U, N> &other)
      : state{other.state.data, {}, other.state.first_row, other.state.rows} {
    for (int axis = 0; axis < N; ++axis) state.shape[axis] = other.state.shape[axis];
  }

#define SW_NO_ASSIGNING                                                                         \
  __attribute__((unavailable("assigning to a sw::view would change no element. Assign to one, " \
                             "as in y[i] = x[i], or exchange two views with std::swap")))
  SW_NO_ASSIGNING view &operator=(const view &) = default;
  template <class Value> SW_NO_ASSIGNING void operator=(const Value &);
#undef SW_NO_ASSIGNING

  SW_INLINE void swap(view &other) { std::swap(state, other.state); }

  // An axis that the view lacks has length 1.
  SW_INLINE size_t shape(int axis) const { return axis >= 0 && axis < N ? state.shape[axis] : 1; }

  SW_INLINE size_t size() const {
    size_t count = 1;
    for (int axis = 0; axis < N; ++axis) count *= state.shape[axis];
    return count;
  }

  SW_INLINE T *data() const {
    if constexpr (SW_SHARDED) detail::sw_unshardable_pointer();
    return state.data;
  }

  // All its elements, in C order.
  SW_INLINE T *begin() const { return data(); }
  SW_INLINE T *end() const { return data() + size(); }

  // Its type is deduced so that an error in it is reported with the line that calls it.
  template <class... Index> SW_INLINE decltype(auto) operator()(Index... index) const {
    static_assert(sizeof...(Index) == N, "give a sw::view one index for each of its dimensions");
    const size_t position[sizeof...(Index) + N] = {detail::as_index(index)...};
    return at(position, std::make_integer_sequence<int, N>{});
  }

  // On several dimensions, a[i][j] is a(i, j).
  template <class Index> SW_INLINE decltype(auto) operator[](Index index) const {
    if constexpr (N == 1) return (*this)(index);
    else return row<0>{*this, {}}[index];
  }

  template <int D> SW_INLINE decltype(auto) operator[](sycl::id<D> index) const {
    static_assert(D == 1 || D == N, "this sycl::id and this sw::view differ in their dimensions");
    if constexpr (D == 1) return (*this)[index[0]];
    else if constexpr (D == 2) return (*this)(index[0], index[1]);
    else return (*this)(index[0], index[1], index[2]);
  }

  template <int D, bool Offset>
  SW_INLINE decltype(auto) operator[](sycl::item<D, Offset> item) const {
    return (*this)[item.get_id()];
  }

private:
  template <int Given> struct row {
    view whole;
    size_t position[N];

    // Otherwise a[i] = b[i], and NumPy's a[i, j] = b[i, j], would compile and copy nothing.
    void operator=(const row &) = delete;
    template <class Value> void operator=(Value &&) {
      static_assert(N < 0, "give a sw::view one index for each of its dimensions, as in a(i, j)");
    }

    template <class Index> SW_INLINE decltype(auto) operator[](Index index) const {
      row<Given + 1> next{whole, {}};
      for (int axis = 0; axis < Given; ++axis) next.position[axis] = position[axis];
      next.position[Given] = detail::as_index(index);
      if constexpr (Given + 1 < N) return row<Given + 1>(next);
      else return whole.at(next.position, std::make_integer_sequence<int, N>{});
    }
  };

  template <int... Axis>
  SW_INLINE T &at(const size_t *position, std::integer_sequence<int, Axis...>) const {
    const size_t index[] = {position[Axis] - (Axis ? 0 : state.first_row)...};
    size_t offset = 0;
    ((offset = offset * state.shape[Axis] + index[Axis]), ...);
    // The guards keep any pointer inside its array, which for one dimension is all that it takes.
    if constexpr (N == 1 || !SW_CHECKED) return state.data[offset];
    else return *(T *)detail::sw_element(state.data + offset, index[Axis]..., (Axis ? state.shape[Axis] : state.rows)...);
  }

  detail::view_state<T, N> state;
};

}  // namespace sw

namespace std {
template <class T, int N> SW_INLINE void swap(sw::view<T, N> &one, sw::view<T, N> &other) {
  one.swap(other);
}
}  // namespace std
