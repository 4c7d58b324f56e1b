// What only the GPU is measured on. It follows throughput.cpp, and uses its `array`.

SYCL_KERNEL void tree_sum(sycl::nd_item<1> it, size_t n, array<const float> x, array<float> sums) {
    static sycl::ext::oneapi::experimental::work_group_static<float[256]> partial;
    const unsigned own = it.get_local_id(0);
    float sum = 0;
    for (size_t i = it.get_global_id(0); i < n; i += it.get_global_range(0)) sum += x[i];
    partial[own] = sum;
    for (unsigned half = 128; half; half /= 2) {
        sycl::group_barrier(it.get_group());
        if (own < half) partial[own] += partial[own + half];
    }
    if (own == 0) sums[it.get_group(0)] = partial[0];
}

// Bound by arithmetic alone. From any start it comes to 2.
SYCL_KERNEL void converge(sycl::id<1> i, int steps, array<float> x) {
    float value = x[i];
    for (int step = 0; step < steps; ++step) value = value * 0.5f + 1;
    x[i] = value;
}
