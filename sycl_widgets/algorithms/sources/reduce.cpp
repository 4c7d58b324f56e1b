// OPERATION over x, or with PRODUCTS over x times y.

using reducer = sw::reducer<RESULT, sycl::OPERATION<>>;
using number = reducer::number;

SW_INLINE number term(const ELEMENT *x, const ELEMENT *y, size_t j) {
  if constexpr (!PRODUCTS) return x[j];
  else if constexpr (std::is_integral_v<number>) return size_t(x[j]) * size_t(y[j]);
  else return number(x[j]) * number(y[j]);
}

// That rounds less than one after the other.
template <class T> SW_INLINE T in_pairs(T (&terms)[ROWS]) {
  // A CPU picks a float in one instruction, but only if it need not let a NaN win.
  constexpr bool picks_floats = std::is_floating_point_v<T> && reducer::identity() != 0;
  bool has_nan = false;
#pragma unroll
  for (int row = ROWS - 1; row > 0; --row) {
    T &into = terms[row & (row - 1)];
    if constexpr (picks_floats) {
      if (row % 2) has_nan |= __builtin_isunordered(into, terms[row]);
      into = sycl::OPERATION<>()(into, terms[row]);
    } else reducer{into}.combine(terms[row]);
  }
  return has_nan ? reducer::identity() * 0 : terms[0];  // infinity times zero
}

// The first index picks a tile of ROWS rows, and the second a column of it.
SYCL_KERNEL void reduce(sycl::id<2> i, const ELEMENT *x, const ELEMENT *y, size_t n, reducer result) {
  const size_t start = i[0] * ROWS * COLUMNS;
  if (start + ROWS * COLUMNS <= n) {
    number terms[ROWS];  // the last is used first, and a CPU should read memory forwards
#pragma unroll
    for (size_t row = 0; row < ROWS; ++row)
      terms[ROWS - 1 - row] = term(x, y, start + row * COLUMNS + i[1]);
    result.combine(in_pairs(terms));
  } else {
#pragma nounroll
    for (size_t j = start + i[1]; j < n; j += COLUMNS) result.combine(term(x, y, j));
  }
}
