SYCL_KERNEL void saxpy(sycl::id<1> i, float a, sw::view<const float> x, sw::view<float> y) {
    y[i] += a * x[i];
}

SYCL_KERNEL void raw_saxpy(sycl::id<1> i, float a, const float *x, float *y) { y[i] += a * x[i]; }

SYCL_KERNEL void number_2d(sycl::id<2> p, sw::view<long, 2> out) { out[p] += 1000000 * p[0] + p[1]; }

SYCL_KERNEL void number_3d(sycl::item<3> it, sw::view<long, 3> out) {
    out[it[0]][it[1]][it[2]] += it.get_linear_id();
}

SYCL_KERNEL void groups_2d(sycl::nd_item<2> it, sw::view<int, 3> out) {
    const size_t row = it.get_global_id(0), column = it.get_global_id(1);
    out(row, column, 0) = it.get_group(0);
    out(row, column, 1) = it.get_group(1);
    out(row, column, 2) = it.get_local_linear_id();
    out(row, column, 3) = it.get_global_range(0);
}

SYCL_KERNEL void total(sw::view<const int> x, sw::view<int> out) {
    for (size_t k = 0; k < x.size(); ++k) out[0] += x[k];
}

float mean_around(sw::view<const float, 2> u, size_t i, size_t j) {
    return 0.25f * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
}

SYCL_KERNEL void relax(sycl::id<2> p, sw::view<float, 2> u, sw::view<float, 2> out) {
    const size_t i = p[0], j = p[1];
    const bool edge = i == 0 || j == 0 || i + 1 == u.shape(0) || j + 1 == u.shape(1);
    out[p] = edge ? u[p] : mean_around(u, i, j);
}

SYCL_KERNEL void double_2d(sycl::id<2> p, sw::view<float, 2> a) { a[p] *= 2; }

SYCL_KERNEL void add_to_both(sycl::id<1> i, sw::view<float> a, sw::view<float> b) {
    a[i] += 1;
    b[i] += 10;
}

SYCL_KERNEL void mark_far(sycl::id<1> i, unsigned long from, unsigned long *out) {
    if (i >= from) out[i % 8] = i;
}

namespace shapes {
template <class T, int Factor = 2> SYCL_KERNEL void scale(sycl::id<1> i, sw::view<T> x) {
    x[i] *= Factor;
}
}  // namespace shapes
