// One pass of a stable radix sort, by the byte at `shift`. Each team counts the digits in its share,
// and then moves that share to where the counts of all say. WORD holds the bits of a number, which
// is a float if INFINITE is the bits of its infinity.
#include <sw/intel/team.hpp>

namespace team = sw::team;
using team::lanes;
using word_t = WORD;
using place_t = INDEX;

constexpr unsigned digits = 256;

// NaNs go last, and the two zeros are equal.
SW_INLINE unsigned digit_of(word_t bits, unsigned shift) {
  constexpr word_t sign = word_t(1) << (8 * sizeof(word_t) - 1);
  word_t key = SIGNED ? bits ^ sign : bits;
  if constexpr (INFINITE != 0) {
    const word_t magnitude = bits & ~sign, flip = word_t(0) - (bits >> (8 * sizeof(word_t) - 1));
    key = word_t(sign + ((magnitude ^ flip) - flip)) | (word_t(0) - (magnitude > word_t(INFINITE)));
  }
  return key >> shift & (digits - 1);
}

// `counts` has a row for each team. `sums` starts as zeros, and has one for each BUNCH of teams.
SW_IN_TEAMS SYCL_KERNEL void count(sycl::id<1> i, const word_t *x, size_t n, size_t length,
                                   unsigned shift, place_t *counts, place_t *sums) {
  const size_t number = i[0] / team::size;
  const unsigned member = i[0] % team::size;
  const team::share own(number, length, n);
  const auto seen = team::local<unsigned, digits>();
  for (unsigned d = member; d < digits; d += team::size) seen[d] = 0;
  team::meet<team::whole>();
  team::for_each<team::size>(x, own.start + member, own.end,
                             [&](unsigned, word_t bits) { team::count(seen + digit_of(bits, shift)); });
  team::meet<team::whole>();
  for (unsigned d = member; d < digits; d += team::size) {
    counts[number * digits + d] = seen[d];
    team::add_atomically(sums + number / BUNCH * digits + d, place_t(seen[d]));
  }
}

// With INDICES, each number takes its first position along. That is null before the first pass,
// and the last one leaves only `order`.
struct pass {
  const word_t *x;
  const place_t *positions;
  size_t n;
  word_t *out;
  place_t *positions_out;
  long *order;

  SW_INLINE place_t position(size_t j) const { return INDICES && positions ? positions[j] : j; }

  SW_INLINE void put(place_t place, word_t bits, place_t position) const {
    if (place >= n) return;  // another thread has written to x since it was counted
    if (INDICES && order) order[place] = position;
    else {
      out[place] = bits;
      if (INDICES) positions_out[place] = position;
    }
  }
};

#if SW_LANES > 1
// Sorts a tile in local memory first, so that neighbours write to neighbours. Each sub-group has a
// run of the tile. Each work-item looks after one digit, and `next` is where that goes on.
SW_INLINE void move_in_tiles(const pass &p, team::share own, unsigned shift, unsigned member,
                             place_t next) {
  constexpr unsigned runs = team::size / lanes, run = TILE / runs;
  const auto tile = team::local<word_t, TILE>();
  const auto tile_positions = team::local<place_t, INDICES ? TILE : 1>();
  const auto all_places = team::local<unsigned, runs * digits>();
  const auto distances = team::local<place_t, digits>();
  const unsigned lane = member % lanes, first = member / lanes * run;
  const auto places = all_places + member / lanes * digits;

  for (size_t start = own.start; start < own.end; start += TILE) {
    const word_t *x = p.x + start;
    const unsigned size = own.end - start < TILE ? own.end - start : TILE;
    const unsigned end = first + run < size ? first + run : size;
    for (unsigned d = lane; d < digits; d += lanes) places[d] = 0;
    team::meet<team::sub_group>();
    team::for_each<lanes>(x, first + lane, end,
                          [&](unsigned, word_t bits) { team::count(places + digit_of(bits, shift)); });
    team::meet<team::whole>();

    unsigned total = 0;
    for (unsigned r = 0; r < runs; ++r) total += all_places[r * digits + member];
    unsigned place = team::sum<team::whole, team::before>(total);
    distances[member] = next - place;
    next += total;
    for (unsigned r = 0; r < runs; ++r) {
      const unsigned count = all_places[r * digits + member];
      all_places[r * digits + member] = place;
      place += count;
    }
    team::meet<team::whole>();

#pragma nounroll
    for (unsigned row = first; row < end; row += lanes) {
      const unsigned j = row + lane < end ? row + lane : row;  // lanes beyond the end write nothing
      const word_t bits = x[j];
      const place_t position = p.position(start + j);
      const unsigned digit = digit_of(bits, shift);
      unsigned alike = end - row < lanes ? (1u << (end - row)) - 1 : -1;
#pragma unroll
      for (unsigned bit = 1; bit < digits; bit *= 2)
        alike &= team::ballot(digit & bit) ^ (digit & bit ? 0 : -1);
      const unsigned to = places[digit] + __builtin_popcount(alike & ((1u << lane) - 1));
      team::meet<team::sub_group>();
      if (alike >> lane == 1) places[digit] = to + 1;
      if (row + lane < end && to < TILE) {
        tile[to] = bits;
        if (INDICES) tile_positions[to] = position;
      }
      team::meet<team::sub_group>();
    }
    team::meet<team::whole>();
#pragma unroll 2
    for (unsigned j = member; j < size; j += team::size)
      p.put(distances[digit_of(tile[j], shift)] + j, tile[j], INDICES ? tile_positions[j] : 0);
  }
}
#endif

SW_IN_TEAMS SYCL_KERNEL void move(sycl::item<1> i, const word_t *x, const place_t *positions, size_t n,
                                  size_t length, unsigned shift, const place_t *counts,
                                  const place_t *sums, word_t *out, place_t *positions_out, long *order) {
  const size_t number = i[0] / team::size, bunches = (i.get_range(0) / team::size - 1) / BUNCH + 1;
  const unsigned member = i[0] % team::size;
  const team::share own(number, length, n);
  const pass p{x, positions, n, out, positions_out, order};
  const auto next = team::local<place_t, digits>();
  place_t lower = 0;
#pragma nounroll
  for (unsigned d = member; d < digits; d += team::size) {
    place_t all = 0, earlier = 0;
#pragma unroll 4
    for (size_t bunch = 0; bunch < bunches; ++bunch) {
      all += sums[bunch * digits + d];
      if (bunch + 1 == number / BUNCH) earlier = all;
    }
#pragma unroll 4
    for (size_t other = number / BUNCH * BUNCH; other < number; ++other)
      earlier += counts[other * digits + d];
    next[d] = lower + team::sum<team::whole, team::before>(all) + earlier;
    lower += all;
  }
#if SW_LANES > 1
  move_in_tiles(p, own, shift, member, next[member]);
#else
  for (size_t j = own.start; j < own.end; ++j) p.put(next[digit_of(x[j], shift)]++, x[j], p.position(j));
#endif
}
