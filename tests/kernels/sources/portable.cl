// Control flow, address spaces, atomics and collectives, whose results are the same on any device.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define ROW(width) global long *row = out + width * get_global_id(0)

constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
constant int *constant halves[] = {primes, primes + 4};
global struct { char tag; long total; } tally = {3, 40};

typedef struct { short values[5]; float4 shift; } Settings;

__attribute__((noinline)) int spoil(Settings own, int at) { return own.values[at] += 100; }
__attribute__((noinline)) void add_to(int *at, int amount) { *at += amount; }
int where(int *at) { return to_global(at) ? 1 : to_private(at) ? 2 : 3; }

kernel void language(char small, half real, Settings settings, float4 four, local int *first,
                     local int *second, global long *out) {
    ROW(10);
    int i = get_global_id(0), own = 1, steps = 0, left = i;
    if (i & 1) goto middle;  // a loop with two ways in
    while (left > 0) {
        steps += 3, --left;
    middle:
        steps *= 2, left -= 2;
    }
    row[0] = steps;
    switch ((long)i << 32) {
    case 0: case 1L << 32: row[1] = 7; break;
    case 5L << 32: own = 9;
    default: row[1] = own;
    }
    row[2] = halves[i & 1][i & 3] + tally.tag + tally.total;
    row[3] = spoil(settings, i % 5) + settings.values[i % 5];
    row[4] = small + real + four.w + settings.shift.y + get_work_dim();
    first[i] = 1, second[i] = 2, own = 3, row[5] = 4;
    int *any[] = {first + i, second + i, &own, (int *)(row + 5)};
    add_to((int *)(size_t)any[i & 3], 10);
    row[6] = first[i] + 100 * second[i] + 10000 * own;
    row[7] = where(any[i & 3]);
    row[8] = *(local int *)(size_t)(second + i) + *(private int *)(size_t)&own;
    row[9] = (size_t)(int *)(second + i) - (size_t)(int *)second;
}

kernel void copies(global const int *x, local int *tile, global int *out) {
    event_t done = async_work_group_strided_copy(tile, x, 100, 2, 0);
    wait_group_events(1, &done);
    done = async_work_group_strided_copy(out, tile, 100, 3, 0);
    wait_group_events(1, &done);
}

#define UPDATES(at, x, scope)                                          \
    atomic_fetch_add_explicit(at, x, memory_order_relaxed, scope);     \
    atomic_fetch_sub_explicit(at + 1, x, memory_order_acquire, scope); \
    atomic_fetch_min_explicit(at + 2, x, memory_order_release, scope); \
    atomic_fetch_max_explicit(at + 3, x, memory_order_seq_cst, scope); \
    atomic_fetch_or_explicit(at + 4, x, memory_order_acq_rel, scope);  \
    atomic_fetch_xor_explicit(at + 5, x, memory_order_relaxed, scope);

kernel void atomics(global const int *x, global atomic_int *ints, global atomic_ulong *longs,
                    global int *old, global atomic_flag *lock) {
    local atomic_uint shared[6];
    int own = x[get_global_id(0)], place = get_local_id(0);
    if (place < 6) atomic_store(shared + place, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    UPDATES(ints, own, memory_scope_device)
    UPDATES(longs, (ulong)own, memory_scope_all_svm_devices)
    UPDATES(shared, (uint)own, memory_scope_work_group)
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (place < 6) atomic_xor(old + place, atomic_load(shared + place));
    atomic_inc(old + 6), atomic_dec(old + 7);
    for (int seen = 0; !atomic_compare_exchange_weak(ints + 6, &seen, seen + own);) continue;
    atomic_add(old + 8, !atomic_flag_test_and_set(lock));
}

// The work-items for which `stays` is zero return first.
#define COLLECTIVES(group)                                                                     \
    kernel void group##s(global const int *stays, global const int *x, global long *out) {     \
        ROW(11);                                                                               \
        if (!stays[get_global_id(0)]) return;                                                  \
        int own = x[get_global_id(0)];                                                         \
        row[0] = group##_reduce_add(own), row[1] = group##_reduce_min((double)own);            \
        row[2] = group##_reduce_max((long)own << 32), row[3] = group##_reduce_add((float)own); \
        row[4] = group##_scan_inclusive_add(own), row[5] = group##_scan_exclusive_add(own);    \
        row[6] = group##_scan_inclusive_max((float)own), row[7] = group##_broadcast(own, 0);   \
        group##_barrier(CLK_GLOBAL_MEM_FENCE);                                                 \
        row[8] = !!group##_any(own > 90), row[9] = !!group##_all(own > -90);                   \
        row[10] = get_max_sub_group_size();                                                    \
    }
COLLECTIVES(work_group)
COLLECTIVES(sub_group)
