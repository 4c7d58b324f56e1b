// As a %%sycl_kernel cell has it, with no #include.
SYCL_KERNEL void table(sycl::id<2> i, sw::view<const float> x, sw::view<float, 2> out) {
  assert(x.size() == out.shape(1));
  out[i] = sqrtf(x[i[1]]) * (i[0] + 1);
  if (i[0] + i[1] == 0) printf("%zu rows\n", sycl::id<1>(out.shape(0)));
}

SYCL_KERNEL [[maybe_unused]] void draw(sycl::id<1> i, sw::view<const float> x, sw::reducer<long> total) {
  sw::random r(7, i);
  for (const float each : x) total += long(each) * (r.bits() % 100);
}
