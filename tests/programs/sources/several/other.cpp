#include "shared.hpp"

// It has the name of one in main.cpp, and is another.
static constexpr sycl::specialization_id<int> setting{5};

int twice(int x) { return 2 * x; }

int other_default(sycl::queue &q) {
  int *x = sycl::malloc_shared<int>(1, q);
  q.submit([&](sycl::handler &h) {
     h.single_task([=](sycl::kernel_handler k) { *x = k.get_specialization_constant<setting>(); });
   }).wait();
  return *x;
}
