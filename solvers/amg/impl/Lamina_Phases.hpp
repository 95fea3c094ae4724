// Where the couplings of a Hermitian matrix turn the phase, as a magnetic field does, a smooth vector turns with them.
// No one vector need be smooth everywhere, so each aggregate finds phases of its own for the mode.
#pragma once

#include "solvers/amg/impl/Lamina_Aggregates.hpp"

namespace Lamina::Impl {

// Waits.
template <class Exec, class W>
LAMINA_HOLDS_LAMBDAS bool turns_phases(const Exec& exec, const Sparse<W>& A) {
  const auto turning = sum_over(
      "Lamina::amg::turning", exec, is_complex<W> ? A.csr.nnz : 0,
      KOKKOS_LAMBDA(Index entry) { return magnitude(imag_part(A.values[entry])) > 1e-8; });
  return turning > 0;
}

// A row takes the phase that lowers the energy most, given those of its aggregate's other rows. Zero stands for a phase
// that is not yet known. The first row of an aggregate fixes them all.
template <class W>
struct FollowNeighbours {
  Sparse<const W> A;
  Aggregates aggregates;
  const W* mode;
  const W* before;  // null at first

  KOKKOS_FUNCTION W operator()(Index row, Index /*only_column*/) const {
    const std::int32_t own = aggregates.of_node[row];
    const double size = modulus(mode[row]);
    if (own == Aggregates::none || aggregates.members.columns[aggregates.members.row_map[own]] == row)
      return convert<W>(size);
    W pull{};
    for (Index entry = A.csr.row_map[row]; before != nullptr && entry < A.csr.row_map[row + 1]; ++entry) {
      const Index column = A.csr.columns[entry];
      if (column != row && aggregates.of_node[column] == own) pull += A.values[entry] * before[column];
    }
    return is_zero(pull) ? W{} : (-size / magnitude(pull)) * pull;
  }
};

// For a level with one mode and one unknown a node.
template <class Exec, class W>
void align_phases(const Exec& exec, const AmgLevel<W>& level, const Aggregates& aggregates) {
  // Two nodes of an aggregate are at most four couplings apart.
  constexpr int sweeps = 6;
  Scratch scratch = scratch_of(exec);
  const Index rows = level.A.csr.rows;
  W* const arrays[] = {scratch.get<W>(rows), scratch.get<W>(rows)};
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    assign("Lamina::amg::phases", exec,
           sweep + 1 == sweeps ? level.modes : Strided<W>::contiguous(arrays[sweep % 2], rows),
           FollowNeighbours<W>{level.A.as_const(), aggregates, level.modes.data,
                               sweep == 0 ? nullptr : arrays[1 - sweep % 2]});
  }
}

}  // namespace Lamina::Impl
