// The portable product of every layout that has lanes. It assumes no warp size and uses no atomics.
#pragma once

#include "core/impl/Lamina_GpuTuning.hpp"
#include "formats/impl/Lamina_PatternChecks.hpp"
#include "kernels/spmv/impl/Lamina_EpiloguePass.hpp"
#include "kernels/spmv/impl/Lamina_HostSums.hpp"
#include "kernels/spmv/impl/Lamina_SortedSums.hpp"

namespace Lamina::Impl {

inline constexpr int lanes_per_product_team = GpuTuning::PortableProduct::threads;

// A team takes a run of lanes for N vectors. Teams on the same lanes are neighbours, so that all but the first find the
// matrix in the cache.
template <class Exec, class Layout, class Values, class V, class Epilogue, int N>
struct MultiplyLanes {
  using Sums = RegisterArray<V, N>;
  using Total = typename Epilogue::Total;
  using Loads = std::conditional_t<N == 1 && std::is_same_v<Layout, PackedLayout>, ReadOnceLoads, PlainLoads>;
  static constexpr int lanes = lanes_per_product_team;
  static constexpr int lanes_per_thread = on_host<Exec> ? lanes : 1;
  static constexpr int batch = N == 1 ? GpuTuning::PortableProduct::batch : 1;

  Layout layout;
  Values values;
  Product<V, Epilogue> product;
  int vector_groups;

  KOKKOS_FUNCTION std::size_t shared_bytes() const { return layout.shares_rows() ? lanes * sizeof(Sums) : 0; }

  KOKKOS_FORCEINLINE_FUNCTION void finish(const LanePlace& place, Index first_vector, const Sums& sums,
                                          Total& subtotal) const {
    for (int j = 0; j < N; ++j) {
      if (first_vector + j < product.vectors()) product.finish_lane(place, first_vector + j, sums.of[j], subtotal);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int block = N == 1 ? team.league_rank() : team.league_rank() / vector_groups;
    const Index first_lane = Index{block} * lanes;
    const Index first_vector = Index{team.league_rank() - block * vector_groups} * N;
    auto* shared = layout.shares_rows() ? static_cast<Sums*>(team.team_shmem().get_shmem(shared_bytes())) : nullptr;
    const auto gather = StridedGather<V, N>::from(product.x, first_vector);
    const bool needs_sums = product.needs_sums();
    // On a CPU the team is one thread, which sums all the lanes first, in the order in which their values lie.
    Sums sums[lanes_per_thread] = {};
    LanePlace places[lanes_per_thread];
    const bool one_thread = on_host<Exec> && !layout.coalesce;
    if constexpr (on_host<Exec>) {
      if (one_thread && needs_sums) sum_lanes(layout, values, gather, first_lane, lanes, sums);
    }

    Total subtotal{};
    const int first = team.team_rank() * lanes_per_thread;
    for (int i = 0; i < lanes_per_thread; ++i) {
      const auto lane = layout.lane(first_lane + first + i);
      if (!one_thread && lane.row >= 0 && needs_sums)
        lane.with_cursor(values, [&](auto cursor) { accumulate<batch, Loads>(cursor, gather, sums[i]); });
      places[i] = lane;
      if (lane.sharers == 1) {
        finish(lane, first_vector, sums[i], subtotal);
      } else if (shared != nullptr) {
        shared[first + i] = sums[i];
      }
    }

    if (shared != nullptr) {
      team.team_barrier();
      for (int i = 0; i < lanes_per_thread; ++i) {
        const LanePlace& place = places[i];
        if (place.sharers == 1 || !place.leads) continue;
        for (int other = 1; other < place.sharers; ++other) {
          for (int j = 0; j < N; ++j) sums[i].of[j] += shared[first + i + other * place.spacing].of[j];
        }
        finish(place, first_vector, sums[i], subtotal);
      }
    }
    if (N == 1 && product.total != nullptr) {
      subtotal = add_over_team(team, subtotal);
      if (team.team_rank() == 0) product.subtotals[block] = subtotal;
    }
  }
};

template <class Values, class V, class Epilogue>
struct MultiplySortedCopy {
  SortedCopy copy;
  Values values;
  Product<V, Epilogue> product;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    void* shared = team.team_shmem().get_shmem(copy.shared_bytes(sizeof(V)));
    auto subtotal =
        multiply_sorted_block<PlainLoads>(team, shared, copy, values, StridedGather<V, 1>::from(product.x, 0), product);
    if (product.total == nullptr) return;
    subtotal = add_over_team(team, subtotal);
    if (team.team_rank() == 0) product.subtotals[team.league_rank()] = subtotal;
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

template <class Exec, class V, class Epilogue>
void finish_product(const Exec& exec, const Splits& splits, const Product<V, Epilogue>& product) {
  for_each_team("Lamina::spmv::split_rows", exec, splits.count * product.vectors(), 0,
                FinishSplitRow<V, Epilogue>{splits, product});
  if (product.total == nullptr) return;
  for_each_team(
      "Lamina::spmv::total", exec, 1, 0,
      AddSubtotals<typename Epilogue::Total>{product.subtotals, product.blocks + splits.count, product.total});
}

template <int N, class Exec, class Layout, class Values, class V, class Epilogue>
void multiply_lanes(const Exec& exec, const Layout& layout, const Values& values, const Product<V, Epilogue>& product) {
  const auto groups = static_cast<int>(divide_up(product.vectors(), N));
  const MultiplyLanes<Exec, Layout, Values, V, Epilogue, N> body{layout, values, product, groups};
  constexpr int together = N == 1 && sizeof(typename Epilogue::Total) <= 8 && std::is_same_v<Layout, PackedLayout>
                               ? GpuTuning::PortableProduct::teams_together
                               : 0;
  for_each_team<lanes_per_product_team, together>("Lamina::spmv::portable", exec, product.blocks * groups,
                                                  body.shared_bytes(), body);
}

template <class Exec, class Layout, class Values, class V, class Epilogue>
void portable_product(const Exec& exec, const Layout& unscheduled, const Values& values, Product<V, Epilogue> product,
                      const Scratch& scratch) {
  const Layout layout = scheduled<Exec>(unscheduled);
  Scratch frame = scratch.nested();
  if constexpr (std::is_same_v<Layout, PackedLayout>) {
    using Tuning = GpuTuning::SortedProduct;
    const SortedCopy& copy = layout.sorted;
    const bool fits = copy.most_accumulators * Index{sizeof(V)} <= Tuning::portable_shared_bytes;
    if (layout.coalesce && copy.blocks > 0 && product.vectors() == 1 && fits) {
      product.reserve(frame, copy.blocks, copy.splits);
      for_each_team<Tuning::portable_threads, Tuning::portable_teams_together>(
          "Lamina::spmv::portable::sorted_copy", exec, copy.blocks, copy.shared_bytes(sizeof(V)),
          MultiplySortedCopy<Values, V, Epilogue>{copy, values.from(layout.lane_slots()), product});
      return finish_product(exec, copy.splits, product);
    }
  }
  product.reserve(frame, divide_up(layout.lanes(), lanes_per_product_team), layout.lane_splits());
  if (product.vectors() == 1) {
    multiply_lanes<1>(exec, layout, values, product);
  } else if constexpr (is_axpby<Epilogue>) {
    multiply_lanes<4>(exec, layout, values, product);
  }
  finish_product(exec, layout.lane_splits(), product);
}

#define LAMINA_PORTABLE_PRODUCT(Layout, Values, V) \
  template void portable_product(const DefaultExec&, const Layout&, const Values&, Product<V>, const Scratch&);
LAMINA_FOR_PRODUCTS(extern LAMINA_PORTABLE_PRODUCT)

}  // namespace Lamina::Impl
