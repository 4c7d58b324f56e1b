// A printf that records its format and values; the host does the formatting.
#pragma once

#include <cstdio>
#include <sw/report.hpp>

namespace sw::detail {

constexpr unsigned longest_text = 4096;

template <class T> constexpr bool is_text = std::is_convertible_v<T, const char *>;

template <class T> unsigned printed_size(T value) {
  if constexpr (is_text<T>) return 2 + length(value, longest_text);
  else return 1 + sizeof(word);
}

// Each value is a letter from Python's struct module, then its bytes.
template <class T> SW_GLOBAL char *put_value(SW_GLOBAL char *to, T value) {
  if constexpr (is_text<T>) {
    *to++ = 's';
    return put_text(to, value, longest_text);
  } else {
    word bits;
    if constexpr (std::is_same_v<T, double>) {
      *to++ = 'd', bits = __builtin_bit_cast(word, value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>) {
      *to++ = std::is_signed_v<T> ? 'q' : 'Q', bits = word(value);
    } else if constexpr (std::is_convertible_v<T, word> && sizeof(T) >= sizeof(word)) {
      *to++ = 'Q', bits = value;  // sycl::id<1> and sycl::item<1>
    } else {
      // Not widened, so that printing a float needs no fp64.
      *to++ = 'f', bits = __builtin_bit_cast(unsigned, static_cast<float>(value));
    }
    for (unsigned i = 0; i < sizeof(word); ++i) *to++ = char(bits >> 8 * i);
    return to;
  }
}

}  // namespace sw::detail

template <class... Values> int sw_printf(const char *format, Values... values) {
  using namespace sw::detail;
  SW_GLOBAL report *to = channel.to;
  if (peek(&to->printing) > report::printed_size) return -1;
  const unsigned size = (printed_size(format) + ... + printed_size(values)) + 1;
  const unsigned start = add(&to->printing, size);
  if (start + size > report::printed_size) return -1;
  SW_GLOBAL char *next = put_value(to->printed + start, format);
  ((next = put_value(next, values)), ...);
  *next = '.';
  return 0;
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
