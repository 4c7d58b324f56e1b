// None of these ends while flag[0] is 0.
KERNEL(plain, GLOBAL volatile int *flag) {
    if (ITEM == 0) printf("so far\n");
    while (!flag[0]) continue;
}

KERNEL(no_way_out, GLOBAL volatile int *flag) {
    if (ITEM == 0) printf("so far\n");
    for (;;) flag[1] = 1;
}

KERNEL(nested, GLOBAL volatile int *flag) {
    const int turns = 2000000000 + flag[0];
    for (int a = 0; a < turns; ++a)
        for (int b = 0; b < turns; ++b)
            for (int c = 0; c < 1000; ++c) flag[1] = c;
}

KERNEL(with_barriers, GLOBAL volatile int *flag) {
    TILE(tile, 8);
    for (long turn = 0; turn >= flag[0]; ++turn) {
        tile[LANE] = turn;
        BARRIER;
        flag[1] = tile[7 - LANE];
        BARRIER;
    }
}

KERNEL(uneven, GLOBAL volatile int *flag) {
    if (LANE == 3)
        while (!flag[0]) continue;
    BARRIER;
    flag[1] = 1;
}

KERNEL(no_loop, GLOBAL volatile int *flag) { flag[ITEM % 2] = flag[0]; }
