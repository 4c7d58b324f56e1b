// A sub-group adds up the weights of each bin. Atomic sums of floats would differ from run to run.
// `order` sorts the bins' numbers, and `ends` are the running sums of their counts.
#include <sw/intel/team.hpp>

namespace team = sw::team;

SW_IN_TEAMS SYCL_KERNEL void weigh(sycl::id<1> i, const ELEMENT *weights, size_t n, const long *order,
                                   const long *ends, double *out) {
  const size_t bin = i[0] / team::lanes, start = bin ? ends[bin - 1] : 0;
  double own = 0;
  team::for_each<team::lanes>(order, start + i[0] % team::lanes, ends[bin], [&](unsigned, size_t j) {
    if (j < n) own += double(weights[j]);
  });
  out[bin] = team::sum<team::sub_group, team::total>(own);
}
