// The same algorithms as throughput.cpp, with the fastest axis first as OpenCL has it.
kernel void saxpy(ulong n, global const float *x, global float *y) {
    y[get_global_id(0)] += 2 * x[get_global_id(0)];
}

kernel void difference(ulong n, global const float *x, global float *y) {
    y[get_global_id(0)] = x[get_global_id(0) + 1] - x[get_global_id(0)];
}

kernel void lookup(ulong n, global const float *table, global float *y) {
    y[get_global_id(0)] = table[get_global_id(0) * 7 % 1024];
}

kernel void stencil(ulong n, global const float *u, global float *out) {
    const size_t i = get_global_id(1), j = get_global_id(0), at = i * n + j;
    if (i > 0 && j > 0 && i + 1 < n && j + 1 < n)
        out[at] = (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]) / 4;
}

kernel void reduction(ulong n, global const float *x, global float *sums) {
    const float sum = work_group_reduce_add(x[get_global_id(0)]);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

kernel void product(ulong n, global const float *a, global float *c) {
    const size_t row = get_global_id(1), column = get_global_id(0);
    float sum = 0;
    for (size_t k = 0; k < n; ++k) sum += a[row * n + k] * a[k * n + column];
    c[row * n + column] = sum;
}

kernel void tiled_product(ulong n, global const float *a, global float *c, local float *left,
                          local float *right) {
    const size_t i = get_global_id(1), j = get_global_id(0);
    const size_t row = get_local_id(1), column = get_local_id(0);
    float sum = 0;
    for (size_t start = 0; start < n; start += 16) {
        left[row * 16 + column] = a[i * n + start + column];
        right[row * 16 + column] = a[(start + row) * n + j];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t k = 0; k < 16; ++k) sum += left[row * 16 + k] * right[k * 16 + column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[i * n + j] = sum;
}

float attraction(float dx, float dy, float dz) {
    const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
    return dx * inverse * inverse * inverse;
}

typedef struct {
    float x, y, z;
} Body;

kernel void nbody(ulong n, global const Body *at, global float *pull) {
    const Body own = at[get_global_id(0)];
    float sum = 0;
    for (size_t j = 0; j < n; ++j)
        sum += attraction(at[j].x - own.x, at[j].y - own.y, at[j].z - own.z);
    pull[get_global_id(0)] = sum;
}

kernel void nbody_2d(ulong n, global const float *at, global float *pull) {
    const size_t i = get_global_id(0);
    const float x = at[i], y = at[n + i], z = at[2 * n + i];
    float sum = 0;
    for (size_t j = 0; j < n; ++j) sum += attraction(at[j] - x, at[n + j] - y, at[2 * n + j] - z);
    pull[i] = sum;
}
