kernel void rotate_groups(global int *x, local int *tile) {
    tile[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[(get_local_id(0) + 1) % get_local_size(0)];
}

kernel void show(int at, global const float *x) { printf("x[%d] is %.1f\n", at, x[at]); }
