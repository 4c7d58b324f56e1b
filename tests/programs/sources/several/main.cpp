#include <iostream>

#include "shared.hpp"

static constexpr sycl::specialization_id<int> setting{1};

int main() {
  sycl::queue q;
  int *x = sycl::malloc_shared<int>(1, q);
  q.submit([&](sycl::handler &h) {
     h.set_specialization_constant<setting>(21);
     h.single_task([=](sycl::kernel_handler k) { *x = twice(k.get_specialization_constant<setting>()); });
   }).wait();
  std::cout << *x << ' ' << other_default(q);
}
