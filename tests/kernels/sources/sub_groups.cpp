// SYCL's algorithms over sub-groups, and what else reaches a device as an extension of SPIR-V.
#include <sycl/ext/intel/math.hpp>
#include <sycl/ext/oneapi/sub_group_mask.hpp>

struct Triple {
    short a, b, c;
};

SYCL_KERNEL void exchange(sycl::nd_item<1> it, sw::view<const int> x, sw::view<long, 2> out) {
    using namespace sycl;
    const auto sub = it.get_sub_group();
    const size_t i = it.get_global_id(0);
    int own = 0;  // the work-items leave this loop at different times
    while (own < x[i]) own += 1 + (x[own] < 0);
    out(i, 0) = sub.get_local_linear_range();
    out(i, 1) = select_from_group(sub, Triple{1, 2, short(own)}, 1).c;
    out(i, 2) = permute_group_by_xor(sub, double(own), 1);
    out(i, 3) = shift_group_left(sub, int2(0, own), 1)[1];
    out(i, 4) = shift_group_right(sub, half(own), 1);
    out(i, 5) = exclusive_scan_over_group(sub, own, bit_xor<>());
    out(i, 6) = reduce_over_group(it.get_group(), long(own % 2 * 2 - 1), multiplies<>());
    out(i, 7) = reduce_over_group(it.get_group(), own > 90, logical_or<bool>());
    out(i, 8) = group_broadcast(it.get_group(), Triple{1, 2, short(own)}, 5).c;
    out(i, 9) = ext::intel::math::popc(unsigned(own));
}

SYCL_KERNEL void vote(sycl::nd_item<1> it, sw::view<const int> x, sw::view<long> out) {
    const size_t i = it.get_global_id(0);
    out[i] = sycl::ext::oneapi::group_ballot(it.get_sub_group(), x[i] > 50).count();
}

SYCL_KERNEL void add_for_all(sycl::id<1> i, sw::view<const int> x, sw::view<float> out) {
    using atomic = sycl::atomic_ref<float, sycl::memory_order::seq_cst, sycl::memory_scope::system>;
    atomic(out[0]) += x[i];
    atomic(out[1]).fetch_max(x[i]);
}
