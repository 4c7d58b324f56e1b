#pragma once
#include <sycl/sycl.hpp>

SYCL_EXTERNAL int twice(int x);
int other_default(sycl::queue &q);
