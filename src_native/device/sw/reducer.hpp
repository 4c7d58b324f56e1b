// sw::reducer: a parameter that combines numbers from all work-items into one.
#pragma once

#include <sw/requests.hpp>
#ifndef SW_STANDARD
#include <sycl/functional.hpp>
#endif

#include <limits>
#include <type_traits>

namespace sw {
namespace detail {

enum class operation { unknown, add, multiply, minimum, maximum, bit_and, bit_or, bit_xor };

template <class Op, template <class> class Kind> constexpr bool is_a = false;
template <class T, template <class> class Kind> constexpr bool is_a<Kind<T>, Kind> = true;

template <class T, class Op> constexpr operation operation_of() {
  using o = operation;
  if constexpr (std::is_same_v<T, bool>) {
    if (is_a<Op, std::plus> || is_a<Op, sycl::logical_or>) return o::maximum;
    if (is_a<Op, std::multiplies> || is_a<Op, sycl::logical_and>) return o::minimum;
    if (is_a<Op, std::bit_and>) return o::minimum;
  }
  if constexpr (std::is_integral_v<T>) {
    if (is_a<Op, std::bit_and>) return o::bit_and;
    if (is_a<Op, std::bit_or>) return o::bit_or;
    if (is_a<Op, std::bit_xor>) return o::bit_xor;
  }
  if (is_a<Op, sycl::minimum>) return o::minimum;
  if (is_a<Op, sycl::maximum>) return o::maximum;
  return is_a<Op, std::plus> ? o::add : is_a<Op, std::multiplies> ? o::multiply : o::unknown;
}

template <class T>
constexpr bool is_half = sizeof(T) == 2 && std::is_convertible_v<T, float> && !std::is_integral_v<T>;

}  // namespace detail

template <class T, class Op = sycl::plus<>> class reducer {
  using o = detail::operation;

public:
  using value_type = T;
  // Halves are combined as floats, and rounded once.
  using number = std::conditional_t<detail::is_half<T>, float, T>;
  static constexpr o operation = detail::operation_of<T, Op>();

  static_assert(std::is_arithmetic_v<number> && !std::is_const_v<T> && sizeof(T) <= 8,
                "a sw::reducer combines integers, floats or bools: use one for each number");
  static_assert(operation != o::unknown,
                "the operation of a sw::reducer is sycl::plus<>, multiplies<>, minimum<> or "
                "maximum<>; for integers also bit_and<>, bit_or<> or bit_xor<>; and for bool "
                "logical_and<> or logical_or<>");

  static constexpr number identity() {
    using limits = std::numeric_limits<number>;
    if (operation == o::minimum) return limits::has_infinity ? limits::infinity() : limits::max();
    if (operation == o::maximum) return limits::has_infinity ? -limits::infinity() : limits::min();
    return number(operation == o::bit_and ? -1 : operation == o::multiply);
  }

  // `own` is the work-item's share of the result, and starts as the identity.
  SW_INLINE explicit reducer(number &own) : own(own) {}

  SW_INLINE const reducer &combine(number value) const {
    if constexpr (operation == o::minimum) own = (value < own) | (value != value) ? value : own;
    else if constexpr (operation == o::maximum) own = (value > own) | (value != value) ? value : own;
    else if constexpr (std::is_integral_v<T>) own = T(wrapping(own, value));
    else own = operation == o::add ? own + value : own * value;
    return *this;
  }

  SW_INLINE const reducer &operator+=(number value) const { return as<std::plus>(value); }
  SW_INLINE const reducer &operator*=(number value) const { return as<std::multiplies>(value); }
  SW_INLINE const reducer &operator&=(number value) const { return as<std::bit_and>(value); }
  SW_INLINE const reducer &operator|=(number value) const { return as<std::bit_or>(value); }
  SW_INLINE const reducer &operator^=(number value) const { return as<std::bit_xor>(value); }
  SW_INLINE const reducer &operator++() const { return *this += 1; }
  SW_INLINE void operator++(int) const { *this += 1; }

  template <class Value> void operator=(const Value &) const {
    static_assert(sizeof(Value) == 0, "a sw::reducer is not assigned to: write total += value, or "
                                      "total.combine(value)");
  }

private:
  template <template <class> class Kind> SW_INLINE const reducer &as(number value) const {
    static_assert(detail::operation_of<T, Kind<void>>() == operation,
                  "a sw::reducer takes only its own operation: write total.combine(value)");
    return combine(value);
  }

  SW_INLINE static constexpr auto wrapping(unsigned long long a, unsigned long long b) {
    if (operation == o::add) return a + b;
    if (operation == o::multiply) return a * b;
    return operation == o::bit_and ? a & b : operation == o::bit_or ? a | b : a ^ b;
  }

  number &own;
};

}  // namespace sw
