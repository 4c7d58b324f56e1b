// Each work-item puts a number into the tile, and takes that of its mirror image.
KERNEL(mirror, GLOBAL const int *at, GLOBAL const int *x, GLOBAL int *out) {
    TILE(tile, 8);
    tile[LANE] = x[ITEM];
    BARRIER;
    out[ITEM] = tile[at[ITEM]];
}

KERNEL(fault_first, GLOBAL const int *at, GLOBAL int *x, GLOBAL int *out) {
    x[at[ITEM]] = 1;
    for (int turn = 0; turn < at[0] + 3; ++turn) {
        BARRIER;
        out[ITEM] += 1;
    }
}

KERNEL(early_return, long n, GLOBAL int *x) {
    TILE(tile, 8);
    if (ITEM >= n) return;
    tile[LANE] = x[ITEM];
    BARRIER;
    x[ITEM] += tile[0];
}

KERNEL(either_barrier, GLOBAL int *x) {
    TILE(tile, 8);
    if (x[ITEM] % 2) {
        tile[LANE] = x[ITEM];
        BARRIER;
        x[ITEM] = tile[LANE - 1];
    } else {
        tile[LANE] = -x[ITEM];
        BARRIER;
        x[ITEM] = tile[LANE + 1] + 100;
    }
}

KERNEL(uneven_turns, GLOBAL int *x) {
    TILE(tile, 8);
    for (int turn = 0; turn <= LANE; ++turn) {
        tile[LANE] = turn;
        BARRIER;
        x[ITEM] += tile[7];
        BARRIER;
    }
}

KERNEL(partial_sum, long n, GLOBAL int *x) {
    if (ITEM >= n) return;
    x[ITEM] = GROUP_SUM(x[ITEM]);
}

// The second work-group waits for a flag that the first should set.
KERNEL(hand_over, long at, GLOBAL int *x, GLOBAL volatile int *flag) {
    if (ITEM == 0) {
        ((GLOBAL volatile int *)x)[at] = 1;
        *flag = 1;
    } else {
        while (!*flag) continue;
    }
}
