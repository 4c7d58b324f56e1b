#include <iostream>
#include <sycl/sycl.hpp>
#include <vector>

int main() {
  std::vector<int> ones(1024, 1);
  int total = 0;
  {
    sycl::queue q;
    sycl::buffer values{ones};
    sycl::buffer<int> result{&total, 1};
    q.submit([&](sycl::handler &h) {
      sycl::accessor x{values, h, sycl::read_only};
      h.parallel_for(sycl::range<1>{1024}, sycl::reduction(result, h, sycl::plus<>()),
                     [=](sycl::id<1> i, auto &sum) { sum += x[i] * EDIT; });
    });
  }
  std::cout << total / 1024 << "\n";
}
