// sw::random: a stream of random numbers for each work-item.
#pragma once

#include <sw/requests.hpp>
#include <sycl/id.hpp>

#include <cstdint>
#include <type_traits>

namespace sw {
namespace detail {

struct four_words {
  std::uint32_t a, b, c, d;
};

// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
SW_INLINE four_words philox(four_words x, std::uint32_t key0, std::uint32_t key1) {
#pragma unroll
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    const std::uint64_t p = x.a * std::uint64_t(0xD2511F53), q = x.c * std::uint64_t(0xCD9E8D57);
    x = {std::uint32_t(q >> 32) ^ x.b ^ key0, std::uint32_t(q), std::uint32_t(p >> 32) ^ x.d ^ key1,
         std::uint32_t(p)};
  }
  return x;
}

// Devices differ in the last bits of a logarithm, a sine, a root and even a quotient. These use
// only products and fused multiply-adds, which all round alike.
template <class T> struct same_everywhere {
  static constexpr bool is_double = sizeof(T) == 8;
  using bits = std::conditional_t<is_double, std::uint64_t, std::uint32_t>;
  static constexpr int fraction_bits = is_double ? 52 : 23;

  static SW_INLINE T fma(T a, T b, T c) {
    if constexpr (is_double) return __builtin_fma(a, b, c);
    else return __builtin_fmaf(a, b, c);
  }

  // By Newton's method, from a guess at half the exponent.
  static SW_INLINE T inverse_root(T x) {
    constexpr bits guess = is_double ? bits(0x5FE6EB50C7B537A9) : bits(0x5F375A86);
    T y = __builtin_bit_cast(T, bits(guess - (__builtin_bit_cast(bits, x) >> 1)));
#pragma unroll
    for (int step = 0; step < 3 + is_double; ++step) y = fma(y, fma(x * y, y * T(-0.5), T(0.5)), y);
    return y;
  }

  // For x = m 2^e with m near 1, it is e log 2 + 2 atanh((m - 1) / (m + 1)).
  static SW_INLINE T log(T x) {
    constexpr bits lowest_m = __builtin_bit_cast(bits, T(0.7071067811865476));
    const bits all = __builtin_bit_cast(bits, x);
    const auto e = std::make_signed_t<bits>(all - lowest_m) >> fraction_bits;
    const T m = __builtin_bit_cast(T, bits(all - (bits(e) << fraction_bits)));
    const T root = inverse_root(m + 1), s = (m - 1) * root * root;
    return fma(T(int(e)), T(0.6931471805599453), 2 * s * atanh_series<1>(s * s));
  }

  template <int N> static SW_INLINE T atanh_series(T square) {
    constexpr T term = T(1) / N;
    if constexpr (N > (is_double ? 19 : 7)) return term;
    else return fma(square, atanh_series<N + 2>(square), term);
  }

  // With N = 1 it is cos x, and with N = 2 it is sin x / x. For |x| up to pi / 4.
  template <int N> static SW_INLINE T circle_series(T square) {
    constexpr T factor = T(-1) / (N * (N + 1));
    if constexpr (N > (is_double ? 16 : 10)) return 1;
    else return fma(square * factor, circle_series<N + 2>(square), 1);
  }
};

}  // namespace detail

class random {
public:
  // Streams that differ in their seed or their number are independent. Each has 2^64 words.
  random(std::uint64_t seed, std::uint64_t stream) : seed(seed), stream(stream) {}

  // `first + i` is an id too, whose own conversion would take it to fit an int.
  template <int D> random(std::uint64_t seed, sycl::id<D> stream) : random(seed, stream[0]) {
    static_assert(D == 1, "a stream has one number: take a sycl::item, and pass its get_linear_id()");
  }

  // The next 32 bits.
  SW_INLINE std::uint32_t bits() {
    if (used % 4 == 0) {
      const std::uint64_t block = used / 4;
      ready = detail::philox({low(block), low(block >> 32), low(stream), low(stream >> 32)},
                             low(seed), low(seed >> 32));
    }
    ++used;
    const std::uint32_t next = ready.a;
    ready = {ready.b, ready.c, ready.d, 0};
    return next;
  }

  // From 0 up to, but not including, 1. A float takes one word and a double two.
  template <class T = float> SW_INLINE T uniform() {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "a sw::random gives a float or a double. For an integer, use bits()");
    if constexpr (std::is_same_v<T, float>) return T(int(bits() >> 8)) * 0x1p-24f;
    else {
      const std::uint64_t high = bits();
      return T(std::int64_t((high << 32 | bits()) >> 11)) * T(0x1p-53f);
    }
  }

  // With mean 0 and variance 1, by Box and Muller's method. It takes two uniform numbers.
  template <class T = float> SW_INLINE T normal() {
    using maths = detail::same_everywhere<T>;
    const T square = -2 * maths::log(1 - uniform<T>());
    const T radius = square > 0 ? square * maths::inverse_root(square) : 0;
    const T quarters = 4 * uniform<T>();
    const int quarter = int(quarters);
    const T angle = (quarters - T(quarter) - T(0.5)) * T(1.5707963267948966);
    const T height = quarter & 1 ? angle * maths::template circle_series<2>(angle * angle)
                                 : maths::template circle_series<1>(angle * angle);
    return maths::fma(quarter & 2 ? -radius : radius, height, 0);
  }

private:
  static std::uint32_t low(std::uint64_t word) { return std::uint32_t(word); }

  std::uint64_t seed, stream, used = 0;
  detail::four_words ready{};
};

}  // namespace sw
