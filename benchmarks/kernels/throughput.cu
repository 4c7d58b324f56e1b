// The same algorithms as throughput.cpp and gpu.cpp, as a CUDA programmer would write them.
#define X (size_t(blockIdx.x) * blockDim.x + threadIdx.x)
#define Y (size_t(blockIdx.y) * blockDim.y + threadIdx.y)

extern "C" __global__ void saxpy(size_t n, const float *x, float *y) {
    if (X < n) y[X] += 2 * x[X];
}

extern "C" __global__ void difference(size_t n, const float *x, float *y) {
    if (X + 1 < n) y[X] = x[X + 1] - x[X];
}

extern "C" __global__ void stencil(size_t n, const float *u, float *out) {
    const size_t i = Y, j = X, at = i * n + j;
    if (i > 0 && j > 0 && i + 1 < n && j + 1 < n)
        out[at] = (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]) / 4;
}

__device__ float sum_over_warp(float value) {
    for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
    return value;
}

// As with reduce_over_group, every thread of the block learns the sum.
extern "C" __global__ void reduction(size_t n, const float *x, float *sums) {
    __shared__ float of_warp[32], total;
    float sum = sum_over_warp(x[X]);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = sum_over_warp(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0);
        if (threadIdx.x == 0) total = sum;
    }
    __syncthreads();
    if (threadIdx.x == 0) sums[blockIdx.x] = total;
}

extern "C" __global__ void product(size_t n, const float *a, float *c) {
    const size_t i = Y, j = X;
    if (i >= n || j >= n) return;
    float sum = 0;
    for (size_t k = 0; k < n; ++k) sum += a[i * n + k] * a[k * n + j];
    c[i * n + j] = sum;
}

__device__ float attraction(float dx, float dy, float dz) {
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    return dx * inverse * inverse * inverse;
}

extern "C" __global__ void nbody(size_t n, const float3 *at, float *pull) {
    if (X >= n) return;
    const float3 own = at[X];
    float sum = 0;
    for (size_t j = 0; j < n; ++j)
        sum += attraction(at[j].x - own.x, at[j].y - own.y, at[j].z - own.z);
    pull[X] = sum;
}

extern "C" __global__ void nbody_2d(size_t n, const float *at, float *pull) {
    if (X >= n) return;
    const float x = at[X], y = at[n + X], z = at[2 * n + X];
    float sum = 0;
    for (size_t j = 0; j < n; ++j) sum += attraction(at[j] - x, at[n + j] - y, at[2 * n + j] - z);
    pull[X] = sum;
}

extern "C" __global__ void tree_sum(size_t n, const float *x, float *sums) {
    __shared__ float partial[256];
    const unsigned own = threadIdx.x;
    float sum = 0;
    for (size_t i = X; i < n; i += size_t(gridDim.x) * blockDim.x) sum += x[i];
    partial[own] = sum;
    for (unsigned half = 128; half; half /= 2) {
        __syncthreads();
        if (own < half) partial[own] += partial[own + half];
    }
    if (own == 0) sums[blockIdx.x] = partial[0];
}
