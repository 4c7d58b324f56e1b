// What runs around a user's kernel: it finds the index, unpacks the arguments, reports overruns.
#pragma once

#include <sw/parameters.hpp>
#include <sycl/aspects.hpp>
#include <sycl/nd_item.hpp>

namespace sw::detail {

// All arguments travel as one, which a driver takes much sooner than many.
template <int Size> struct packed {
  word words[Size];
};

// The first words of each pack. Only `rows` rows from `first_row` on belong to this launch.
enum header { report_at, launch_at, range_at, first_row_at = range_at + 3, rows_at, header_size };

class __attribute__((sycl_special_class)) [[__sycl_detail__::sycl_type(work_group_memory)]]
local_memory {
public:
  local_memory() = default;
  void __init(SW_LOCAL char *memory) { start = memory; }
  SW_LOCAL char *start;
};

// The type of an entry point that takes a pack, and perhaps local memory after it.
#ifdef __NVPTX__
// Word by word, which is the same bytes: a struct parameter crashes the JIT's PTX printer.
template <class Pack, bool Local, class = std::make_index_sequence<sizeof(Pack) / sizeof(word)>>
struct passing;
template <class Pack, bool Local, size_t... I> struct passing<Pack, Local, std::index_sequence<I...>> {
  template <size_t> using one = word;
  using function = std::conditional_t<Local, void(one<I>..., local_memory), void(one<I>...)>;

  template <class Entry> static SW_INLINE void enter(one<I>... words, local_memory memory = {}) {
    Entry::run(Pack{{words...}}, memory);
  }
};
#else
template <class Pack, bool Local> struct passing {
  using function = std::conditional_t<Local, void(Pack, local_memory), void(Pack)>;

  template <class Entry> static SW_INLINE void enter(const Pack &p, local_memory memory = {}) {
    Entry::run(p, memory);
  }
};
#endif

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
    return sycl::detail::Builder::createItem<D, false>(range, id);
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

template <class T>
using by_value = std::conditional_t<std::is_const_v<std::remove_reference_t<T>>, std::decay_t<T>, T>;

// `Locals` has a bit for each parameter that is given local memory.
template <auto Function, word Locals, class Index, class Positions, class... Types> struct entry;

template <auto Function, word Locals, class Index, size_t... I, class... Types>
struct entry<Function, Locals, Index, std::index_sequence<I...>, Types...> {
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
    out << "[" << word(D) << "," << word(kind::padded);
    (at<I, Types>::describe(out << ","), ...);
    out << "]";
    return out;
  }();

  template <class... Leading>
  static SW_INLINE void call(const pack &p, SW_LOCAL char *local, Leading... index) {
    const auto to = (SW_GLOBAL report *)p.words[report_at];
    if constexpr (SW_CHANNEL) open_channel(to, p.words[launch_at]);
    slots all;
    [[clang::always_inline]] Function(
        index..., static_cast<at<I, Types> &>(all).get({p.words + offset(I), local, to})...);
    if (__builtin_expect((static_cast<at<I, Types> &>(all).overran() | ... | false), false)) {
      if (!claim_fault(to)) return;
      overrun found{};
      (static_cast<at<I, Types> &>(all).blame(found, I), ...);
      to->launch = p.words[launch_at];
      to->argument = found.argument, to->axis = found.axis;
      to->index = found.index, to->extent = found.extent;
    }
  }

  // Most kernels run over the very shape of their arrays. A copy of the kernel that knows so
  // loses nearly all its checks when compiled, which is worth a factor of two on a CPU.
  static constexpr bool has_fitted_copy =
      SW_CPU && SW_CHECKED && !SW_SHARDED && ((at<I, Types>::rank == D) || ...);

  static SW_INLINE void run_padded(const pack &p, SW_LOCAL char *local) {
    sycl::id<D> id;
    auto range = sycl::detail::InitializedVal<D, sycl::range>::template get<0>();
#pragma unroll
    for (int axis = 0; axis < D; ++axis) {
      id[axis] = __spirv_BuiltInGlobalInvocationId(D - 1 - axis);
      range[axis] = p.words[range_at + axis];
      if (axis == 0 && (SW_SHARDED || !SW_CPU)) {
        if (id[0] >= p.words[rows_at]) return;
        id[0] += p.words[first_row_at];
      } else if (id[axis] >= range[axis]) {
        return;
      }
    }
    if constexpr (has_fitted_copy) {
      pack fitted = p;
      word differences = 0;
#pragma unroll
      for (int axis = 0; axis < D; ++axis) {
        const auto fit = [&](int shape_at) __attribute__((always_inline)) {
          differences |= fitted.words[shape_at + axis] ^ range[axis];
          fitted.words[shape_at + axis] = range[axis];
        };
        ((at<I, Types>::rank == D ? fit(offset(I) + 1) : void()), ...);
      }
      if (!differences) return call(fitted, local, kind::make(range, id));
    }
    call(p, local, kind::make(range, id));
  }

  static SW_INLINE void run(const pack &p, local_memory memory) {
    SW_LOCAL char *local = memory.start;
    if constexpr (kind::padded) run_padded(p, local);
    else if constexpr (std::is_same_v<Index, implicit<D>>) call(p, local);
    else call(p, local, sycl::detail::Builder::getElement(sycl::detail::declptr<Index>()));
  }
};

template <auto Function, word Locals, int D, bool Indexed, class... Types> struct split_index {
  using type = entry<Function, Locals, implicit<D>, std::index_sequence_for<Types...>, Types...>;
};
template <auto Function, word Locals, int D, class First, class... Rest>
struct split_index<Function, Locals, D, true, First, Rest...> {
  using type = entry<Function, Locals, std::decay_t<First>, std::index_sequence_for<Rest...>, Rest...>;
};

template <class... Types> constexpr bool starts_with_index = false;
template <class First, class... Rest>
constexpr bool starts_with_index<First, Rest...> = index_kind<std::decay_t<First>>::dimensions > 0;

template <auto Function, word Locals, int D, class Result, class... Types>
auto find_entry(Result (*)(Types...)) {
  static_assert(std::is_void_v<Result>, "a kernel returns void: write its results to a sw::view");
  return split_index<Function, Locals, D, D == 0 && starts_with_index<Types...>, Types...>{};
}

// `D` is the dimensions that a free-function kernel declares, and 0 for any other kernel.
template <auto Function, word Locals, int D>
using entry_of = typename decltype(find_entry<Function, Locals, D>(Function))::type;

}  // namespace sw::detail
