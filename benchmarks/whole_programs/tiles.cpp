#include <iostream>
#include <sycl/sycl.hpp>
#include <vector>

int main() {
  constexpr size_t n = 64, tile = 8;
  std::vector<float> a(n * n, 1), b(n * n, 1), c(n * n);
  {
    sycl::queue q;
    const sycl::range<2> square{n, n};
    sycl::buffer<float, 2> a_buffer{a.data(), square}, b_buffer{b.data(), square};
    sycl::buffer<float, 2> c_buffer{c.data(), square};
    q.submit([&](sycl::handler &h) {
      sycl::accessor left{a_buffer, h, sycl::read_only}, right{b_buffer, h, sycl::read_only};
      sycl::accessor out{c_buffer, h, sycl::write_only};
      sycl::local_accessor<float, 2> near{{tile, tile}, h};
      h.parallel_for(sycl::nd_range<2>{square, {tile, tile}}, [=](sycl::nd_item<2> item) {
        const size_t i = item.get_global_id(0), j = item.get_global_id(1);
        float sum = 0;
        for (size_t start = 0; start < n; start += tile) {
          near[i % tile][j % tile] = left[i][start + j % tile];
          sycl::group_barrier(item.get_group());
          for (size_t k = 0; k < tile; ++k) sum += near[i % tile][k] * right[start + k][j];
          sycl::group_barrier(item.get_group());
        }
        out[i][j] = sum - n + EDIT;
      });
    });
  }
  std::cout << c[0] << "\n";
}
