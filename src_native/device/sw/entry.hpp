// What runs around a user's kernel: it finds the index and unpacks the arguments.
#pragma once

#include <sw/intel/entry_point.hpp>
#include <sw/intel/local_parameters.hpp>
#include <sw/parameters.hpp>

namespace sw::detail {

// All arguments travel as one, which a driver takes much sooner than many. The guards know more
// of it than is needed here: see compiler/packing.py.
template <int Size> struct packed {
  word words[Size];
};

constexpr int range_at = 2, first_row_at = 5, header_size = 8;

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

template <class T>
using by_value = std::conditional_t<std::is_const_v<std::remove_reference_t<T>>, std::decay_t<T>, T>;

// `Types` are the parameters but the index. `Locals` has a bit for each that is given local memory.
template <auto Function, word Locals, class Index, size_t IndexAt, class Positions, class... Types>
struct entry;

template <auto Function, word Locals, class Index, size_t IndexAt, size_t... I, class... Types>
struct entry<Function, Locals, Index, IndexAt, std::index_sequence<I...>, Types...> {
  using kind = index_kind<Index>;
  static constexpr int D = kind::dimensions;

  template <size_t At>
  using at = parameter<by_value<__type_pack_element<At, Types...>>, At < 64 && (Locals >> At % 64 & 1)>;

  static constexpr int offset(size_t position) {
    return (header_size + ... + (I < position ? at<I>::size : 0));
  }
  using pack = packed<offset(sizeof...(I))>;

  static constexpr text value = [] {
    text out;
    out << "[" << word(D) << "," << word(kind::padded) << "," << IndexAt;
    (at<I>::describe(out << ","), ...);
    out << "]";
    return out;
  }();

  template <size_t At> static SW_INLINE auto argument(const pack &p) {
    constexpr int start = offset(At);
    return at<At>::get(origin_at<At>{{p.words + start, At}});
  }

  template <size_t... Before, size_t... After, class... Own>
  static SW_INLINE void invoke(const pack &p, std::index_sequence<Before...>,
                               std::index_sequence<After...>, Own... index) {
    [[clang::always_inline]] Function(argument<Before>(p)..., index..., argument<IndexAt + After>(p)...);
  }

  template <class... Own> static SW_INLINE void call(const pack &p, Own... index) {
    invoke(p, std::make_index_sequence<IndexAt>{}, std::make_index_sequence<sizeof...(I) - IndexAt>{},
           index...);
  }

  // The guards see to it that just the work-items of the range come here.
  template <int... Axis>
  static SW_INLINE void call_in_range(const pack &p, std::integer_sequence<int, Axis...>) {
    const word first = SW_SHARDED ? p.words[first_row_at] : 0;
    call(p, kind::make(sycl::range<D>(p.words[range_at + Axis]...),
                       sycl::id<D>(as_narrow_as_built(global_id<D>(Axis) + (Axis ? 0 : first))...)));
  }

  static SW_INLINE void run(const pack &p) {
    if constexpr (kind::padded) call_in_range(p, std::make_integer_sequence<int, D>{});
    else if constexpr (std::is_same_v<Index, implicit<D>>) call(p);
    else call(p, this_nd_item<D>());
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

template <class Entry> SW_INLINE void enter(const pack_of<Entry> &p) { Entry::run(p); }

// In the compiler's dumps, its result has its type spelled out in full.
template <class T> T plain(T);

// `D` is the dimensions that a free-function kernel declares, and 0 for any other kernel.
template <auto Function, word Locals, int D>
using entry_of = std::remove_pointer_t<decltype(find_entry<Function, Locals, D>(Function))>;

}  // namespace sw::detail
