// Between arrays of three axes. The range has the first two as one, and `middle` is the second's
// length. Steps count elements.

using target_t = TARGET;

SYCL_KERNEL void copy(sycl::id<2> i, long middle,
                      target_t *to, long to_start, long to_0, long to_1, long to_2,
                      const SOURCE *from, long from_start, long from_0, long from_1, long from_2) {
  const long row = i[0], outer = row < middle ? 0 : row / middle, inner = row - outer * middle;
  const long last = i[1];
  to += to_start + outer * to_0 + inner * to_1;
  from += from_start + outer * from_0 + inner * from_1;
  if (to_2 == 1 && from_2 == 1) to[last] = target_t(from[last]);
  else to[last * to_2] = target_t(from[last * from_2]);
}
