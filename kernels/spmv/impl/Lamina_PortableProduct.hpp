// The portable product of every layout that has lanes. It assumes no warp size and uses no atomics.
#pragma once

#include "formats/impl/Lamina_PatternChecks.hpp"
#include "kernels/spmv/impl/Lamina_EpiloguePass.hpp"
#include "kernels/spmv/impl/Lamina_HostSums.hpp"

namespace Lamina::Impl {

// A team takes lanes_per_team lanes for N vectors. Teams on the same lanes are neighbours, so that all but the first
// find the matrix in the cache.
template <class Exec, class Layout, class Values, class V, class Epilogue, int N>
struct MultiplyLanes {
  using Sums = RegisterArray<V, N>;
  using Total = typename Epilogue::Total;

  Layout layout;
  Values values;
  Product<V, Epilogue> product;
  int vector_groups;

  KOKKOS_FUNCTION std::size_t shared_bytes() const { return layout.shares_rows() ? lanes_per_team * sizeof(Sums) : 0; }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const LanePlace& place, Index first_vector, const Sums& sums,
                                          Total& subtotal) const {
    for (int j = 0; j < N; ++j) {
      if (first_vector + j < product.vectors()) product.finish_lane(place, first_vector + j, sums.of[j], subtotal);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = N == 1 ? team.league_rank() : team.league_rank() / vector_groups;
    const Index first_lane = Index{block} * lanes_per_team;
    const Index first_vector = Index{team.league_rank() - block * vector_groups} * N;
    auto* shared = layout.shares_rows() ? static_cast<Sums*>(team.team_shmem().get_shmem(shared_bytes())) : nullptr;
    const auto gather = StridedGather<V, N>::from(product.x, first_vector);
    const bool needs_sums = product.needs_sums();
    // On a CPU the team is one thread, which sums all the lanes first, in the order in which their values lie.
    [[maybe_unused]] Sums in_one_thread[on_host<Exec> ? lanes_per_team : 1] = {};
    const bool one_thread = on_host<Exec> && !layout.coalesce;
    if constexpr (on_host<Exec>) {
      if (one_thread && needs_sums) sum_lanes(layout, values, gather, first_lane, lanes_per_team, in_one_thread);
    }

    Total subtotal{};
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, lanes_per_team), [&](int i) {
      const auto lane = layout.lane(first_lane + i);
      Sums sums{};
      if (one_thread) {
        sums = in_one_thread[on_host<Exec> ? i : 0];
      } else if (lane.row >= 0 && needs_sums) {
        lane.with_cursor(values, [&](auto cursor) { accumulate<N == 1 ? 4 : 1, PlainLoads>(cursor, gather, sums); });
      }
      if (lane.sharers == 1) finish(lane, first_vector, sums, subtotal);
      if (shared != nullptr) shared[i] = sums;
    });

    if (shared != nullptr) {
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, lanes_per_team), [&](int i) {
        const auto lane = layout.lane(first_lane + i);
        if (lane.sharers == 1 || !lane.leads) return;
        Sums sums = shared[i];
        for (int other = 1; other < lane.sharers; ++other) {
          for (int j = 0; j < N; ++j) sums.of[j] += shared[i + other * lane.spacing].of[j];
        }
        finish(lane, first_vector, sums, subtotal);
      });
    }
    if (N == 1 && product.total != nullptr) {
      subtotal = add_over_team(team, subtotal);
      if (team.team_rank() == 0) product.subtotals[block] = subtotal;
    }
  }
};

template <class V, class Epilogue>
struct FinishSplitRow {
  Splits splits;
  Product<V, Epilogue> product;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index number = team.league_rank() % splits.count;
    const Index vector = team.league_rank() / splits.count;
    const SplitRow split = splits.rows[number];
    const V* parts = product.parts + vector * product.part_count + split.first_part;
    const V sum = team_sum<V>(team, split.parts, [&](Index i) { return parts[i]; });
    if (team.team_rank() == 0) product.finish_split_row(number, split.row, vector, sum);
  }
};

template <int N, class Exec, class Layout, class Values, class V, class Epilogue>
void multiply_lanes(const Exec& exec, const Layout& layout, const Values& values, const Product<V, Epilogue>& product) {
  const auto groups = static_cast<int>(divide_up(product.vectors(), N));
  const MultiplyLanes<Exec, Layout, Values, V, Epilogue, N> body{layout, values, product, groups};
  for_each_team("Lamina::spmv::portable", exec, product.blocks * groups, body.shared_bytes(), body);
}

template <class Exec, class Layout, class Values, class V, class Epilogue>
void portable_product(const Exec& exec, const Layout& unscheduled, const Values& values, Product<V, Epilogue> product,
                      const Scratch& scratch) {
  const Layout layout = scheduled<Exec>(unscheduled);
  const Splits splits = layout.lane_splits();
  Scratch frame = scratch.nested();
  product.reserve(frame, divide_up(layout.lanes(), lanes_per_team), splits);
  if (product.vectors() == 1) {
    multiply_lanes<1>(exec, layout, values, product);
  } else if constexpr (is_axpby<Epilogue>) {
    multiply_lanes<4>(exec, layout, values, product);
  }
  for_each_team("Lamina::spmv::split_rows", exec, splits.count * product.vectors(), 0,
                FinishSplitRow<V, Epilogue>{splits, product});
  if (product.total == nullptr) return;
  for_each_team(
      "Lamina::spmv::total", exec, 1, 0,
      AddSubtotals<typename Epilogue::Total>{product.subtotals, product.blocks + splits.count, product.total});
}

#define LAMINA_PORTABLE_PRODUCT(Layout, Values, V) \
  template void portable_product(const DefaultExec&, const Layout&, const Values&, Product<V>, const Scratch&);
LAMINA_FOR_PRODUCTS(extern LAMINA_PORTABLE_PRODUCT)

}  // namespace Lamina::Impl
