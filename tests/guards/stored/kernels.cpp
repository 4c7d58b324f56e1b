SYCL_KERNEL void steps(sycl::id<1> i, sw::view<const int> x, sw::view<int> out) {
    out[i] = x[i + 1] - x[i];
}

SYCL_KERNEL void scale(sycl::item<1> i, short by, const int *x, float *out) { out[i] = by * x[i]; }

SYCL_KERNEL void transpose(sycl::id<2> at, sw::view<const int, 2> a, sw::view<int, 2> b) {
    b(at[1], at[0]) = a[at];
}

SYCL_KERNEL void reverse(sycl::nd_item<1> it, sw::view<int> x, sycl::local_accessor<int, 1> tile) {
    tile[it.get_local_id(0)] = x[it.get_global_id(0)];
    sycl::group_barrier(it.get_group());
    x[it.get_global_id(0)] = tile[it.get_local_range(0) - 1 - it.get_local_id(0)];
}

SYCL_KERNEL void announce(int number, float share) {
    printf("%d of %s, %.2f\n", number, "many", share);
    assert(number > 0);
}
