// The portable product of every layout that has lanes. It assumes no warp size and uses no atomics.
#pragma once

#include "core/impl/Lamina_Teams.hpp"
#include "formats/impl/Lamina_PatternChecks.hpp"
#include "kernels/spmv/impl/Lamina_HostSums.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl {

// A team takes lanes_per_team lanes for N vectors. Teams on the same lanes are neighbours, and meet in the cache.
template <class Exec, class Layout, class Value, class V, int N>
struct MultiplyLanes {
  using Sums = RegisterArray<V, N>;

  Layout layout;
  const Value* values;
  Product<V> product;
  int vector_groups;

  KOKKOS_FUNCTION bool needs_shared() const { return layout.shares_rows() || product.dot != nullptr; }
  KOKKOS_FUNCTION static std::size_t shared_bytes() { return lanes_per_team * sizeof(Sums); }

  // Leaves the row's term of the dot product in sums.of[0].
  KOKKOS_FORCEINLINE_FUNCTION void store_row(const LanePlace& place, Index first_vector, Sums& sums) const {
    for (int j = 0; j < N; ++j) {
      if (first_vector + j < product.vectors()) sums.of[j] = product.store_row(place, first_vector + j, sums.of[j]);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = N == 1 ? team.league_rank() : team.league_rank() / vector_groups;
    const Index first_lane = Index{block} * lanes_per_team;
    const Index first_vector = Index{team.league_rank() - block * vector_groups} * N;
    auto* shared = needs_shared() ? static_cast<Sums*>(team.team_shmem().get_shmem(shared_bytes())) : nullptr;
    const auto gather = StridedGather<V, N>::from(product.x, first_vector);
    const bool multiplies = product.multiplies();
    [[maybe_unused]] Sums in_one_thread[on_host<Exec> ? lanes_per_team : 1] = {};
    const bool one_thread = on_host<Exec> && !layout.coalesce;
    if constexpr (on_host<Exec>) {
      if (one_thread && multiplies) sum_lanes(layout, values, gather, first_lane, lanes_per_team, in_one_thread);
    }

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, lanes_per_team), [&](int i) {
      const auto lane = layout.lane(first_lane + i);
      Sums sums{};
      if (one_thread) {
        sums = in_one_thread[on_host<Exec> ? i : 0];
      } else if (lane.row >= 0 && multiplies) {
        lane.with_cursor(values, [&](auto cursor) { accumulate<N == 1 ? 4 : 1, PlainLoads>(cursor, gather, sums); });
      }
      if (lane.sharers == 1) store_row(lane, first_vector, sums);
      if (shared != nullptr) shared[i] = sums;
    });
    if (shared == nullptr) return;

    if (layout.shares_rows()) {
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, lanes_per_team), [&](int i) {
        const auto lane = layout.lane(first_lane + i);
        if (lane.sharers == 1 || !lane.leads) return;
        Sums sums = shared[i];
        for (int other = 1; other < lane.sharers; ++other) {
          Sums& share = shared[i + other * lane.spacing];
          for (int j = 0; j < N; ++j) sums.of[j] += share.of[j];
          share.of[0] = V{};
        }
        store_row(lane, first_vector, sums);
        shared[i].of[0] = sums.of[0];
      });
    }
    if (N == 1 && product.dot != nullptr) {
      team.team_barrier();
      const V term = team_sum<V>(team, lanes_per_team, [&](Index i) { return shared[i].of[0]; });
      if (team.team_rank() == 0) product.dot_terms[block] = term;
    }
  }
};

template <class V>
struct FinishSplitRow {
  Splits splits;
  Product<V> product;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index number = team.league_rank() % splits.count;
    const Index vector = team.league_rank() / splits.count;
    const SplitRow split = splits.rows[number];
    const V* parts = product.parts + vector * product.part_count + split.first_part;
    const V sum = team_sum<V>(team, split.parts, [&](Index i) { return parts[i]; });
    if (team.team_rank() != 0) return;
    const V term = product.finish(split.row, vector, sum);
    if (product.dot != nullptr) product.dot_terms[product.blocks + number] = term;
  }
};

template <class V>
struct SumDotTerms {
  const V* terms;
  Index count;
  V* dot;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const V sum = team_sum<V>(team, count, [&](Index i) { return terms[i]; });
    if (team.team_rank() == 0) *dot = sum;
  }
};

template <int N, class Exec, class Layout, class Value, class V>
void multiply_lanes(const Exec& exec, const Layout& layout, const Value* values, const Product<V>& product) {
  const MultiplyLanes<Exec, Layout, Value, V, N> body{layout, values, product,
                                                      static_cast<int>(divide_up(product.vectors(), N))};
  for_each_team("Lamina::spmv::portable", exec, product.blocks * body.vector_groups,
                body.needs_shared() ? body.shared_bytes() : 0, body);
}

template <class Exec, class Layout, class Value, class V>
void portable_product(const Exec& exec, const Layout& unscheduled, const Value* values, Product<V> product,
                      const Scratch& scratch) {
  const Layout layout = scheduled<Exec>(unscheduled);
  const Splits splits = layout.lane_splits();
  Scratch frame = scratch.nested();
  product.reserve(frame, divide_up(layout.lanes(), lanes_per_team), splits);
  if (product.vectors() == 1) {
    multiply_lanes<1>(exec, layout, values, product);
  } else {
    multiply_lanes<4>(exec, layout, values, product);
  }
  for_each_team("Lamina::spmv::split_rows", exec, splits.count * product.vectors(), 0,
                FinishSplitRow<V>{splits, product});
  if (product.dot != nullptr) {
    for_each_team("Lamina::spmv::dot", exec, 1, 0,
                  SumDotTerms<V>{product.dot_terms, product.blocks + splits.count, product.dot});
  }
}

#define LAMINA_PORTABLE_PRODUCT(Layout, Value, V) \
  template void portable_product(const DefaultExec&, const Layout&, const Value*, Product<V>, const Scratch&);
#define LAMINA_DECLARE(Layout, Value, V) extern LAMINA_PORTABLE_PRODUCT(Layout, Value, V)
LAMINA_FOR_LANE_PRODUCTS(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
