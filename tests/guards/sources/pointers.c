KERNEL(shift, long from, long to, GLOBAL const int *x, GLOBAL int *y) {
    int value = x[ITEM + from];
    y[ITEM + to] = value + 1;
}

__attribute__((noinline)) void put(GLOBAL int *row, long at) { row[at] = 7; }

KERNEL(through_helper, long at, GLOBAL int *x, GLOBAL int *y) {
    put(x, 0);
    put(y + 1, at - 1);
}

KERNEL(chosen, int second, long at, GLOBAL int *x, GLOBAL int *y) { (second ? y : x)[at] = 7; }

KERNEL(swapped, int turns, long at, GLOBAL int *x, GLOBAL int *y) {
    for (int turn = 0; turn < turns; ++turn) {
        GLOBAL int *old = x;
        x = y;
        y = old;
    }
    x[at] = 7;
}

KERNEL(listed, int which, long at, GLOBAL int *x, GLOBAL int *y) {
    GLOBAL int *all[4] = {x, y, x, y};
    all[which][at] = 7;
}

typedef struct { long skip; GLOBAL int *data; } Cursor;

KERNEL(in_struct, int which, long at, GLOBAL int *x, GLOBAL int *y) {
    Cursor cursors[4] = {{0, x}, {1, y}, {2, x}, {3, y}};
    cursors[which].data[cursors[which].skip + at - which] = 7;
}

KERNEL(in_integer, int second, long at, GLOBAL int *x, GLOBAL int *y) {
    size_t address = second ? (size_t)y : (size_t)x;
    *(GLOBAL int *)(address + at * sizeof(int)) = 7;
}

KERNEL(from_nowhere, unsigned long address) { *(GLOBAL volatile int *)address = 7; }

KERNEL(there_and_back, long away, long back, long size, GLOBAL int *x) {
    GLOBAL int *far = x + away;
    for (GLOBAL int *each = far - back; each != x + size; ++each) *each += 1;
}

KERNEL(optional, int use, GLOBAL const int *maybe, GLOBAL int *out) {
    out[0] = use || maybe ? maybe[0] : -1;
}

KERNEL(cast_off_const, GLOBAL const int *x) { ((GLOBAL int *)x)[ITEM] = 7; }

KERNEL(count, GLOBAL const int *keys, GLOBAL int *counts) { INCREMENT(counts[keys[ITEM]]); }

KERNEL(scratch, int set, int get, GLOBAL int *out) {
    int kept[4] = {1, 2, 3, 4};
    kept[set] = 7;
    out[0] = kept[get];
}

KERNEL(search, int value, GLOBAL const int *edges, GLOBAL int *out) {
    int k = 0;
    while (edges[k] < value) k++;
    out[ITEM] = k;
}

KERNEL(divide, GLOBAL const int *by, GLOBAL int *x) { x[ITEM] /= by[ITEM]; }

KERNEL(rest, GLOBAL const int *by, GLOBAL int *x) { x[ITEM] = (unsigned)x[ITEM] % by[ITEM]; }
