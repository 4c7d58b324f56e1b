// Prints a line for each workload: its name, its best time in seconds, and a checksum.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <numeric>
#include <random>
#include <sycl/sycl.hpp>
#include <vector>

template <class Work> void report(const char *name, Work work) {
  double best = 1e9;
  volatile double checksum = 0;  // or only the last turn would have to be worked out
  for (int turn = 0; turn < 6; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    checksum = work();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count());
  }
  std::printf("%s\t%g\t%.4g\n", name, best, double(checksum));
}

int main(int argc, char **) {
  const size_t n = size_t(argc) << 22, side = 384 * argc;  // unknown to the compiler
  sycl::queue q;
  float *x = sycl::malloc_shared<float>(n, q), *y = sycl::malloc_shared<float>(n, q);
  double *total = sycl::malloc_shared<double>(1, q);
  std::mt19937 random;
  std::generate_n(x, n, [&] { return random() % 1000 / 1000.f; });

  report("host: sort", [&] {
    std::vector<float> copy(x, x + n / 16);
    std::sort(copy.begin(), copy.end());
    return copy[copy.size() / 2];
  });
  report("host: map", [&] {
    std::map<int, int> counts;
    for (size_t i = 0; i < n / 16; ++i) ++counts[int(x[i] * 1000)];
    return counts[7];
  });
  report("host: matrix product", [&] {
    std::vector<float> c(side * side);
    for (size_t i = 0; i < side; ++i)
      for (size_t k = 0; k < side; ++k)
        for (size_t j = 0; j < side; ++j) c[i * side + j] += x[i * side + k] * x[k * side + j];
    return std::accumulate(c.begin(), c.end(), 0.0);
  });
  report("host: sines", [&] {
    double sum = 0;
    for (size_t i = 0; i < n / 4; ++i) sum += std::sin(double(x[i]));
    return sum;
  });

  report("kernel: maths", [&] {
    q.parallel_for(n, [=](sycl::id<1> i) { y[i] = sycl::exp(x[i]) * sycl::cos(x[i]); }).wait();
    return y[9];
  });
  report("kernel: stencil behind an if", [&] {
    for (int step = 0; step < 5; ++step)
      q.parallel_for(sycl::nd_range<1>{n, 256}, [=](sycl::nd_item<1> item) {
         const size_t i = item.get_global_id(0);
         if (i < n - 2) y[i] = x[i] + x[i + 1] + x[i + 2];
       }).wait();
    return y[9];
  });
  report("kernel: matrix product", [&] {
    q.parallel_for(sycl::range<2>{side, side}, [=](sycl::id<2> at) {
       float sum = 0;
       for (size_t k = 0; k < side; ++k) sum += x[at[0] * side + k] * x[k * side + at[1]];
       y[at[0] * side + at[1]] = sum;
     }).wait();
    return y[5];
  });
  report("kernel: reduction", [&] {
    *total = 0;
    q.parallel_for(sycl::range<1>{n}, sycl::reduction(total, sycl::plus<>()),
                   [=](sycl::id<1> i, auto &sum) { sum += x[i]; })
        .wait();
    return *total;
  });
  report("kernel: 1,000 launches", [&] {
    for (int launch = 0; launch < 1000; ++launch) q.single_task([=] { y[0] = launch; }).wait();
    return y[0];
  });
}
