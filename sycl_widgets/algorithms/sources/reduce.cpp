// OPERATION over x, or with PRODUCTS over x times y.

using reducer = sw::reducer<RESULT, sycl::OPERATION<>>;
using number = reducer::number;

SW_INLINE number term(const ELEMENT *x, const ELEMENT *y, size_t j) {
  if constexpr (!PRODUCTS) return x[j];
  else if constexpr (std::is_integral_v<number>) return size_t(x[j]) * size_t(y[j]);
  else return number(x[j]) * number(y[j]);
}

// Work-items lie side by side in each of ROWS rows, so that neighbours read neighbours.
SYCL_KERNEL void reduce(sycl::item<1> i, const ELEMENT *x, const ELEMENT *y, size_t n,
                        reducer result) {
  const size_t width = i.get_range(0);
  size_t done = 0;
  if (ROWS * width <= n) {
    number terms[ROWS];
#pragma unroll
    for (size_t row = 0; row < ROWS; ++row) terms[row] = term(x, y, row * width + i[0]);
    // In pairs, which rounds less than one after the other.
#pragma unroll
    for (int row = ROWS - 1; row > 0; --row) reducer(terms[row & (row - 1)]).combine(terms[row]);
    result.combine(terms[0]);
    done = ROWS * width;
  }
#pragma nounroll
  for (size_t j = done + i[0]; j < n; j += width) result.combine(term(x, y, j));
}
