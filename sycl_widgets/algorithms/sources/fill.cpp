// Its axes are those of copy.cpp.

SYCL_KERNEL void fill(sycl::id<2> i, long middle,
                      TARGET *to, long to_start, long to_0, long to_1, long to_2, TARGET value) {
  const long row = i[0], outer = row < middle ? 0 : row / middle, inner = row - outer * middle;
  to[to_start + outer * to_0 + inner * to_1 + long(i[1]) * to_2] = value;
}
