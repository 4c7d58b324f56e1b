#include <iostream>

#include "shared.hpp"

static constexpr sycl::specialization_id<int> setting{1};

static void fill(sycl::queue &q, int *x) {
  q.single_task([=] { x[0] = 1; }).wait();
}
namespace {
struct Put {
  int *x;
  void operator()() const { x[1] = 2; }
};
}
const auto global = [](sycl::queue &q, int *x) { q.single_task([=] { x[2] = 3; }).wait(); };

int main() {
  sycl::queue q;
  int *x = sycl::malloc_shared<int>(8, q);
  q.submit([&](sycl::handler &h) {
     h.set_specialization_constant<setting>(21);
     h.single_task([=](sycl::kernel_handler k) { *x = twice(k.get_specialization_constant<setting>()); });
   }).wait();
  std::cout << *x << ' ' << other_default(q) << ' ';
  q.fill(x, 0, 8).wait();
  fill(q, x);
  q.single_task(Put{x}).wait();
  global(q, x);
  q.single_task<class last>([=] { x[6] = 7; }).wait();
  other_namesakes(q, x);
  for (int i = 0; i < 8; ++i) std::cout << x[i];
}
