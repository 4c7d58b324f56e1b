#include <sw/kernel.hpp>

#include "kernels.cpp"

int main() {
  sycl::queue q;
  float *data = sycl::malloc_shared<float>(6, q);
  data[0] = 4, data[1] = 9;
  const sw::view<float> x(data, 2);
  const sw::view<float, 2> out(data + 2, 2, 2);
  q.parallel_for(sycl::range<2>{2, 2}, [=](sycl::id<2> i) { table(i, x, out); }).wait();
  std::printf("%g %g %g %g\n", out(0, 0), out(0, 1), out(1, 0), out[1][1]);

  long *total = sycl::malloc_shared<long>(1, q);
  q.single_task([=] {
     *total = sw::reducer<long>::identity();
     for (size_t i = 0; i < 3; ++i) draw(i, x, sw::reducer<long>(*total));
   }).wait();
  std::printf("%ld\n", *total);
}
