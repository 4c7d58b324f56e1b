// As in ordered.cpp.
#define NEEDED(number) if (without != number)
#define ARGUMENTS int without, local int *tile, global int *x, global int *out
#define IDS const int own = get_local_id(0), size = get_local_size(0), i = get_global_id(0)

kernel void through_global(ARGUMENTS) {
    IDS;
    x[i] = own;
    if (without == 1) barrier(CLK_LOCAL_MEM_FENCE);
    else NEEDED(2) barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = x[i ^ (size - 1)];
}

kernel void histogram(ARGUMENTS) {
    IDS;
    local int bins[64];
    NEEDED(1) bins[own] = 0;
    NEEDED(2) barrier(CLK_LOCAL_MEM_FENCE);
    NEEDED(3) atomic_inc(&bins[x[i] % 7]);
    else ++bins[x[i] % 7];
    NEEDED(4) barrier(CLK_LOCAL_MEM_FENCE);
    NEEDED(5) atomic_add(&out[own], bins[own]);
    else out[own] += bins[own];
}

kernel void copied(ARGUMENTS) {
    IDS;
    event_t copy = async_work_group_strided_copy(tile, x + get_group_id(0), size, 4, 0);
    NEEDED(1) wait_group_events(1, &copy);
    out[i] = tile[own];
}

kernel void vectors(ARGUMENTS) {
    IDS;
    if (own % 4 == 0) vstore4((int4)(own), own / 4, tile);
    NEEDED(1) barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[own];
}

kernel void apart(ARGUMENTS) {
    IDS;
    tile[own] = x[i];
    if (own % 2) {
        NEEDED(1) barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = tile[own - 1];
    } else {
        NEEDED(1) barrier(CLK_LOCAL_MEM_FENCE);
    }
}

kernel void swapped(ARGUMENTS) {
    IDS;
    local int *from = tile, *to = tile + size;
    from[own] = x[i];
    for (int step = 1; step < size; step *= 2) {
        NEEDED(1) barrier(CLK_LOCAL_MEM_FENCE);
        to[own] = from[own] + (own >= step ? from[own - step] : 0);
        local int *spare = from;
        from = to, to = spare;
    }
    out[i] = from[own];
}

kernel void in_sub_groups(ARGUMENTS) {
    IDS;
    tile[own] = x[i];
    NEEDED(1) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[own ^ 1];
}

kernel void locked(ARGUMENTS) {
    global atomic_int *lock = (global atomic_int *)out;
    const memory_order taking = without == 1 ? memory_order_relaxed : memory_order_acquire;
    for (bool is_done = get_local_id(0); !is_done;) {
        if (atomic_exchange_explicit(lock, 1, taking, memory_scope_device)) continue;
        out[1] += x[get_global_id(0)], is_done = true;
        atomic_store(lock, 0);
    }
}

kernel void parts(ARGUMENTS) {
    IDS;
    local int4 fours[64];
    fours[own].x = 1, fours[own].yz = (int2)(2, 3);
    NEEDED(1) barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = fours[own ^ 1].y;
}
