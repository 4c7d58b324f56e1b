// sw::view: an array that knows its shape.
#pragma once

#include <sw/report.hpp>
#include <sycl/item.hpp>

// Never defined. Its name in a build shows that this very kernel, and not just another in the
// same source, asks for the one pointer that a sharded array does not have.
extern "C" __DPCPP_SYCL_EXTERNAL void sw_unshardable_pointer();

namespace sw {
namespace detail {

// Stands for "no index was out of bounds". It is nothing that a slip in a kernel comes to.
constexpr size_t no_stray = 0x5357a3c1e9b7d24f;

// What one work-item has asked of one view. It lives in registers, and vanishes with any check
// that the compiler can prove.
template <int N> struct trace {
  size_t stray[N];  // the last index that was out of bounds on each axis

  // For `stop_if_outside`.
  SW_GLOBAL report *to;
  word launch, argument;
  size_t previous[N] = {};
  bool never = false;
};

// An NVIDIA GPU can end a work-item anywhere, and barriers do not wait for it. Checks that end it
// are moved out of most inner loops by the compiler.
#ifdef __NVPTX__
constexpr bool stops_at_overrun = true;
[[noreturn]] SW_INLINE void stop() {
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}
#else
constexpr bool stops_at_overrun = false;
[[noreturn]] void stop();
#endif

template <class T, int N> struct view_state {
  T *data;
  size_t shape[N];
  size_t first_row, rows;  // the part of axis 0 that `data` holds; all of it unless sharded
  trace<N> *seen;
  T *spare;  // takes the accesses that are out of bounds

  SW_INLINE size_t extent(int axis) const { return axis ? shape[axis] : rows; }
};

}  // namespace detail

template <class T, int N = 1> class view {
  static_assert(N >= 1 && N <= 8, "a sw::view has 1 to 8 dimensions");
  template <class, int> friend class view;

public:
  using value_type = T;

  SW_INLINE explicit view(const detail::view_state<T, N> &state) : state(state) {}

  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  SW_INLINE view(const view<U, N> &other)
      : state{other.state.data, {},  other.state.first_row, other.state.rows,
              other.state.seen, other.state.spare} {
    for (int axis = 0; axis < N; ++axis) state.shape[axis] = other.state.shape[axis];
  }

  // An axis that the view lacks has length 1.
  SW_INLINE size_t shape(int axis) const { return axis >= 0 && axis < N ? state.shape[axis] : 1; }

  SW_INLINE size_t size() const {
    size_t count = 1;
    for (int axis = 0; axis < N; ++axis) count *= state.shape[axis];
    return count;
  }

  // Unchecked, as any pointer is.
  SW_INLINE T *data() const {
    if constexpr (SW_SHARDED) sw_unshardable_pointer();
    return state.data;
  }

  template <class... Index> SW_INLINE T &operator()(Index... index) const {
    static_assert(sizeof...(Index) == N, "give a sw::view one index for each of its dimensions");
    static_assert(!(std::is_floating_point_v<Index> || ...), "an index must be an integer");
    const size_t position[sizeof...(Index) + N] = {static_cast<size_t>(index)...};
    return at(position);
  }

  // On several dimensions, a[i][j] is a(i, j).
  template <class Index> SW_INLINE decltype(auto) operator[](Index index) const {
    static_assert(!std::is_floating_point_v<Index>, "an index must be an integer");
    if constexpr (N == 1) return (*this)(static_cast<size_t>(index));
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

    SW_INLINE decltype(auto) operator[](size_t index) const {
      row<Given + 1> next{whole, {}};
      for (int axis = 0; axis < Given; ++axis) next.position[axis] = position[axis];
      next.position[Given] = index;
      if constexpr (Given + 1 == N) return whole.at(next.position);
      else return row<Given + 1>(next);
    }
  };

  // No loop, as each axis needs a way out of its own for the compiler to move its check.
  template <int Axis = 0> SW_INLINE void stop_if_outside(const size_t *position) const {
    const size_t index = position[Axis] - (Axis ? 0 : state.first_row);
    detail::trace<N> &seen = *state.seen;
    if (__builtin_expect(index >= state.extent(Axis), false)) {
      report_overrun(seen.to, seen.launch, {seen.argument, Axis, position[Axis], state.shape[Axis]});
      detail::stop();
    }
    // A check of an index that a loop leaves alone would keep all the others inside that loop.
    // Seeming to need the index from before makes the compiler split off the first iteration, and
    // such a check with it. The builtin is false, but not until the loops have been optimised.
    if constexpr (N > 1) {
      seen.never |= __builtin_constant_p(seen.previous[Axis] + seen.launch);
      seen.previous[Axis] = index;
    }
    if constexpr (Axis + 1 < N) stop_if_outside<Axis + 1>(position);
  }

  SW_INLINE T &at(const size_t *position) const {
    if constexpr (SW_CHECKED && detail::stops_at_overrun) stop_if_outside(position);
    size_t offset = 0;
    bool inside = true;
#pragma unroll
    for (int axis = 0; axis < N; ++axis) {
      const size_t index = position[axis] - (axis ? 0 : state.first_row);
      offset = offset * state.shape[axis] + index;
      if constexpr (SW_CHECKED && !detail::stops_at_overrun) {
        const bool fits = index < state.extent(axis);
        inside &= fits;
        state.seen->stray[axis] = fits ? state.seen->stray[axis] : position[axis];
      }
    }
    return *(inside ? state.data + offset : state.spare);
  }

  detail::view_state<T, N> state;
};

}  // namespace sw
