// A printf that records its format and values; the host does the formatting.
#pragma once

#include <cstdio>
#include <sw/requests.hpp>

namespace sw::detail {

template <class T> SW_INLINE auto printable(T value) {
  if constexpr (std::is_convertible_v<T, const char *>) return static_cast<const char *>(value);
  else if constexpr (std::is_same_v<T, double>) return value;
  else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) return long(value);
  else if constexpr (std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>) return word(value);
  // sycl::id<1> and sycl::item<1>
  else if constexpr (std::is_convertible_v<T, word> && sizeof(T) >= sizeof(word)) return word(value);
  // Not widened, so that printing a float needs no fp64.
  else return static_cast<float>(value);
}

template <class T>
constexpr int letter = std::is_pointer_v<T> ? 's' : std::is_signed_v<T> ? 'q' : 'Q';

template <class... Values> SW_INLINE int print(Values... values) {
  return sw_print(letter<Values>..., values...);
}

}  // namespace sw::detail

template <class... Values> SW_INLINE int sw_printf(const char *format, Values... values) {
  return sw::detail::print(format, sw::detail::printable(values)...);
}

namespace std {
using ::sw_printf;
}
namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {
using ::sw_printf;
}
}  // namespace _V1
}  // namespace sycl

#define printf(...) sw_printf(__VA_ARGS__)
