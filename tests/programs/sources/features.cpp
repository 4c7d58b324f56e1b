// One function for each feature of SYCL 2020. Its argument says which to run.
#include <cassert>
#include <cmath>
#include <iostream>
#include <map>
#include <numeric>
#include <string>
#include <sycl/sycl.hpp>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

sycl::queue q;  // made before main, so the kernels must be known by then

template <class T> T *shared(size_t count) {
  T *data = sycl::malloc_shared<T>(count, q);
  q.fill(data, T{}, count).wait();
  return data;
}

template <class Values> void print(const Values &values, size_t count) {
  for (size_t i = 0; i < count; ++i) std::cout << values[i] << ' ';
}

class named;

void lambdas() {
  int *x = shared<int>(3);
  q.parallel_for<named>(3, [=](sycl::id<1> i) { x[i] = i * 10; }).wait();
  q.single_task([=] { x[0] = 7; }).wait();
  print(x, 3);
}

template <class T> struct scale {
  T *data, factor;
  [[sycl::reqd_work_group_size(2)]] void operator()(sycl::nd_item<1> item) const {
    data[item.get_global_id(0)] = factor * item.get_local_range(0);
  }
};

void functors() {
  float *x = shared<float>(4);
  q.parallel_for(sycl::nd_range<1>{4, 2}, scale<float>{x, 1.25f}).wait();
  print(x, 4);
  try {
    q.parallel_for(sycl::nd_range<1>{4, 4}, scale<float>{x, 1}).wait();
  } catch (const sycl::exception &error) {
    std::cout << (error.code() == sycl::errc::nd_range ? "refused" : error.what());
  }
}

void buffers() {
  std::vector<int> values{1, 2, 3, 4};
  {
    sycl::buffer data{values};
    q.submit([&](sycl::handler &h) {
      sycl::accessor all{data, h, sycl::read_write};
      sycl::local_accessor<int> tile{4, h};
      h.parallel_for(sycl::nd_range<1>{4, 4}, [=](sycl::nd_item<1> item) {
        const size_t i = item.get_local_id(0);
        tile[i] = all[i];
        sycl::group_barrier(item.get_group());
        all[i] = tile[3 - i];
      });
    });
  }
  print(values, 4);
}

void events() {
  int given = 20, got = 0, *on_device = sycl::malloc_device<int>(1, q);
  const auto copied = q.copy(&given, on_device, 1);
  const auto doubled = q.single_task(copied, [=] { *on_device = 2 * *on_device + 2; });
  const auto back = q.copy(on_device, &got, 1, doubled);
  q.submit([&](sycl::handler &h) {
     h.depends_on(back);
     h.host_task([&] { std::cout << "the host task saw " << got; });
   }).wait();
}

void reductions() {
  long *total = shared<long>(1);
  q.parallel_for(sycl::range<1>{1000}, sycl::reduction(total, sycl::plus<>()),
                 [=](sycl::id<1> i, auto &sum) { sum += i; })
      .wait();
  print(total, 1);
}

void streams() {
  q.submit([&](sycl::handler &h) {
     sycl::stream out{256, 64, h};
     h.single_task([=] { out << "from a kernel " << 6 * 7 << sycl::endl; });
   }).wait();
}

struct settings {
  char letter;  // padding follows
  float weight;
  bool on;
};
constexpr sycl::specialization_id<int> width{3};
constexpr sycl::specialization_id<settings> how{settings{'a', 0.5f, true}};
class specialised;

sycl::event read_constants(float *x, const std::function<void(sycl::handler &)> &prepare) {
  return q.submit([&](sycl::handler &h) {
    prepare(h);
    h.single_task<specialised>([=](sycl::kernel_handler constants) {
      const settings given = constants.get_specialization_constant<how>();
      x[0] = constants.get_specialization_constant<width>();
      x[1] = given.letter, x[2] = given.weight, x[3] = given.on;
    });
  });
}

void constants() {
  float *x = shared<float>(4);
  read_constants(x, [](sycl::handler &) {}).wait();
  print(x, 4);
  read_constants(x, [](sycl::handler &h) {
    h.set_specialization_constant<how>({'b', -8.25f, false});
    std::cout << h.get_specialization_constant<width>() << ' ';
  }).wait();
  print(x, 4);
}

void bundles() {
  const auto id = sycl::get_kernel_id<specialised>();
  auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(q.get_context(), {id});
  input.set_specialization_constant<width>(70000);
  const auto built = sycl::build(input);
  float *x = shared<float>(4);
  read_constants(x, [&](sycl::handler &h) { h.use_kernel_bundle(built); }).wait();
  std::cout << built.has_kernel(id) << ' ' << built.get_specialization_constant<how>().letter << ' ';
  print(x, 4);
}

experimental::device_global<int> counter;

void device_globals() {
  int value = 40;
  q.copy(&value, counter).wait();
  for (int i = 0; i < 2; ++i) q.single_task([] { counter += 1; }).wait();
  q.copy(counter, &value).wait();
  std::cout << value;
}

void hierarchy() {
  int *x = shared<int>(4);
  q.submit([&](sycl::handler &h) {
     h.parallel_for_work_group(sycl::range<1>{2}, sycl::range<1>{2}, [=](sycl::group<1> group) {
       const int base = 10 * group.get_group_id(0);
       group.parallel_for_work_item(
           [&](sycl::h_item<1> item) { x[item.get_global_id(0)] = base + item.get_local_id(0); });
     });
   }).wait();
  print(x, 4);
}

void numbers() {
  double *x = shared<double>(4);
  x[3] = 1e16;
  q.single_task([=] {
     x[0] = std::sqrt(x[0] + 6.25);
     x[1] = sycl::half(x[0]) + sycl::half(1);
     x[2] = sycl::ext::oneapi::bfloat16(float(x[0]) + 0.001f);
     x[3] = (x[3] + 1) - x[3];  // fast maths would make it 1
   }).wait();
  print(x, 4);
}

// The CPU driver, left to itself, runs the wrong work-items for such a test.
void first_tests() {
  int *x = shared<int>(64);
  for (const int k : {40, 5})
    q.parallel_for(sycl::nd_range<1>{64, 16}, [=, n = 20](sycl::nd_item<1> item) {
       const int i = item.get_global_id(0);
       if (i < n && i == k) x[i] += 1;
     }).wait();
  std::cout << std::accumulate(x, x + 64, 0) << ' ' << x[5];
}

auto square = [](int n) { return n * n; };
constexpr auto negate = [](int n) { return -n; };

template <class Function> int applied(Function function, int n) {
  int *x = shared<int>(1);
  q.single_task([=] { *x = function(n); }).wait();
  return *x;
}

void global_lambdas() { std::cout << applied(square, 3) << ' ' << applied(negate, 9); }

void compiler_macros() {
  const auto is_ours = [](int version) { return version == __INTEL_LLVM_COMPILER; };
  std::cout << applied(is_ours, __INTEL_LLVM_COMPILER);
}

void assertion() {
  int *x = shared<int>(1);
  q.single_task([=] { assert(*x == 1); }).wait();
}

void hidden() {
#ifndef __SYCL_DEVICE_ONLY__
  q.single_task([] {}).wait();
#endif
}

int main(int, char **argv) {
#define ENTRY(name) {#name, name}
  const std::map<std::string, void (*)()> all{
      ENTRY(lambdas),   ENTRY(functors),  ENTRY(buffers),     ENTRY(events),
      ENTRY(reductions), ENTRY(streams),  ENTRY(constants),   ENTRY(bundles),
      ENTRY(hierarchy), ENTRY(numbers),   ENTRY(first_tests), ENTRY(device_globals),
      ENTRY(assertion), ENTRY(hidden),   ENTRY(global_lambdas), ENTRY(compiler_macros)};
  all.at(argv[1])();
}
