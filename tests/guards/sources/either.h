#ifdef __OPENCL_C_VERSION__
#define KERNEL(name, ...) kernel void name(__VA_ARGS__)
#define GLOBAL global
#define ITEM ((long)get_global_id(0))
#define LANE ((int)get_local_id(0))
#define TILE(name, size) local int name[size]
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GROUP_SUM(value) work_group_reduce_add(value)
#define INCREMENT(place) atomic_inc(&(place))
#else
#define KERNEL(name, ...) SYCL_KERNEL void name(sycl::nd_item<1> it, __VA_ARGS__)
#define GLOBAL
#define ITEM ((long)it.get_global_id(0))
#define LANE ((int)it.get_local_id(0))
#define TILE(name, size) \
    auto &name = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[size]>(it.get_group())
#define BARRIER sycl::group_barrier(it.get_group())
#define GROUP_SUM(value) sycl::reduce_over_group(it.get_group(), value, sycl::plus<>())
#define INCREMENT(place) \
    ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(place)
#endif

