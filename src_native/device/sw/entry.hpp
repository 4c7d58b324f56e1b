// What runs around a user's kernel: it finds the index, unpacks the arguments, reports overruns.
#pragma once

#include <sw/intel/entry_point.hpp>
#include <sw/intel/local_parameters.hpp>
#include <sw/parameters.hpp>

namespace sw::detail {

// All arguments travel as one, which a driver takes much sooner than many.
template <int Size> struct packed {
  word words[Size];
};

// The first words of each pack. Only `rows` rows from `first_row` on belong to this launch, and
// each work-group but the last has `group_rows` of them.
enum header {
  report_at,
  launch_at,
  range_at,
  first_row_at = range_at + 3,
  rows_at,
  group_rows_at,
  header_size
};

template <class T> struct index_kind { static constexpr int dimensions = 0; };
template <int D> struct index_kind<sycl::id<D>> {
  static constexpr int dimensions = D;
  static constexpr bool padded = true;
  static SW_INLINE auto make(sycl::range<D>, sycl::id<D> id) { return id; }
};
template <int D, bool Offset> struct index_kind<sycl::item<D, Offset>> {
  static constexpr int dimensions = D;
  static constexpr bool padded = true;
  static SW_INLINE sycl::item<D, Offset> make(sycl::range<D> range, sycl::id<D> id) {
    return make_item(range, id);
  }
};
template <int D> struct index_kind<sycl::nd_item<D>> {
  static constexpr int dimensions = D;
  static constexpr bool padded = false;
};

// Stands for the index of a kernel that takes none: a free-function kernel or a single task.
template <int D> struct implicit {};
template <int D> struct index_kind<implicit<D>> {
  static constexpr int dimensions = D;
  static constexpr bool padded = false;
};

template <size_t I, class Parameter> struct slot : Parameter {};
template <size_t I, class Base> SW_INLINE Base &slot_at(slot<I, Base> &one) { return one; }

template <class T>
using by_value = std::conditional_t<std::is_const_v<std::remove_reference_t<T>>, std::decay_t<T>, T>;

// `Types` are the parameters but the index. `Locals` has a bit for each that is given local memory.
template <auto Function, word Locals, class Index, size_t IndexAt, class Positions, class... Types>
struct entry;

template <auto Function, word Locals, class Index, size_t IndexAt, size_t... I, class... Types>
struct entry<Function, Locals, Index, IndexAt, std::index_sequence<I...>, Types...> {
  using kind = index_kind<Index>;
  static constexpr int D = kind::dimensions;

  template <size_t At, class T>
  using at = slot<At, parameter<by_value<T>, At < 64 && (Locals >> At % 64 & 1)>>;
  struct slots : at<I, Types>... {};

  static constexpr int offset(size_t position) {
    return (header_size + ... + (I < position ? at<I, Types>::size : 0));
  }
  using pack = packed<offset(sizeof...(I))>;
  using passed = passing<pack, (at<I, Types>::local || ...)>;

  static constexpr text value = [] {
    text out;
    out << "[" << word(D) << "," << word(kind::padded) << "," << IndexAt;
    (at<I, Types>::describe(out << ","), ...);
    out << "]";
    return out;
  }();

  template <size_t At> static SW_INLINE auto argument(slots &all, const pack &p, SW_LOCAL char *local) {
    const auto to = (SW_GLOBAL report *)p.words[report_at];
    return slot_at<At>(all).get({p.words + offset(At), local, to, p.words[launch_at], At});
  }

  template <size_t... Before, size_t... After, class... Own>
  static SW_INLINE void invoke(slots &all, const pack &p, SW_LOCAL char *local,
                               std::index_sequence<Before...>, std::index_sequence<After...>,
                               Own... index) {
    [[clang::always_inline]] Function(argument<Before>(all, p, local)..., index...,
                                      argument<IndexAt + After>(all, p, local)...);
  }

  template <class... Own>
  static SW_INLINE void call(const pack &p, SW_LOCAL char *local, Own... index) {
    const auto to = (SW_GLOBAL report *)p.words[report_at];
    const word launch = p.words[launch_at];
    if constexpr (SW_CHANNEL) open_channel(to, launch);
    slots all;
    invoke(all, p, local, std::make_index_sequence<IndexAt>{},
           std::make_index_sequence<sizeof...(I) - IndexAt>{}, index...);
    const word zero = opaque_zero(launch);
    const bool overran = (static_cast<at<I, Types> &>(all).overran(zero) | ... | false);
    rarely(overran, zero, [&](word zero) __attribute__((always_inline)) {
      overrun found{};
      (static_cast<at<I, Types> &>(all).blame(found, I, zero), ...);
      report_overrun(to + zero, launch, found);
    });
  }

  // On a CPU a check makes an access a masked one, up to four times slower. But most work-groups
  // lie well inside the arrays that the range runs over, and those get a copy of the kernel that
  // is told so. There the compiler drops the checks of x[i], x[i + 1], u(i - 1, j) and the like.
  static SW_INLINE bool call_if_inside(const pack &p, SW_LOCAL char *local, size_t row, Index index) {
    constexpr word margin = D == 1 ? 16 : 2;
    const word rows = p.words[group_rows_at];
    const word first = group_id<D>(0) * rows + (SW_SHARDED ? p.words[first_row_at] : 0);
    // Calls `visit` with the words of each view of the range's rank, and the rows that it holds.
    const auto for_views = [&](auto visit) __attribute__((always_inline)) {
      const auto one = [&](int start) __attribute__((always_inline)) {
        const word *own = p.words + start;
        visit(start, SW_SHARDED ? own[1 + D] : 0, SW_SHARDED ? own[2 + D] : own[1]);
      };
      ((at<I, Types>::rank == D && !at<I, Types>::local ? one(offset(I)) : void()), ...);
    };
    pack told = p;
    bool inside = true;
    for_views([&](int start, word held_from, word held) __attribute__((always_inline)) {
      inside &= (first >= held_from + margin) & (first + rows + margin <= held_from + held);
#pragma unroll
      for (int axis = 1; axis < D; ++axis) {
        inside &= p.words[start + 1 + axis] == p.words[range_at + axis];
        told.words[start + 1 + axis] = p.words[range_at + axis];
      }
    });
    if (!inside) return false;
    for_views([&](int, word held_from, word held) __attribute__((always_inline)) {
      __builtin_assume(row - held_from - margin < word(1) << 62);
      __builtin_assume(row - held_from + margin < held);
      __builtin_assume(row - 1 - held_from < held);
      __builtin_assume(row - 2 - held_from < held);
      if constexpr (SW_SHARDED) {
        __builtin_assume(row - held_from < held);
        __builtin_assume(row + 1 - held_from < held);
      }
    });
    call(told, local, index);
    return true;
  }

  // A GPU is given whole work-groups, and perhaps too few of them to cover the first axis.
  static SW_INLINE void run_strided(const pack &p, SW_LOCAL char *local) {
    sycl::id<D> id;
    auto range = empty_range<D>();
    bool outside = false;
#pragma unroll
    for (int axis = 0; axis < D; ++axis) {
      id[axis] = global_id<D>(axis);
      range[axis] = p.words[range_at + axis];
      outside |= id[axis] >= (axis ? range[axis] : p.words[rows_at]);
    }
    if (outside) return;
    const word first = SW_SHARDED ? p.words[first_row_at] : 0;
    word row = id[0];
#pragma nounroll
    do {
      id[0] = first + row;
      call(p, local, kind::make(range, id));
      row += global_size<D>(0);
    } while (row < p.words[rows_at]);
  }

  // A CPU is given the very range, with a short last work-group, and needs no guard.
  static SW_INLINE void run_exact(const pack &p, SW_LOCAL char *local) {
    sycl::id<D> id;
    auto range = empty_range<D>();
#pragma unroll
    for (int axis = 0; axis < D; ++axis) {
      id[axis] = global_id<D>(axis);
      range[axis] = p.words[range_at + axis];
      if (axis == 0 && SW_SHARDED) id[0] += p.words[first_row_at];
      const size_t index = id[axis], end = range[axis];
      __builtin_assume(index < end);
      if constexpr (SW_NARROW) __builtin_assume(index <= __INT_MAX__);
    }
    if constexpr (SW_CHECKED && ((at<I, Types>::rank == D) || ...))
      if (call_if_inside(p, local, id[0], kind::make(range, id))) return;
    call(p, local, kind::make(range, id));
  }

  static SW_INLINE void run(const pack &p, local_memory memory) {
    SW_LOCAL char *local = memory.start;
    if constexpr (kind::padded && SW_CPU) run_exact(p, local);
    else if constexpr (kind::padded) run_strided(p, local);
    else if constexpr (std::is_same_v<Index, implicit<D>>) call(p, local);
    else call(p, local, this_nd_item<D>());
  }
};

template <class T> constexpr bool is_index = index_kind<std::decay_t<T>>::dimensions > 0;
template <class T> constexpr bool is_item = is_index<T>;
template <int D> constexpr bool is_item<sycl::id<D>> = false;

// The index is the first parameter if that can be one. Else it is the first item or nd_item, else
// the first id. Any other id is a value.
template <class... Types> constexpr size_t find_index() {
  constexpr bool indices[] = {is_index<Types>..., true}, items[] = {is_item<std::decay_t<Types>>..., true};
  if (indices[0]) return 0;
  size_t item = 0, index = 0;
  while (!items[item]) ++item;
  while (!indices[index]) ++index;
  return item < sizeof...(Types) ? item : index;
}

template <auto Function, word Locals, size_t At, class... Types, size_t... I>
auto without_index(std::index_sequence<I...>)
    -> entry<Function, Locals, std::decay_t<__type_pack_element<At, Types...>>, At,
             std::index_sequence<I...>, __type_pack_element<I + (I >= At), Types...>...> *;

template <auto Function, word Locals, int D, class Result, class... Types>
auto find_entry(Result (*)(Types...)) {
  static_assert(std::is_void_v<Result>, "a kernel returns void: write its results to a sw::view");
  constexpr size_t count = sizeof...(Types), at = D ? count : find_index<Types...>();
  if constexpr (at < count)
    return decltype(without_index<Function, Locals, at, Types...>(std::make_index_sequence<count - 1>{})){};
  else
    return (entry<Function, Locals, implicit<D>, count, std::index_sequence_for<Types...>, Types...> *)nullptr;
}

// In the compiler's dumps, its result has its type spelled out in full.
template <class T> T plain(T);

// `D` is the dimensions that a free-function kernel declares, and 0 for any other kernel.
template <auto Function, word Locals, int D>
using entry_of = std::remove_pointer_t<decltype(find_entry<Function, Locals, D>(Function))>;

}  // namespace sw::detail
