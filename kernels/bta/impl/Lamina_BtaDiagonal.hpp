// Reductions over the diagonal of a Cholesky factor: the log-determinant, and the block where a factorisation failed.
#pragma once

#include "core/impl/Lamina_RowSums.hpp"
#include "core/impl/Lamina_Squares.hpp"
#include "kernels/bta/impl/Lamina_BtaLayout.hpp"

namespace Lamina::Impl {

template <class T>
using LogSum = typename Squares<Real<T>>::Wide;

// The result is not finite for any pivot that a failed factorisation leaves.
template <class T>
KOKKOS_FUNCTION LogSum<T> log_of_square(const T& pivot) {
  return 2 * logarithm(static_cast<LogSum<T>>(real_part(pivot)));
}

template <class T>
struct LogTerms : TermsOf<LogSum<T>, 1> {
  BtaBlocks<T> L;
  Real<T>* result;

  KOKKOS_FUNCTION LogSum<T> load(Index /*group*/, Index row) const { return log_of_square(L.on_diagonal(row)); }
  KOKKOS_FUNCTION void add(LogSum<T> term, LogSum<T>* sum) const { *sum += term; }
  KOKKOS_FUNCTION void store(Index /*group*/, const LogSum<T>* sum) const { *result = static_cast<Real<T>>(*sum); }
};

// A failure spreads to the blocks eliminated after it, so the earliest one counts. `info` is its block plus one.
template <class T>
struct FailureTerms : TermsOf<Index, 1, true> {
  BtaBlocks<T> L;
  Index tip_block;  // the user's number of blocks; L.count is zero if the blocks are empty
  int* info;

  KOKKOS_FUNCTION Index load(Index /*group*/, Index row) const {
    const Real<T> pivot = real_part(L.on_diagonal(row));
    return pivot > 0 && is_finite(pivot) ? 0 : L.count + 1 - L.elimination_step(L.block_of(row));
  }
  KOKKOS_FUNCTION void add(Index steps_left, Index* most) const { *most = larger(*most, steps_left); }
  KOKKOS_FUNCTION void store(Index /*group*/, const Index* most) const {
    const Index block = *most == 0 ? -1 : L.elimination_step(L.count + 1 - *most);
    *info = static_cast<int>((block == L.count ? tip_block : block) + 1);
  }
};

// The log-determinant and the first failure so far, for one side of a factorisation that discards its factor.
template <class T>
struct RunningSum {
  LogSum<T> sum;
  int info;
};

template <class T>
struct AddToRunningSum {
  Strided<T> triangle;
  int block;
  RunningSum<T>* running;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const auto sum = team_sum<LogSum<T>>(team, triangle.cols, [&](Index i) { return log_of_square(triangle(i, i)); });
    if (team.team_rank() != 0) return;
    running->sum += sum;
    if (running->info == 0 && !is_finite(sum)) running->info = block + 1;
  }
};

}  // namespace Lamina::Impl
