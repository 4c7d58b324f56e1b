// SYCL as a C++ program uses it, for the benchmarks to call: the stock JIT, and a launch loop.
#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

static sycl::queue &queue() {
  static auto &only = *new sycl::queue(sycl::cpu_selector_v, sycl::property::queue::in_order());
  return only;
}

// Compiles a free-function kernel `void run(float a, const float *x, float *y)`.
extern "C" sycl::kernel *compile(const char *source) {
  auto text = experimental::create_kernel_bundle_from_source(
      queue().get_context(), experimental::source_language::sycl, source);
  const experimental::properties options{experimental::build_options{"--auto-pch"}};
  return new sycl::kernel(experimental::build(text, options).ext_oneapi_get_kernel("run"));
}

extern "C" void launch(sycl::kernel *kernel, size_t n, float a, float *x, float *y, int times,
                       bool wait_for_each) {
  for (int turn = 0; turn < times; ++turn) {
    experimental::nd_launch(queue(), sycl::nd_range<1>(n, 64), *kernel, a, x, y);
    if (wait_for_each) queue().wait();
  }
  queue().wait();
}

extern "C" float *allocate(size_t n) { return sycl::malloc_shared<float>(n, queue()); }
