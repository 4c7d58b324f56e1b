SYCL_KERNEL void statistics(sycl::id<1> i, sw::view<const float> x, sw::reducer<float> total,
                            sw::reducer<float, sycl::maximum<>> largest, sw::reducer<long> &count) {
  if (x[i] < 0) return;
  total += x[i];
  largest.combine(x[i]);
  ++count;
}

[[gnu::noinline]] void add_twice(sw::reducer<int> total, int n) {
  for (int turn = 0; turn < 2; ++turn) total += n;
}

SYCL_KERNEL void in_a_plane(sycl::id<2> i, sw::reducer<int> total,
                            sw::reducer<std::int8_t, sycl::minimum<>> least,
                            sw::reducer<unsigned, sycl::bit_xor<>> mixed,
                            sw::reducer<double, sycl::multiplies<>> product,
                            sw::reducer<bool, sycl::logical_and<>> all) {
  add_twice(total, i[0]);
  least.combine(-int(i[1] % 100));
  mixed ^= i[0] * 1000 + i[1];
  if (i[0] == i[1] && i[0] < 9) product *= 2;
  all.combine(i[1] != 500);
}

SYCL_KERNEL void around_a_barrier(sycl::nd_item<1> it, size_t n, sw::reducer<int> count) {
  count += 1;
  if (it.get_global_id(0) >= n) return;
  sycl::group_barrier(it.get_group());
  count += 10;
}

SYCL_KERNEL void faulty_at_a_barrier(sycl::nd_item<1> it, sw::view<int> x, sw::reducer<int> total) {
  int own = x[it.get_global_id(0)];
  sycl::group_barrier(it.get_group());
  total += own;
}

SYCL_KERNEL void alone(float a, int n, sw::reducer<float> total) {
  for (int turn = 0; turn < n; ++turn) total += a;
}

SYCL_KERNEL void divide(sycl::id<1> i, float by, sw::view<float> x) { x[i] /= by; }

SYCL_KERNEL void add_rows(sycl::id<1> i, sw::view<const int, 2> x, sw::reducer<int> total) {
  if (i == 0)
    for (int each : x) total += each;
}
