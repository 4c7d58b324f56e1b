// Only additions and a multiplication by a power of two, so every device rounds alike.
SYCL_KERNEL void heat(sycl::id<2> at, int reach, sw::view<const float, 2> u,
                      sw::view<float, 2> next) {
  const long i = at[0], j = at[1], rows = u.shape(0), columns = u.shape(1);
  if (i < reach || j < 1 || i + reach >= rows || j + 1 >= columns) next[at] = u[at];
  else next[at] = (u(i - reach, j) + u(i + reach, j) + u(i, j - 1) + u(i, j + 1)) * 0.25f;
}

SYCL_KERNEL void shift(sycl::id<1> i, long by, sw::view<const long> x, sw::view<long> y) {
  const size_t from = i[0] + by;
  if (i[0] < y.size()) y[i] = from < x.size() ? x[from] : -1;
}

SYCL_KERNEL void add(sycl::id<1> i, long amount, sw::view<long> x) { x[i] += amount; }

SYCL_KERNEL void put(sycl::id<1> i, long row, sw::view<long> x) {
  if (i[0] == 0) x[row] = 99;
}

SYCL_KERNEL void place(sycl::item<3> item, sw::view<long, 3> x) {
  x[item] = item.get_linear_id() + 1000 * item.get_range(0) + 1000000 * x.shape(0);
}

SYCL_KERNEL void row_sums(sycl::id<1> i, sw::view<const long, 2> a, sw::view<long> sums) {
  for (size_t j = 0; j < a.shape(1); ++j) sums[i] += a(i, j);
}

SYCL_KERNEL void look_up(sycl::id<1> i, sw::view<const long> table, sw::view<long> x) {
  x[i] = table[x[i]];
}

SYCL_KERNEL void red_black(sycl::id<1> i, int colour, sw::view<const long> old, sw::view<long> x) {
  if (i[0] % 2 == colour && i[0] && i[0] + 1 < x.size()) x[i] = old[i - 1] + old[i + 1];
}

SYCL_KERNEL void swap_halves(sycl::id<1> i, sw::view<sycl::float2> x) {
  x[i] = {x[i].y(), x[i].x()};
}

template <class T> SYCL_KERNEL void twice(sycl::id<1> i, sw::view<T> x) { x[i] *= 2; }

SYCL_KERNEL void grouped(sycl::nd_item<1> item, sw::view<long> x) { x[item.get_global_id(0)] = 1; }
SYCL_KERNEL void single(sw::view<long> x) { x[0] = 1; }
SYCL_KERNEL void pointer(sycl::id<1> i, long *x) { x[i] = 1; }
SYCL_KERNEL void through_data(sycl::id<1> i, sw::view<long> x) { x.data()[i] = 1; }

// As `shift` by one either way, but one row takes long before it reads its neighbours.
SYCL_KERNEL void lag(sycl::id<1> at, size_t slow_row, int turns, sw::view<const long> x,
                     sw::view<long> y) {
  const size_t i = at[0];
  volatile int turn = 0;
  while (i == slow_row && turn != turns) turn = (turn + 1) & 0x7fffffff;
  const size_t before = i - (i > 0) + (turn < 0), after = i + (i + 1 < x.size()) + (turn < 0);
  y[i] = 2 * x[before] + x[after];
}
