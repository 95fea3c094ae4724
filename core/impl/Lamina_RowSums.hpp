// Sums over the rows of tall operands, in a fixed order and with no atomics.
#pragma once

#include "core/impl/Lamina_Teams.hpp"

namespace Lamina::Impl {

// A Terms type has `groups` independent sets of `count` Numbers. For a group, load(group, row) reads a row's data,
// add(data, sums) adds it, and store(group, sums) takes the totals. It may replace what these defaults do.
template <class N, int Count, bool TakesMaximum = false>
struct TermsOf {
  using Number = N;
  static constexpr int count = Count;
  static constexpr bool takes_maximum = TakesMaximum;

  KOKKOS_FUNCTION bool is_wanted() const { return true; }

  // Returns true if it has added these rows in a faster way.
  bool add_on_host(Index /*group*/, Index /*first*/, Index /*last*/, Number* /*sums*/) const { return false; }
};

template <class Terms, bool OnHost>
struct SumRows {
  using Number = typename Terms::Number;
  static constexpr int batch = Terms::count > 8   ? 1
                               : Terms::count > 3 ? 4
                                                  : 8;  // rows whose loads are in flight together

  Terms terms;
  Index rows;
  Index groups;
  Index parts;
  Index part_rows;
  Number* partial_sums;
  bool adds_parts = false;

  KOKKOS_FUNCTION static void join(Number* sums, const Number* more) {
    for (int i = 0; i < Terms::count; ++i)
      sums[i] = Terms::takes_maximum ? larger(sums[i], more[i]) : sums[i] + more[i];
  }

  template <class Team>
  KOKKOS_FUNCTION void add_rows(const Team& team, Index group, Index part, Number* sums) const {
    const Index first = part * part_rows;
    const Index last = smaller(rows, first + part_rows);
#ifndef LAMINA_COMPILING_FOR_DEVICE
    if constexpr (OnHost) {
      if (terms.add_on_host(group, first, last, sums)) return;
      // One thread has all the rows, and the rounding errors of a long chain of additions would add up.
      for (Index start = first; start < last; start += 128) {
        Number own[Terms::count] = {};
        for (Index row = start; row < smaller(last, start + 128); ++row) terms.add(terms.load(group, row), own);
        join(sums, own);
      }
      return;
    }
#endif
    const Index step = team.team_size();
    for (Index row = first + team.team_rank(); row < last; row += batch * step) {
      decltype(terms.load(0, 0)) data[batch] = {};
      LAMINA_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (row + b * step < last) data[b] = terms.load(group, row + b * step);
      }
      LAMINA_UNROLL
      for (int b = 0; b < batch; ++b) terms.add(data[b], sums);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (!terms.is_wanted()) return;
    const Index group = team.league_rank() % groups;
    const Index part = team.league_rank() / groups;
    Number* const of_group = partial_sums + (parts == 1 ? 0 : group * parts * Terms::count);
    Number sums[Terms::count] = {};
    if (adds_parts) {
      for (Index other = team.team_rank(); other < parts; other += team.team_size()) {
        join(sums, of_group + other * Terms::count);
      }
    } else {
      add_rows(team, group, part, sums);
    }
    LAMINA_UNROLL
    for (int i = 0; i < Terms::count; ++i) {
      Number own = sums[i];
      team.team_reduce(std::conditional_t<Terms::takes_maximum, Kokkos::Max<Number>, Kokkos::Sum<Number>>(own));
      sums[i] = own;
    }
    if (team.team_rank() != 0) return;
    if (adds_parts || parts == 1) return terms.store(group, sums);
    for (int i = 0; i < Terms::count; ++i) of_group[part * Terms::count + i] = sums[i];
  }
};

template <class Exec, class Terms>
void sum_rows(const char* label, const Exec& exec, const Scratch& scratch, Index rows, Index groups,
              const Terms& terms) {
  if (groups == 0) return;
  // Enough parts to fill the machine, and to keep every chain of additions short.
  const Index most_parts = on_host<Exec> ? 256 : larger<Index>(64, 4096 / groups);
  const Index room = larger<Index>(1, (Index{1} << 22) / (groups * Terms::count));
  const Index part_rows = round_up(larger<Index>(1, divide_up(rows, smaller(most_parts, room))), 2048);
  const Index parts = larger<Index>(1, divide_up(rows, part_rows));
  Scratch frame = scratch.nested();
  auto* partial_sums = frame.get<typename Terms::Number>(parts == 1 ? 0 : groups * parts * Terms::count);
  SumRows<Terms, on_host<Exec>> body{terms, rows, groups, parts, part_rows, partial_sums};
  for_each_team(label, exec, groups * parts, 0, body);
  body.adds_parts = true;
  if (parts > 1) for_each_team(label, exec, groups, 0, body);
}

}  // namespace Lamina::Impl
