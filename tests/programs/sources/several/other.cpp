#include "shared.hpp"

// It has the name of one in main.cpp, and is another.
static constexpr sycl::specialization_id<int> setting{5};

// So have these, and the kernel called `last`.
static void fill(sycl::queue &q, int *x) {
  int n = 4;
  q.single_task([n, x] { x[3] = n; }).wait();
}
namespace {
struct Put {
  int n, *x;
  void operator()() const { x[4] = n; }
};
}
const auto global = [](sycl::queue &q, int *x) { q.single_task([=] { x[5] = 6; }).wait(); };

void other_namesakes(sycl::queue &q, int *x) {
  fill(q, x);
  q.single_task(Put{5, x}).wait();
  global(q, x);
  q.single_task<class last>([=] { x[7] = 8; }).wait();
}

int twice(int x) { return 2 * x; }

int other_default(sycl::queue &q) {
  int *x = sycl::malloc_shared<int>(1, q);
  q.submit([&](sycl::handler &h) {
     h.single_task([=](sycl::kernel_handler k) { *x = k.get_specialization_constant<setting>(); });
   }).wait();
  return *x;
}
