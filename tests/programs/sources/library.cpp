// oneDPL, and a macro that SYCL's headers must see.
#define SYCL_SIMPLE_SWIZZLES
#include <oneapi/dpl/execution>
#include <oneapi/dpl/numeric>
#include <sycl/sycl.hpp>

#include <iostream>

int main() {
  sycl::queue q;
  int *x = sycl::malloc_shared<int>(4, q);
  q.single_task([=] {
     const sycl::int4 reversed = sycl::int4{1, 2, 3, 4}.wzyx();
     for (int i = 0; i < 4; ++i) x[i] = reversed[i];
   }).wait();
  const auto policy = oneapi::dpl::execution::make_device_policy(q);
  std::cout << x[0] << ' ' << oneapi::dpl::reduce(policy, x, x + 4);
}
