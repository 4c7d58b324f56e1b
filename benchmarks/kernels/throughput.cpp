// The same algorithms as throughput.cl. Built with views, or with -DRAW for plain pointers.
#ifdef RAW
template <class T, int N = 1> using array = T *;
#define AT(a, i, j) a[(i) * n + (j)]
#define LENGTH(a, axis) n
#else
template <class T, int N = 1> using array = sw::view<T, N>;
#define AT(a, i, j) a(i, j)
#define LENGTH(a, axis) a.shape(axis)
#endif

SYCL_KERNEL void saxpy(sycl::id<1> i, size_t n, array<const float> x, array<float> y) {
    y[i] += 2 * x[i];
}

SYCL_KERNEL void difference(sycl::id<1> i, size_t n, array<const float> x, array<float> y) {
    y[i] = x[i + 1] - x[i];
}

SYCL_KERNEL void lookup(sycl::id<1> i, size_t n, array<const float> table, array<float> y) {
    y[i] = table[i * 7 % 1024];
}

SYCL_KERNEL void stencil(sycl::id<2> p, size_t n, array<const float, 2> u, array<float, 2> out) {
    const size_t i = p[0], j = p[1];
    if (i > 0 && j > 0 && i + 1 < LENGTH(u, 0) && j + 1 < LENGTH(u, 1))
        AT(out, i, j) = (AT(u, i - 1, j) + AT(u, i + 1, j) + AT(u, i, j - 1) + AT(u, i, j + 1)) / 4;
}

SYCL_KERNEL void reduction(sycl::nd_item<1> it, size_t n, array<const float> x, array<float> sums) {
    const float sum = sycl::reduce_over_group(it.get_group(), x[it.get_global_id(0)], sycl::plus<>());
    if (it.get_local_id(0) == 0) sums[it.get_group(0)] = sum;
}

SYCL_KERNEL void product(sycl::id<2> p, size_t n, array<const float, 2> a, array<float, 2> c) {
    float sum = 0;
    for (size_t k = 0; k < LENGTH(a, 1); ++k) sum += AT(a, p[0], k) * AT(a, k, p[1]);
    AT(c, p[0], p[1]) = sum;
}

SYCL_KERNEL void tiled_product(sycl::nd_item<2> it, size_t n, array<const float, 2> a,
                               array<float, 2> c, array<float> left, array<float> right) {
    const size_t i = it.get_global_id(0), j = it.get_global_id(1);
    const size_t row = it.get_local_id(0), column = it.get_local_id(1);
    float sum = 0;
    for (size_t start = 0; start < LENGTH(a, 1); start += 16) {
        left[row * 16 + column] = AT(a, i, start + column);
        right[row * 16 + column] = AT(a, start + row, j);
        sycl::group_barrier(it.get_group());
        for (size_t k = 0; k < 16; ++k) sum += left[row * 16 + k] * right[k * 16 + column];
        sycl::group_barrier(it.get_group());
    }
    AT(c, i, j) = sum;
}

float attraction(float dx, float dy, float dz) {
    const float inverse = sycl::rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
    return dx * inverse * inverse * inverse;
}

struct Body {
    float x, y, z;
};

SYCL_KERNEL void nbody(sycl::id<1> i, size_t n, array<const Body> at, array<float> pull) {
    const Body own = at[i];
    float sum = 0;
    for (size_t j = 0; j < LENGTH(at, 0); ++j)
        sum += attraction(at[j].x - own.x, at[j].y - own.y, at[j].z - own.z);
    pull[i] = sum;
}

SYCL_KERNEL void nbody_2d(sycl::id<1> i, size_t n, array<const float, 2> at, array<float> pull) {
    const float x = AT(at, 0, i), y = AT(at, 1, i), z = AT(at, 2, i);
    float sum = 0;
    for (size_t j = 0; j < LENGTH(at, 1); ++j)
        sum += attraction(AT(at, 0, j) - x, AT(at, 1, j) - y, AT(at, 2, j) - z);
    pull[i] = sum;
}
