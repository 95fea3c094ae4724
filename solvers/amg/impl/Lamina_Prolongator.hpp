// The prolongator is the tentative one after a step of Jacobi's method: P = (I - weight A) Q. A row reaches only the
// aggregates that its node is strongly coupled to, or else the coarse matrices would fill up.
#pragma once

#include "solvers/amg/impl/Lamina_Tentative.hpp"

namespace Lamina::Impl {

// Lists the aggregates that a node is strongly coupled to, each once and in rising order.
struct ListReached {
  CsrLayout graph;
  const std::int32_t* aggregate_of;
  bool is_smoothed;     // if not, a node reaches only its own aggregate
  std::int32_t* found;  // these two have a place for each edge
  std::int32_t* lists;
  Indices counts;

  KOKKOS_FUNCTION void operator()(Index node) const {
    const Index begin = graph.row_map[node], end = graph.row_map[node + 1];
    for (Index edge = begin; edge < end; ++edge)
      found[edge] = aggregate_of[is_smoothed ? graph.columns.narrow()[edge] : node];
    // The lists are so short that a search for each next member is faster than a sort. As an unsigned number, the
    // distance to an earlier member or to `none` is huge.
    Index count = 0;
    for (std::uint32_t least = 0;; ++count) {
      std::uint32_t distance = UINT32_MAX;
      for (Index edge = begin; edge < end; ++edge)
        distance = smaller(distance, static_cast<std::uint32_t>(found[edge]) - least);
      if (distance > INT32_MAX) break;
      lists[begin + count] = static_cast<std::int32_t>(least + distance);
      least += distance + 1;
    }
    counts.set(node, count);
  }
};

// Each aggregate that a node reaches gives a block, of a row for each unknown and a column for each mode. Waits.
template <class Exec, class W>
LAMINA_HOLDS_LAMBDAS CsrLayout prolongator_pattern(const Exec& exec, Arena& arrays, const AmgLevel<W>& level,
                                                   const Aggregates& aggregates, const CsrLayout& graph,
                                                   bool is_smoothed) {
  Arena temporary = arrays.sibling();
  auto* const lists = temporary.allocate<std::int32_t>("Lamina::amg::reached", 2 * graph.nnz);
  const Indices starts = temporary.allocate_indices("Lamina::amg::reached", graph.rows + 1, graph.nnz);
  for_each_index("Lamina::amg::reached", exec, graph.rows,
                 ListReached{graph, aggregates.of_node, is_smoothed, lists + graph.nnz, lists, starts});
  const Index height = level.node_size, width = level.modes.cols;
  const CsrLayout P = allocate_pattern(arrays, level.A.csr.rows, aggregates.count() * width,
                                       lengths_to_offsets(exec, starts, graph.rows) * height * width);
  for_each_index(
      "Lamina::amg::prolongator_pattern", exec, graph.rows, KOKKOS_LAMBDA(Index node) {
        const std::int32_t* const list = lists + graph.row_map[node];
        const Index count = starts[node + 1] - starts[node];
        Index entry = starts[node] * height * width;
        for (Index row = node * height; row < (node + 1) * height; ++row) {
          P.row_map.set(row, entry);
          for (Index block = 0; block < count; ++block) {
            for (Index j = 0; j < width; ++j) P.columns.set(entry++, list[block] * width + j);
          }
        }
        if (node + 1 == graph.rows) P.row_map.set(P.rows, entry);
      });
  fence(exec);
  return P;
}

// Computes a row of P. The terms that its pattern has no place for go to the row's own aggregate, in such a way that P
// still takes the coarse modes to the smoothed fine ones.
template <class W>
struct SmoothRow {
  Sparse<const W> A;
  Strided<const W> modes;
  Tentative<W> tentative;
  const std::int32_t* aggregate_of;
  std::int32_t node_size;
  double weight;
  bool has_local_phases;  // the modes of two aggregates then have nothing but their sizes in common
  Sparse<W> P;

  KOKKOS_FUNCTION std::int32_t aggregate(Index row) const {
    return aggregate_of[node_size == 1 ? row : static_cast<std::int32_t>(row) / node_size];
  }

  // `Modes` is their number, or zero if the compiler does not know it.
  template <int Modes>
  KOKKOS_FUNCTION void compute(Index row) const {
    const std::int32_t own = aggregate(row);
    if (own == Aggregates::none) return;
    const Index count = Modes == 0 ? modes.cols : Modes, begin = P.csr.row_map[row], end = P.csr.row_map[row + 1];
    // Where the columns of an aggregate begin, or `end`.
    const auto find = [&](std::int32_t wanted) {
      Index found = end;
      for (Index place = begin; place < end; place += count)
        found = P.csr.columns.narrow()[place] == wanted * count ? place : found;
      return found;
    };
    for (Index entry = begin; entry < end; ++entry) P.values[entry] = W{};
    W dropped[Modes == 0 ? most_modes : Modes] = {};
    for (Index entry = A.csr.row_map[row], last = A.csr.row_map[row + 1]; entry < last; ++entry) {
      const Index column = A.csr.columns[entry];
      const std::int32_t other = aggregate(column);
      if (other == Aggregates::none) continue;
      const W factor = convert<W>(column == row ? 1 : 0) - weight * A.values[entry];
      if (const Index place = find(other); place < end) {
        for (Index j = 0; j < count; ++j) P.values[place + j] += factor * tentative.Q.data[column * count + j];
      } else if (!has_local_phases) {
        for (Index j = 0; j < count; ++j) dropped[j] += factor * modes.data[column * count + j];
      } else if (!is_zero(modes(row))) {
        dropped[0] += modulus(factor * modes(column)) / modulus(modes(row)) * modes(row);
      }
    }
    const Strided<W> R = tentative.coarse_modes.block(own * count, 0, count, count);
    const Index place = find(own);
    for (Index j = 0; j < count; ++j) {
      for (Index i = 0; i < j; ++i) dropped[j] = dropped[j] - dropped[i] * R(i, j);
      dropped[j] = is_zero(R(j, j)) ? W{} : dropped[j] / real_part(R(j, j));
      P.values[place + j] += dropped[j];
    }
  }
};

template <class Exec, class W>
LAMINA_HOLDS_LAMBDAS void fill_prolongator(const Exec& exec, const SmoothRow<W>& rows) {
  const char* const label = "Lamina::amg::prolongator";
  if (rows.modes.cols == 1) {
    for_each_index(
        label, exec, rows.P.csr.rows, KOKKOS_LAMBDA(Index row) { rows.template compute<1>(row); });
  } else {
    for_each_index(
        label, exec, rows.P.csr.rows, KOKKOS_LAMBDA(Index row) { rows.template compute<0>(row); });
  }
}

}  // namespace Lamina::Impl
