kernel void plane(global const int *at, global int *x) {
    x[at[get_global_id(0) * get_global_size(1) + get_global_id(1)]] = 1;
}

kernel void fours(long from, long to, global const int *x, global int *y) {
    vstore4(vload4(0, x + from), 0, y + to);
}

kernel void as_vector(long at, global int *x) { *(global int4 *)(x + at) = 7; }

kernel void staged(int in, int out, global const int *x, global int *y, local int *tile) {
    event_t copied = async_work_group_copy(tile, x, in, 0);
    wait_group_events(1, &copied);
    copied = async_work_group_copy(y, tile, out, 0);
    wait_group_events(1, &copied);
}

kernel void split(long at, global float *wholes) { wholes[0] = modf(wholes[0], wholes + at); }

constant int primes[4] = {2, 3, 5, 7};

kernel void look_up(int at, int other, constant int *table, global int *out) {
    out[0] = primes[at] + table[other];
}
