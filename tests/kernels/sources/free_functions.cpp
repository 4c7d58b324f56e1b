#include <sycl/sycl.hpp>

namespace syclext = sycl::ext::oneapi;
namespace syclexp = sycl::ext::oneapi::experimental;

extern "C" SYCL_EXTERNAL SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclexp::nd_range_kernel<1>))
void count_from(float start, float *out) {
    const size_t i = syclext::this_work_item::get_nd_item<1>().get_global_linear_id();
    out[i] = start + i;
}

SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclexp::nd_range_kernel<2>))
SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclexp::work_group_size<2, 4>))
void local_ids(int *out) {
    const auto it = syclext::this_work_item::get_nd_item<2>();
    out[it.get_global_linear_id()] = it.get_local_linear_id();
}

SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclexp::single_task_kernel))
void store(int value, int *out) { *out = value; }

SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((syclexp::nd_range_kernel<1>))
void rotate_groups(int *x, syclexp::work_group_memory<int[]> memory) {
    const auto it = syclext::this_work_item::get_nd_item<1>();
    memory[it.get_local_id(0)] = x[it.get_global_id(0)];
    sycl::group_barrier(it.get_group());
    x[it.get_global_id(0)] = memory[(it.get_local_id(0) + 1) % it.get_local_range(0)];
}
