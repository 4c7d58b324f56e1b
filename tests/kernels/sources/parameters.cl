typedef float real;
#define INPUT(type) global const type *restrict
typedef struct { uchar tag; float3 place; short counts[2][3]; struct { long id; }; } Body;
typedef struct __attribute__((packed)) { char tag; int value; } Packed;
typedef enum { ADD = 1, SUBTRACT = -1 } Sign;

inline real times(real a, real b) { return a * b; }

kernel void saxpy(real a, INPUT(real) x, global real *y) {
    size_t i = get_global_id(0);
    y[i] += times(a, x[i]);
}
kernel void numbers(char a, uchar b, short c, uint d, ulong e, double f, Sign g,
                    global double *out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g;
}
kernel void vectors(float3 shift, constant uint2 *scale, global float3 *points) {
    size_t i = get_global_id(0);
    points[i] = points[i] * scale[i].y + shift;
}
kernel void structs(Body step, global Body *bodies, global const Packed *packed) {
    size_t i = get_global_id(0);
    bodies[i].place += step.place;
    bodies[i].id = step.counts[1][2] + packed[i].value;
}
kernel void axes(global int *out) {
    size_t i = get_global_id(0), j = get_global_id(1), k = get_global_id(2);
    out[(i * get_global_size(1) + j) * get_global_size(2) + k] = 100 * i + 10 * j + k;
}
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void shaped(global int *out) {
    out[0] = get_local_size(0), out[1] = get_local_size(1);
}
kernel void sums(global const int *x, local int *tile, global int *out) {
    local int total;
    size_t i = get_local_id(0);
    tile[i] = x[get_global_id(0)];
    if (!i) total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, tile[get_local_size(0) - 1 - i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!i) out[get_group_id(0)] = total;
}
kernel void library(global const half *x, global float *out, global atomic_int *count) {
    size_t i = get_global_id(0);
    out[i] = work_group_reduce_add(sqrt(vload_half(i, x))) + sub_group_reduce_max(0.0f);
    atomic_fetch_add(count, 1);
}
kernel void untyped(global void *bytes) { ((global uchar *)bytes)[get_global_id(0)] = 1; }
