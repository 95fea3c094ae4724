// Cholesky factorisation Q = F F^H, solves and selected inversion for a block tridiagonal matrix with an arrowhead.
#pragma once

#include "core/impl/Lamina_Staging.hpp"
#include "kernels/bta/impl/Lamina_TwoSidedElimination.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "kernels/bta/impl/cuda/Lamina_CudaBlockSolve.hpp"
#endif

namespace Lamina::Impl {

// Subtracts the Schur complement of a factored panel from the panel that is eliminated next.
template <class Exec, class T>
void update_next(const DenseKernels<Exec, T>& dense, const Panel<T>& factored, const Panel<T>& next) {
  const auto coupling = factored.coupling().as_const();
  dense.herk(-1, coupling, 1, next.diagonal());
  dense.gemm(Op::none, Op::adjoint, -1, factored.arrow().as_const(), coupling, 1, next.arrow());
}

// Factors L in place. prepare(dense, i) must fill panel i, and is called just before that panel is first needed.
template <class Exec, class T, class Prepare>
void factor_blocks(const DenseKernels<Exec, T>& caller, const BtaBlocks<T>& L, const Prepare& prepare) {
  eliminate_from_both_ends(
      caller, L, prepare,
      [&](const DenseKernels<Exec, T>& dense, int /*side*/, Index block) { dense.factor(L.panel(block)); },
      [&](const DenseKernels<Exec, T>& dense, Index block) {
        update_next(dense, L.panel(block), L.panel(L.next(block)));
      });
  caller.herk(-1, L.arrows(0, L.count).as_const(), 1, L.tip());
  caller.factor(L.tip());
}

// Vectors whose rows are partitioned like the matrix: a range for each diagonal block, and then one for the tip.
template <class T>
struct BlockVector {
  BtaLayout layout;
  Strided<T> x;

  Strided<T> operator[](Index block) const { return x.block(block * layout.size, 0, layout.size, x.cols); }
  Strided<T> body() const { return x.block(0, 0, layout.body(), x.cols); }
  Strided<T> tip() const { return x.block(layout.body(), 0, layout.arrow, x.cols); }
};

// A task for try_tuned: the part of a solve that goes through the diagonal blocks.
template <class T>
struct SubstituteBlocks {
  BtaBlocks<T> L;
  Strided<T> x;
  bool forwards;
};

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
IfCompiled<T> run_tuned(const CudaBackend& cuda, const SubstituteBlocks<T>& task) {
  return task.x.size() > 0 && task.x.cols <= GpuTuning::BlockSolve::most_vectors &&
         cuda.launch("Lamina::block::substitute",
                     [&](const Cuda::Queue& queue) { Cuda::substitute_blocks(queue, task.L, task.x, task.forwards); });
}
#endif

template <class Exec, class T>
void substitute_forwards(const DenseKernels<Exec, T>& caller, const BtaBlocks<T>& L, const BlockVector<T>& x) {
  if (try_tuned(caller.exec, caller.scratch, SubstituteBlocks<T>{L, x.body(), true})) return;
  eliminate_from_both_ends(
      caller, L, [](const DenseKernels<Exec, T>& /*dense*/, Index /*block*/) {},
      [&](const DenseKernels<Exec, T>& dense, int /*side*/, Index block) {
        dense.solve(Op::none, L.panel(block).diagonal().as_const(), x[block]);
      },
      [&](const DenseKernels<Exec, T>& dense, Index block) {
        dense.gemm(Op::none, Op::none, -1, L.panel(block).coupling().as_const(), x[block].as_const(), 1,
                   x[L.next(block)]);
      });
}

// x = F^-1 x.
template <class Exec, class T>
void solve_forwards(const DenseKernels<Exec, T>& caller, const BtaBlocks<T>& L, const BlockVector<T>& x) {
  substitute_forwards(caller, L, x);
  caller.gemm(Op::none, Op::none, -1, L.arrows(0, L.count).as_const(), x.body().as_const(), 1, x.tip());
  caller.solve(Op::none, L.tip().as_const(), x.tip());
}

// x = F^-H x.
template <class Exec, class T>
void solve_backwards(const DenseKernels<Exec, T>& caller, const BtaBlocks<T>& L, const BlockVector<T>& x) {
  caller.solve(Op::adjoint, L.tip().as_const(), x.tip());
  if (L.count == 0) return;
  caller.gemm(Op::adjoint, Op::none, -1, L.arrows(0, L.count).as_const(), x.tip().as_const(), 1, x.body());
  if (try_tuned(caller.exec, caller.scratch, SubstituteBlocks<T>{L, x.body(), false})) return;
  caller.solve(Op::adjoint, L.panel(L.middle()).diagonal().as_const(), x[L.middle()]);
  on_both_ends(caller, L, Direction::outwards, [&](const DenseKernels<Exec, T>& dense, int /*side*/, Index block) {
    dense.gemm(Op::adjoint, Op::none, -1, L.panel(block).coupling().as_const(), x[L.next(block)].as_const(), 1,
               x[block]);
    dense.solve(Op::adjoint, L.panel(block).diagonal().as_const(), x[block]);
  });
}

// Computes one panel of the inverse, from that panel of the factor and the inverse's blocks that are eliminated later.
template <class Exec, class T>
void invert_panel(const DenseKernels<Exec, T>& dense, Panel<T> factor, const Panel<T>& inverse, const Panel<T>* next,
                  const Strided<const T>& tip) {
  Scratch frame = dense.scratch.nested();
  if (factor.data == inverse.data) {
    factor.data = frame.get<T>(factor.col_stride * factor.cols);
    copy_elements<Exec, T>(dense.exec, inverse.as_const(), factor);
  }
  const auto coupling = factor.coupling().as_const(), arrow = factor.arrow().as_const();
  dense.gemm(Op::none, Op::none, -1, tip, arrow, 0, inverse.arrow());
  if (next == nullptr) {
    zero_elements(dense.exec, inverse.coupling());
  } else {
    dense.gemm(Op::none, Op::none, -1, next->arrow().as_const(), coupling, 1, inverse.arrow());
    dense.gemm(Op::none, Op::none, -1, next->diagonal().as_const(), coupling, 0, inverse.coupling());
    dense.gemm(Op::adjoint, Op::none, -1, next->arrow().as_const(), arrow, 1, inverse.coupling());
  }
  assign("Lamina::set_identity", dense.exec, inverse.diagonal(), IdentityValue<T>{});
  dense.invert(factor.as_const(), inverse, factor.rows - factor.cols);
}

// Computes the blocks of the inverse that lie in the pattern of the factor. S and L may be the same memory.
template <class Exec, class T>
void invert_blocks(const DenseKernels<Exec, T>& caller, const BtaBlocks<T>& L, const BtaBlocks<T>& S) {
  const auto tip = S.tip().as_const();
  invert_panel<Exec, T>(caller, {L.tip(), 0}, {S.tip(), 0}, nullptr, {});
  if (L.count == 0) return;
  invert_panel<Exec, T>(caller, L.panel(L.middle()), S.panel(L.middle()), nullptr, tip);
  on_both_ends(caller, L, Direction::outwards, [&](const DenseKernels<Exec, T>& dense, int /*side*/, Index block) {
    const Panel<T> next = S.panel(L.next(block));
    invert_panel(dense, L.panel(block), S.panel(block), &next, tip);
  });
}

}  // namespace Lamina::Impl
