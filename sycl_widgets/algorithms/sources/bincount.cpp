// Counts each team's share of x into `tables`, which start as zeros. On a CPU, each team has a
// table to itself, and `merge` adds them up. A GPU's teams share one.
#include <sw/intel/team.hpp>

namespace team = sw::team;

SW_IN_TEAMS SYCL_KERNEL void tally(sycl::id<1> i, const ELEMENT *x, size_t n, size_t length,
                                   size_t bins, long *tables) {
  const size_t number = i[0] / team::size;
  const unsigned member = i[0] % team::size;
  const team::share own(number, length, n);
  const auto for_each_bin = [&](auto count) {
    // The test is for another thread that has written to x since its largest was found.
    team::for_each<team::size>(x, own.start + member, own.end, [&](unsigned, ELEMENT bin) {
      if (bin < bins) count(bin);
    });
  };
#if SW_LANES == 1
  long *table = tables + number * bins;
  for_each_bin([&](size_t bin) { ++table[bin]; });
#else
  constexpr unsigned most_local_bins = 8192;
  if (bins > most_local_bins)
    return for_each_bin([&](size_t bin) { team::add_atomically(tables + bin, 1l); });
  const auto seen = team::local<unsigned, most_local_bins>();
  for (unsigned bin = member; bin < bins; bin += team::size) seen[bin] = 0;
  team::meet<team::whole>();
  for_each_bin([&](unsigned bin) { team::count(seen + bin); });
  team::meet<team::whole>();
  for (unsigned bin = member; bin < bins; bin += team::size)
    if (seen[bin]) team::add_atomically(tables + bin, long(seen[bin]));
#endif
}

#if SW_LANES == 1
SYCL_KERNEL void merge(sycl::item<1> bin, const long *tables, size_t number, long *out) {
  long total = 0;
  for (size_t table = 0; table < number; ++table) total += tables[table * bin.get_range(0) + bin[0]];
  out[bin[0]] = total;
}
#endif
