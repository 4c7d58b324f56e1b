// For the tests that need an NVIDIA GPU. Elsewhere these only have to compile.

// Takes long enough that whoever does not wait for it sees the old values.
SYCL_KERNEL void add_slowly(sycl::id<1> i, int rounds, sw::view<float> x) {
    float one = 0;
    for (int round = 0; round < rounds; ++round) one = one * 0.5f + 0.5f;
    x[i] += one;
}

SYCL_KERNEL void wait_for_flag(const volatile int *flag) {
    while (!*flag) continue;
}

SYCL_KERNEL void write_far(long offset, int *x) { x[offset] = 1; }

SYCL_KERNEL void through_local(sycl::nd_item<1> it, sw::view<double> x, sw::view<char> before,
                               sw::view<double> tile) {
    before[0] = 1;
    for (size_t k = it.get_local_id(0); k < x.size(); k += it.get_local_range(0)) tile[k] = x[k];
    sycl::group_barrier(it.get_group());
    for (size_t k = it.get_local_id(0); k < x.size(); k += it.get_local_range(0))
        x[k] = tile[x.size() - 1 - k];
}

SYCL_KERNEL void multiply(sycl::id<2> p, size_t n, sw::view<const float, 2> a,
                          sw::view<const float, 2> b, sw::view<float, 2> c) {
    float sum = 0;
    for (size_t k = 0; k < n; ++k) sum += a(p[0], k) * b(k, p[1]);
    c[p] = sum;
}

SYCL_KERNEL void root_and_ratio(sycl::id<1> i, sw::view<float> x, sw::view<float> y) {
    y[i] /= x[i];
    x[i] = sycl::sqrt(x[i]);
}

SYCL_KERNEL void count_visits(sycl::id<3> p, sw::view<unsigned char, 3> visits) { ++visits[p]; }
