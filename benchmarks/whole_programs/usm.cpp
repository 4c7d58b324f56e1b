#include <iostream>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  int *x = sycl::malloc_shared<int>(1024, q);
  q.parallel_for(1024, [=](sycl::id<1> i) { x[i] = i + EDIT; }).wait();
  std::cout << x[0] << "\n";
}
