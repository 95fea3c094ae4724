// Chooses the kernel for a pass, and adds up its sums over the ranks.
#pragma once

#include "core/impl/Lamina_Backend.hpp"
#include "core/impl/Lamina_RankSums.hpp"
#include "core/impl/Lamina_RowSums.hpp"
#include "solvers/krylov/impl/Lamina_AllPasses.hpp"
#include "solvers/krylov/impl/simd/Lamina_SimdPasses.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "solvers/krylov/impl/cuda/Lamina_CudaPasses.hpp"
#endif

namespace Lamina::Impl {

template <class Exec, class Pass>
auto run_tuned(const HostBackend<Exec>& host, const PassTask<Pass>& task)
    -> std::enable_if_t<has_host_threads<Exec> && is_compiled_scalar<typename Pass::Scalar>, bool> {
  Simd::run_pass(threads_of(host.exec), host.scratch, task);
  return true;
}

#ifdef KOKKOS_ENABLE_CUDA
template <class Pass>
IfCompiled<typename Pass::Scalar> run_tuned(const CudaBackend& backend, const PassTask<Pass>& task) {
  return backend.launch(Pass::label, [&](const Cuda::Queue& queue) { Cuda::run_pass(queue, task); });
}
#endif

// The portable kernel: as the terms of sum_rows, or for a pass with no sums as the body of a loop over the rows.
template <class Pass>
struct PortablePass : TermsOf<typename Pass::Wide, Pass::sum_count> {
  using Totals = typename Pass::Totals;

  PassTask<Pass> task;

  KOKKOS_FUNCTION Totals load(Index column, Index row) const {
    Totals terms{};
    typename Pass::State state = task.states[column];
    if (Pass::is_wanted(state)) terms += task.pass.row(state, column * task.pitch + row, *task.diagonal.from(row));
    return terms;
  }

  KOKKOS_FUNCTION void add(const Totals& terms, typename Pass::Wide* sums) const {
    for (int i = 0; i < Pass::sum_count; ++i) sums[i] += terms.of[i];
  }

  KOKKOS_FUNCTION void store(Index column, const typename Pass::Wide* sums) const {
    Totals totals;
    for (int i = 0; i < Pass::sum_count; ++i) totals.of[i] = sums[i];
    task.deliver(column, totals);
  }

  KOKKOS_FUNCTION void operator()(Index row) const {
    for (Index column = 0; column < task.columns; ++column) load(column, row);
  }
};

template <class Pass>
struct ConcludePass {
  typename Pass::State* states;
  const typename Pass::Totals* totals;

  KOKKOS_FUNCTION void operator()(Index column) const { states[column].take_sums(totals[column].of); }
};

template <class Exec, class Pass>
void run_pass(const Exec& exec, [[maybe_unused]] const Ranks* ranks, PassTask<Pass> task) {
  Scratch scratch = scratch_of(exec);
  if constexpr (Pass::sum_count == 0) {
    if (!try_tuned(exec, scratch, task)) for_each_index(Pass::label, exec, task.rows, PortablePass<Pass>{{}, task});
  } else {
    using Wide = typename Pass::Wide;
    if (ranks != nullptr) task.rank_totals = scratch.get<typename Pass::Totals>(task.columns);
    if (!try_tuned(exec, scratch, task))
      sum_rows(Pass::label, exec, scratch, task.rows, task.columns, PortablePass<Pass>{{}, task});
    if (ranks == nullptr) return;
    const auto sums =
        Strided<Wide>::contiguous(reinterpret_cast<Wide*>(task.rank_totals), task.columns * Pass::sum_count);
    RankSums<Exec, Wide>::add_up("solve", exec, scratch, ranks, LocalSums<Wide>{sums});
    for_each_index(Pass::label, exec, task.columns, ConcludePass<Pass>{task.states, task.rank_totals});
  }
}

}  // namespace Lamina::Impl
