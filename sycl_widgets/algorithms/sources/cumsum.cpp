// Each sub-group has a share of x. It adds that up, and then goes through it again, starting from
// the sum of the shares before it.
#include <sw/intel/team.hpp>

namespace team = sw::team;
using team::lanes;
using sum_t = SUM;
using result_t = RESULT;

template <class T> sum_t sum_of(const T *x, size_t start, size_t end, unsigned lane) {
  sum_t parts[8] = {};
  team::for_each<lanes>(x, start + lane, end, [&](unsigned k, T value) { parts[k] += sum_t(value); });
  const sum_t own = ((parts[0] + parts[1]) + (parts[2] + parts[3])) +
                  ((parts[4] + parts[5]) + (parts[6] + parts[7]));
  return team::sum<team::sub_group, team::total>(own);
}

SW_IN_TEAMS SYCL_KERNEL void add_shares(sycl::id<1> i, const ELEMENT *x, size_t n, size_t length,
                                        sum_t *totals) {
  const team::share own(i[0] / lanes, length, n);
  totals[i[0] / lanes] = sum_of(x, own.start, own.end, i[0] % lanes);
}

// A lane takes four neighbours, and writes them as one. The sub-group reads several such rows ahead.
template <unsigned Rows, bool Whole>
SW_INLINE sum_t scan_rows(const ELEMENT *x, size_t j, size_t end, sum_t carry, result_t *out) {
  using four = result_t __attribute__((ext_vector_type(4)));
  sum_t v[Rows][4];
#pragma unroll
  for (unsigned k = 0; k < 4 * Rows; ++k) {
    const size_t at = j + k / 4 * 4 * lanes + k % 4;
    v[k / 4][k % 4] = Whole || at < end ? sum_t(x[at]) : 0;
  }
#pragma unroll
  for (unsigned row = 0; row < Rows; ++row, j += 4 * lanes) {
    const sum_t a = v[row][0], b = a + v[row][1], c = b + v[row][2], d = c + v[row][3];
    sum_t start = carry;
    if constexpr (lanes > 1) start += team::sum<team::sub_group, team::before>(d);
    const four sums = {result_t(start + a), result_t(start + b), result_t(start + c), result_t(start + d)};
    if constexpr (Whole) *(four *)(out + j) = sums;
    else {
#pragma unroll
      for (unsigned k = 0; k < 4; ++k)
        if (j + k < end) out[j + k] = sums[k];
    }
    carry = team::of_last_lane(start + d);
  }
  return carry;
}

SW_IN_TEAMS SYCL_KERNEL void scan_shares(sycl::id<1> i, const ELEMENT *x, size_t n, size_t length,
                                         const sum_t *totals, result_t *out) {
  constexpr unsigned rows = lanes == 1 ? 1 : 2, row = 4 * lanes;
  const unsigned lane = i[0] % lanes;
  const team::share own(i[0] / lanes, length, n);
  sum_t carry = sum_of(totals, 0, i[0] / lanes, lane);
  size_t j = own.start;
  for (; j + rows * row <= own.end; j += rows * row)
    carry = scan_rows<rows, true>(x, j + 4 * lane, own.end, carry, out);
#pragma nounroll
  for (; j < own.end; j += row) carry = scan_rows<1, false>(x, j + 4 * lane, own.end, carry, out);
}
