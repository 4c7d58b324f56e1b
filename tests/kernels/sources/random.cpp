SYCL_KERNEL void block(sw::view<const unsigned> in, sw::view<unsigned> out) {
  const auto words = sw::detail::philox({in[0], in[1], in[2], in[3]}, in[4], in[5]);
  out[0] = words.a, out[1] = words.b, out[2] = words.c, out[3] = words.d;
}

SYCL_KERNEL void words(sycl::id<1> i, unsigned long seed, unsigned long first,
                       sw::view<unsigned, 2> out) {
  sw::random r(seed, first + i);
  for (size_t k = 0; k < out.shape(1); ++k) out(i, k) = r.bits();
}

template <class T> void draw(size_t i, sw::view<T, 2> out) {
  sw::random r(7, i), again(7, i);
  out(0, i) = r.uniform<T>(), out(1, i) = r.uniform<T>();
  out(2, i) = again.normal<T>(), out(3, i) = again.normal<T>();
}

SYCL_KERNEL void floats(sycl::id<1> i, sw::view<float, 2> out) { draw(i, out); }
SYCL_KERNEL void doubles(sycl::id<1> i, sw::view<double, 2> out) { draw(i, out); }
