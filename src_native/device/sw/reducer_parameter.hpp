// How a sw::reducer reaches a kernel, and its work-item's share the guards (guards/reducers.py).
#pragma once

#include <sw/parameters.hpp>
#include <sw/reducer.hpp>

namespace sw::detail {

// A temporary in the call of the kernel, so it ends just after that.
template <class T, class Op, word Position> struct share {
  using number = typename reducer<T, Op>::number;
  using widened = decltype(+number());

  number own = reducer<T, Op>::identity();

  SW_INLINE operator reducer<T, Op>() { return reducer<T, Op>(own); }
  SW_INLINE ~share() { sw_contribute<widened>(Position, own); }
};

// For a reducer that is taken by reference, as in standard SYCL.
template <class T, class Op, word Position> struct share_by_reference {
  share<T, Op, Position> whole;
  reducer<T, Op> handle = whole;

  SW_INLINE operator reducer<T, Op> &() { return handle; }
  // While this holds its own address, the optimiser keeps it in memory.
  SW_INLINE ~share_by_reference() { __builtin_memset((void *)&handle, 0, sizeof handle); }
};

template <class T, class Op, bool Local> struct parameter<reducer<T, Op>, Local> {
  static_assert(!std::is_same_v<T, sycl::ext::oneapi::bfloat16>,
                "a sw::reducer cannot hold a bfloat16: use float");
  static constexpr int size = 4;

  static constexpr void describe(text &out) {
    const char *names[] = {"",        "add",         "multiply",   "minimum",
                           "maximum", "bitwise_and", "bitwise_or", "bitwise_xor"};
    describe_type<T>(out << "[\"pointer\",0,0,0,");
    out << ",\"" << names[int(reducer<T, Op>::operation)] << "\"]";
  }

  template <word At> static SW_INLINE share<T, Op, At> get(origin_at<At>) { return {}; }
};

template <class T, class Op, bool Local>
struct parameter<reducer<T, Op> &, Local> : parameter<reducer<T, Op>, Local> {
  template <word At> static SW_INLINE share_by_reference<T, Op, At> get(origin_at<At>) { return {}; }
};

}  // namespace sw::detail
