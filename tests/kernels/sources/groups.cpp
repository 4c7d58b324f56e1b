constexpr int TILE = 8;

SYCL_KERNEL void matmul(sycl::nd_item<2> it, sw::view<const float, 2> a, sw::view<const float, 2> b,
                        sw::view<float, 2> c, sw::view<float, 2> ta, sw::view<float, 2> tb) {
    const size_t i = it.get_global_id(0), j = it.get_global_id(1);
    const size_t li = it.get_local_id(0), lj = it.get_local_id(1), tile = ta.shape(0);
    float sum = 0;
    for (size_t start = 0; start < a.shape(1); start += tile) {
        ta(li, lj) = a(i, start + lj);
        tb(li, lj) = b(start + li, j);
        sycl::group_barrier(it.get_group());
        for (size_t k = 0; k < tile; ++k) sum += ta(li, k) * tb(k, lj);
        sycl::group_barrier(it.get_group());
    }
    c(i, j) = sum;
}

SYCL_KERNEL [[sycl::reqd_work_group_size(TILE, 2 * TILE)]] void flip_tiles(sycl::nd_item<2> it,
                                                                           sw::view<int, 2> a) {
    auto &first = *sycl::ext::oneapi::group_local_memory<int[TILE][2 * TILE]>(it.get_group());
    auto &second =
        *sycl::ext::oneapi::group_local_memory_for_overwrite<int[TILE][2 * TILE]>(it.get_group());
    const size_t li = it.get_local_id(0), lj = it.get_local_id(1);
    first[li][lj] += a[it.get_global_id()];
    second[li][lj] = 1000;
    sycl::group_barrier(it.get_group());
    a[it.get_global_id()] = first[TILE - 1 - li][2 * TILE - 1 - lj] + second[0][0];
}

template <class Memory> void reverse_through(sycl::nd_item<1> it, sw::view<int> x, Memory &memory) {
    memory[it.get_local_id(0)] = x[it.get_global_id(0)];
    sycl::group_barrier(it.get_group());
    x[it.get_global_id(0)] = memory[it.get_local_range(0) - 1 - it.get_local_id(0)];
}

SYCL_KERNEL void reverse_static(sycl::nd_item<1> it, sw::view<int> x) {
    static sycl::ext::oneapi::experimental::work_group_static<int[32]> memory;
    reverse_through(it, x, memory);
}

SYCL_KERNEL void reverse_view(sycl::nd_item<1> it, sw::view<int> x, sw::view<int> memory) {
    reverse_through(it, x, memory);
}

SYCL_KERNEL void reverse_pointer(sycl::nd_item<1> it, sw::view<int> x, int *memory) {
    reverse_through(it, x, memory);
}

SYCL_KERNEL void reverse_accessor(sycl::nd_item<1> it, sw::view<int> x,
                                  sycl::local_accessor<int, 1> memory) {
    reverse_through(it, x, memory);
}

SYCL_KERNEL void reverse_local_ptr(sycl::nd_item<1> it, sw::view<int> x,
                                   sycl::decorated_local_ptr<int> memory) {
    reverse_through(it, x, memory);
}

SYCL_KERNEL void scan(sycl::nd_item<1> it, sw::view<int> x, sw::view<int> sums) {
    const auto group = it.get_group();
    const int value = x[it.get_global_id(0)];
    x[it.get_global_id(0)] = sycl::inclusive_scan_over_group(group, value, sycl::plus<>());
    const int sum = sycl::reduce_over_group(group, value, sycl::plus<>());
    if (group.leader()) sums[it.get_group(0)] = sum;
}

SYCL_KERNEL void sub_groups(sycl::nd_item<1> it, sw::view<int, 2> out) {
    const auto sub = it.get_sub_group();
    const int i = it.get_global_id(0);
    out(i, 0) = sub.get_local_range()[0];
    out(i, 1) = sycl::group_broadcast(sub, i, 0);
    out(i, 2) = sycl::reduce_over_group(sub, i, sycl::maximum<>());
}

SYCL_KERNEL void histogram(sycl::id<1> i, sw::view<const int> values, sw::view<unsigned> counts) {
    sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device,
                     sycl::access::address_space::global_space>(counts[values[i]]) += 1;
}
