// The CUDA driver's functions that the queue calls. They are looked up at run time, so that
// building needs nothing of NVIDIA's. Each returns a status, which is 0 for success.
#pragma once

#include <dlfcn.h>

#include <cstddef>

namespace cuda {

using Handle = void *;
using Address = size_t;

template <class... Parameters> class Function {
public:
  explicit Function(const char *name) : name(name) {}

  int operator()(Parameters... arguments) {
    constexpr int needs_newer_driver = 36;
    static void *const driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!address && driver) address = reinterpret_cast<decltype(address)>(dlsym(driver, name));
    return address ? address(arguments...) : needs_newer_driver;
  }

private:
  const char *name;
  int (*address)(Parameters...) = nullptr;
};

inline Function<Handle *> get_current{"cuCtxGetCurrent"}, pop_current{"cuCtxPopCurrent_v2"};
inline Function<Handle> push_current{"cuCtxPushCurrent_v2"};

// Takes a context before the function's own arguments. It is current only during the call, so any
// thread can make one, and CuPy and PyTorch find the thread as they left it.
template <class... Parameters> class InContext {
public:
  explicit InContext(const char *name) : function(name) {}

  int operator()(Handle context, Parameters... arguments) {
    Handle current = nullptr;
    if (!get_current(&current) && current == context) return function(arguments...);
    if (const int status = push_current(context)) return status;
    const int status = function(arguments...);
    pop_current(&current);
    return status;
  }

private:
  Function<Parameters...> function;
};

inline Function<Handle *, int> retain_primary_context{"cuDevicePrimaryCtxRetain"};
inline Function<unsigned, const int *, void **, Address> get_pointer_attributes{
    "cuPointerGetAttributes"};
inline Function<int *> get_version{"cuDriverGetVersion"};
inline InContext<> synchronize_context{"cuCtxSynchronize"};
inline InContext<Handle, Handle> record_context{"cuCtxRecordEvent"}, hold_context{"cuCtxWaitEvent"};

inline InContext<Handle *, unsigned> create_stream{"cuStreamCreate"};
inline InContext<Handle *, Handle, unsigned, int> create_green_stream{"cuGreenCtxStreamCreate"};
inline InContext<Handle> synchronize_stream{"cuStreamSynchronize"};
inline InContext<Handle, Handle, unsigned> hold_stream{"cuStreamWaitEvent"};

constexpr unsigned untimed = 2;
inline InContext<Handle *, unsigned> create_event{"cuEventCreate"};
inline InContext<Handle, Handle> record_event{"cuEventRecord"};
inline InContext<Handle> query_event{"cuEventQuery"}, synchronize_event{"cuEventSynchronize"};
inline InContext<float *, Handle, Handle> elapsed_milliseconds{"cuEventElapsedTime"};

constexpr unsigned mapped_for_all = 3;
inline InContext<void **, size_t, unsigned> allocate_pinned{"cuMemHostAlloc"};
inline InContext<Address *, size_t> allocate_on_device{"cuMemAlloc_v2"};
inline InContext<Address> free_on_device{"cuMemFree_v2"};
inline InContext<Address, unsigned char, size_t, Handle> fill{"cuMemsetD8Async"};
inline InContext<Address, Address, size_t, Handle> copy_memory{"cuMemcpyAsync"};

inline InContext<Handle *, const void *> load_module{"cuModuleLoadData"};
inline InContext<Handle> unload_module{"cuModuleUnload"};
inline InContext<Handle *, Handle, const char *> find_function{"cuModuleGetFunction"};
inline InContext<int *, int, Handle> get_function_attribute{"cuFuncGetAttribute"};
inline InContext<Handle, int, int> set_function_attribute{"cuFuncSetAttribute"};
inline InContext<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                 Handle, void **, void **>
    launch_kernel{"cuLaunchKernel"};

}  // namespace cuda
