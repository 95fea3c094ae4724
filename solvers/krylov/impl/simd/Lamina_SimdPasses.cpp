// The passes of the Krylov methods on a CPU. They are plain loops, which the compiler turns into vector instructions.
#include "solvers/krylov/impl/simd/Lamina_SimdPasses.hpp"

#include "core/impl/Lamina_CpuTuning.hpp"
#include "core/impl/Lamina_InstructionSet.hpp"
#include "solvers/krylov/impl/Lamina_AllPasses.hpp"

namespace Lamina::Impl::Simd {
namespace {

template <class Pass>
struct PassOverRows {
  using Totals = typename Pass::Totals;
  using T = typename Pass::Scalar;

  // A stretch lies within one period of a constant diagonal. Each of its rows has sums of its own, so that no addition
  // waits for another.
  static constexpr int stretch = 64;
  static_assert(DiagonalFactors<T>::period % stretch == 0);

  // The sums of one row are added in the vectors' precision only this often, since a float would lose digits.
  static constexpr Index block_rows = 64 * stretch;

  template <int Bytes>
  static LAMINA_INLINE void run(const PassTask<Pass>& task, Index column, Index first, Index last, Totals* result) {
    const Pass pass = task.pass;  // no store can alias the members of a copy
    typename Pass::State state = task.states[column];
    Totals totals{};
    if (!Pass::is_wanted(state)) last = first;
    for (Index block = first; block < last; block += block_rows) {
      Real<T> sums[Pass::sum_count == 0 ? 1 : Pass::sum_count][stretch] = {};
      for (Index start = block; start < smaller(last, block + block_rows); start += stretch) {
        const T* const diagonal = task.diagonal.from(start);
        const Index at = column * task.pitch + start, count = smaller<Index>(stretch, last - start);
        LAMINA_INDEPENDENT_ROWS
        for (Index r = 0; r < count; ++r) {
          const auto terms = pass.row(state, at + r, diagonal[r]);
          LAMINA_UNROLL_TILE
          for (int i = 0; i < Pass::sum_count; ++i) sums[i][r] += terms.of[i];
        }
      }
      for (int i = 0; i < Pass::sum_count; ++i) {
        for (const Real<T> sum : sums[i]) totals.of[i] += sum;
      }
    }
    *result = totals;
  }
};

}  // namespace

template <class Pass>
void run_pass(const HostThreads& threads, const Scratch& scratch, const PassTask<Pass>& task) {
  using Kernel = PassOverRows<Pass>;
  const Index shares = larger<Index>(1, smaller(threads.count(), task.rows / CpuTuning::Solver::least_rows_per_thread));
  const Index share_rows = round_up(divide_up(task.rows, shares), Kernel::stretch);
  Scratch frame = scratch.nested();
  auto* const subtotals = frame.get<typename Pass::Totals>(shares * task.columns);
  threads.run(Pass::label, shares, [&](Index share) {
    const Index first = share * share_rows, last = smaller(task.rows, first + share_rows);
    // Memory bounds a pass, so the widest registers would gain nothing.
    for (Index column = 0; column < task.columns; ++column)
      run_with_simd<Kernel, 32>(task, column, first, last, subtotals + column * shares + share);
  });
  if constexpr (Pass::sum_count > 0) {
    for (Index column = 0; column < task.columns; ++column) {
      typename Pass::Totals totals{};
      for (Index share = 0; share < shares; ++share) totals += subtotals[column * shares + share];
      task.deliver(column, totals);
    }
  }
}

#define LAMINA_COMPILE_PASS(...) \
  template void run_pass(const HostThreads&, const Scratch&, const PassTask<__VA_ARGS__>&);
#define LAMINA_COMPILE_PASSES(T) LAMINA_FOR_PASSES(LAMINA_COMPILE_PASS, T)
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE_PASSES)

}  // namespace Lamina::Impl::Simd
