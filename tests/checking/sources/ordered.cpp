// Right kernels. Each leaves out one of the things that it needs if `without` is that one's number.
#define NEEDED(number) if (without != number)
#define ARGUMENTS sycl::nd_item<1> item, int without, sw::view<int> tile, int *x, int *out
#define IDS const int own = item.get_local_id(0), size = item.get_local_range(0), \
                      group = item.get_group(0), i = item.get_global_id(0)

using sycl::memory_order, sycl::memory_scope;
template <memory_scope Scope = memory_scope::device>
using counter = sycl::atomic_ref<int, memory_order::relaxed, Scope>;

SYCL_KERNEL void tree(ARGUMENTS) {
    IDS;
    tile[own] = x[i];
    NEEDED(1) sycl::group_barrier(item.get_group());
    for (int step = size / 2; step > 0; step /= 2) {
        if (own < step) tile[own] += tile[own + step];
        NEEDED(2) sycl::group_barrier(item.get_group());
    }
    if (own == 0) out[group] = tile[0];
}

SYCL_KERNEL void through_global(ARGUMENTS) {
    IDS;
    x[i] = own;
    if (without == 1) item.barrier(sycl::access::fence_space::local_space);
    else NEEDED(2) item.barrier(sycl::access::fence_space::global_space);
    out[i] = x[i ^ (size - 1)];
}

SYCL_KERNEL void early_return(ARGUMENTS) {
    IDS;
    if (own >= 50) return;
    tile[own] = x[i];
    NEEDED(1) sycl::group_barrier(item.get_group());
    out[i] = tile[49 - own];
}

SYCL_KERNEL void by_algorithm(ARGUMENTS) {
    IDS;
    int sum = tile[own] = x[i];
    NEEDED(1) sum = sycl::reduce_over_group(item.get_group(), sum, sycl::plus<>());
    out[i] = sum + tile[size - 1 - own];
}

SYCL_KERNEL void in_sub_groups(ARGUMENTS) {
    IDS;
    const auto near = item.get_sub_group();
    tile[own] = x[i];
    NEEDED(1) sycl::group_barrier(near);
    int value = tile[own ^ 1];
    NEEDED(2) value = sycl::reduce_over_group(near, value, sycl::plus<>());
    tile[own] = value + own;
    if (without == 3) sycl::group_barrier(near);
    else sycl::group_barrier(item.get_group());
    out[i] = tile[size - 1 - own];
}

SYCL_KERNEL void histogram(ARGUMENTS) {
    IDS;
    NEEDED(1) tile[own] = 0;
    NEEDED(2) sycl::group_barrier(item.get_group());
    NEEDED(3) ++counter<memory_scope::work_group>(tile[x[i] % 7]);
    else ++tile[x[i] % 7];
    NEEDED(4) sycl::group_barrier(item.get_group());
    if (without == 5) out[own] += tile[own];
    else if (without == 6) counter<memory_scope::work_group>{out[own]} += tile[own];
    else counter<>{out[own]} += tile[own];
}

// The group that finishes last adds up what all have left.
SYCL_KERNEL void last_group(ARGUMENTS) {
    IDS;
    const int groups = item.get_group_range(0);
    x[i] = own;
    NEEDED(1) sycl::group_barrier(item.get_group());
    if (own == 0) {
        if (without == 2) sycl::atomic_fence(memory_order::release, memory_scope::work_group);
        else NEEDED(3) sycl::atomic_fence(memory_order::release, memory_scope::device);
        tile[0] = ++counter<>(out[0]) == groups;
        NEEDED(4) sycl::atomic_fence(memory_order::acquire, memory_scope::device);
    }
    NEEDED(5) sycl::group_barrier(item.get_group());
    if (!tile[0]) return;
    for (int other = 0; other < groups; ++other) out[1 + own] += x[other * size + own];
    if (own == 0) out[0] = 0;
}

SYCL_KERNEL void locked(ARGUMENTS) {
    IDS;
    const counter<> lock(out[0]);
    for (bool is_done = false; !is_done;) {
        if (without == 1 ? lock.exchange(1) : lock.exchange(1, memory_order::acquire)) continue;
        out[1] += x[i], is_done = true;
        NEEDED(2) lock.store(0, memory_order::release);
        else lock.store(0);
    }
}

// Each group waits for the one with the ticket before its own, and hears of all earlier ones so.
SYCL_KERNEL void relay(ARGUMENTS) {
    if (item.get_local_id(0)) return;
    const int ticket = counter<>(out[0])++;
    if (ticket) NEEDED(1) while (!counter<>(out[ticket]).load(memory_order::acquire)) {}
    x[ticket] = ticket ? x[0] + x[ticket - 1] : 1;
    counter<>(out[ticket + 1]).store(1, memory_order::release);
}

// Nobody looks at this counter, so it orders nothing.
SYCL_KERNEL void counted(ARGUMENTS) {
    IDS;
    counter<>(out[0]).fetch_add(1, memory_order::acq_rel);
    x[without == 1 ? 0 : i] = i;
    counter<>(out[0]).fetch_add(1, memory_order::acq_rel);
}

SYCL_KERNEL void own_bytes(ARGUMENTS) {
    IDS;
    tile[own] = 0;
    sycl::group_barrier(item.get_group());
    ((char *)tile.data())[own] = own;
    NEEDED(1) sycl::group_barrier(item.get_group());
    out[i] = tile[own / 4];
}

// The optimiser loads all of these, and lifts one out of the loop, before it knows which is wanted.
SYCL_KERNEL void unwanted(ARGUMENTS) {
    IDS;
    auto &few = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[4]>(item.get_group());
    if (own == 0) few[0] = x[i];
    sycl::group_barrier(item.get_group());
    if (own == size - 1) few[3] = x[i];
    sycl::group_barrier(item.get_sub_group());
    int sum = without == 1 ? few[1] : few[0];
    sum += own == size - 1 || without == 2 ? few[3] : 0;
    for (int turn = 0; turn <= x[i] % 3; ++turn) {
        if (without == 3) sum += few[2] * turn;
        out[i] += sum;
    }
}

struct Bits {
    unsigned low : 3, high : 5;
};

SYCL_KERNEL void bit_fields(ARGUMENTS) {
    IDS;
    ((Bits *)tile.data())[own].low = own;
    NEEDED(1) sycl::group_barrier(item.get_group());
    out[i] = ((Bits *)tile.data())[own ^ 1].low;
}

SYCL_KERNEL void one_for_each_sub_group(ARGUMENTS) {
    IDS;
    const auto near = item.get_sub_group();
    const int sum = sycl::reduce_over_group(near, x[i], sycl::plus<>());
    if (near.leader() || without == 1) out[i - near.get_local_linear_id()] = sum + own;
}
