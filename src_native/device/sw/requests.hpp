// What a kernel asks of the guards. Nothing defines these: compiler/guards/ replaces each call.
// SPIR-V files hold such calls, so a change here is a new format (compiler/spirv/label.py).
#pragma once

#include <sycl/detail/defines_elementary.hpp>

#include <cstddef>
#include <type_traits>

#define SW_GLOBAL __attribute__((opencl_global))
#define SW_LOCAL __attribute__((opencl_local))
#define SW_INLINE __attribute__((always_inline)) inline
#define SW_REQUEST(...) [[clang::noconvergent]] __DPCPP_SYCL_EXTERNAL __attribute__((__VA_ARGS__))

namespace sw::detail {

using word = unsigned long;

// Gives `element` back. An access through it faults unless each index is below its axis's extent.
// `bounds` are the indices, and then the extents.
template <class... Bounds>
SW_REQUEST(const) void *sw_element(const volatile void *element, Bounds... bounds) noexcept;

// The local memory of the parameter at that position.
SW_REQUEST(const) SW_LOCAL char *sw_local_argument(word position) noexcept;

// Takes a letter for each value, 's' for text and 'Q' for what is unsigned, and then the values.
template <class... Values> SW_REQUEST(nomerge) int sw_print(Values... values) noexcept;

SW_REQUEST(nomerge) void sw_fail_assertion(const char *condition) noexcept;

// What a work-item has for the reducer at that position. It is called once, as the work-item ends.
template <class T> SW_REQUEST(nomerge) void sw_contribute(word position, T value) noexcept;

// Its name in a build shows that this very kernel, and not just another in the same source, asks
// for the one pointer that a sharded array does not have.
SW_REQUEST(nomerge) void sw_unshardable_pointer() noexcept;

}  // namespace sw::detail
