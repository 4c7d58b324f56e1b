// Conjugate gradients for a banded matrix: 2.5 on its diagonal, and -1 on either side.

SYCL_KERNEL void multiply(sycl::id<1> i, sw::view<const double> p, sw::view<double> ap,
                          sw::reducer<double> pap) {
  const double left = i > 0 ? p[i - 1] : 0, right = i + 1 < p.size() ? p[i + 1] : 0;
  ap[i] = 2.5 * p[i] - left - right;
  pap += p[i] * ap[i];
}

SYCL_KERNEL void advance(sycl::id<1> i, double rr, double pap, sw::view<const double> p,
                         sw::view<const double> ap, sw::view<double> x, sw::view<double> r,
                         sw::reducer<double> next_rr) {
  x[i] += rr / pap * p[i];
  r[i] -= rr / pap * ap[i];
  next_rr += r[i] * r[i];
}

SYCL_KERNEL void turn(sycl::id<1> i, double rr, double next_rr, sw::view<const double> r,
                      sw::view<double> p) {
  p[i] = r[i] + next_rr / rr * p[i];
}
