#pragma once
#include <sycl/sycl.hpp>

SYCL_EXTERNAL int twice(int x);
int other_default(sycl::queue &q);
void other_namesakes(sycl::queue &q, int *x);
