// The two parts of a condition number estimate: products with a factored matrix, and a 1-norm from a few products.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/bta/impl/Lamina_BtaAlgorithms.hpp"

namespace Lamina::Impl {

// Reads a factor's diagonal block with zeros above the diagonal, where its storage holds arbitrary values.
template <class T>
struct LowerTriangleOf {
  Strided<T> A;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const { return i < j ? T{} : A(i, j); }
};

// x = F F^H x. Each block column P of F adds P (P^H x).
template <class Exec, class T>
void multiply_by_factors(const DenseKernels<Exec, T>& dense, const BtaBlocks<T>& L, const BlockVector<T>& x) {
  Scratch frame = dense.scratch.nested();
  const BlockVector<T> y{L, scratch_matrix<T>(frame, L.rows(), 1)};
  zero_elements(dense.exec, y.x);
  for (Index block = 0; block <= L.count; ++block) {
    const bool is_tip = block == L.count;
    const Panel<T> P = is_tip ? Panel<T>{L.tip(), 0} : L.panel(block);
    Scratch panel_frame = frame.nested();
    const auto triangle = scratch_matrix<T>(panel_frame, P.cols, P.cols),
               weights = scratch_matrix<T>(panel_frame, P.cols, 1);
    assign("Lamina::bta::triangle", dense.exec, triangle, LowerTriangleOf<T>{P});
    const auto for_each_piece = [&](const BlockVector<T>& vector, const auto& use) {
      use(triangle.as_const(), is_tip ? vector.tip() : vector[block]);
      if (is_tip) return;
      if (L.next(block) >= 0) use(P.coupling().as_const(), vector[L.next(block)]);
      use(P.arrow().as_const(), vector.tip());
    };
    zero_elements(dense.exec, weights);
    for_each_piece(x, [&](const Strided<const T>& piece, const Strided<T>& rows) {
      dense.gemm(Op::adjoint, Op::none, 1, piece, rows.as_const(), 1, weights);
    });
    for_each_piece(y, [&](const Strided<const T>& piece, const Strided<T>& rows) {
      dense.gemm(Op::none, Op::none, 1, piece, weights.as_const(), 1, rows);
    });
  }
  copy_elements(dense.exec, y.x.as_const(), x.x);
}

// A lower bound on the 1-norm of a Hermitian operator, and seldom far below it, by Hager's method with Higham's extra
// vector. `apply` overwrites `vector` with its image. The steps between the products are cheap, and run on the host.
template <class Exec, class T, class Apply>
Real<T> estimate_one_norm(const Exec& exec, const Strided<T>& vector, const Apply& apply) {
  using R = Real<T>;
  using Memory = typename Exec::memory_space;
  const Index n = vector.rows;
  std::vector<T> x(n, convert<T>(1));
  const auto one_norm = [&] {
    long double sum = 0;
    for (const T& element : x) sum += magnitude(element);
    return sum;
  };
  // Replaces x by A x, and returns the ratio of the new 1-norm to the old.
  const auto growth = [&] {
    const long double before = one_norm();
    copy_bytes<Memory, Kokkos::HostSpace>(exec, vector.data, x.data(), n * sizeof(T));
    apply();
    copy_bytes<Kokkos::HostSpace, Memory>(exec, x.data(), vector.data, n * sizeof(T));
    fence(exec);
    return static_cast<R>(one_norm() / before);
  };
  R best = growth();
  for (int round = 0; round < 4 && is_finite(best); ++round) {
    // A sign(x) is the gradient of the norm, and its largest element points to the most promising column.
    for (T& element : x) element = is_zero(element) ? convert<T>(1) : element / magnitude(element);
    growth();
    const auto largest =
        std::max_element(x.begin(), x.end(), [](const T& a, const T& b) { return magnitude(a) < magnitude(b); });
    std::fill(x.begin(), x.end(), T{});
    *largest = convert<T>(1);
    const R of_column = growth();
    if (of_column <= best && round > 0) break;
    best = of_column <= best ? best : of_column;
  }
  // Higham's vector, which grows and alternates in sign, finds a large norm that cancellation hid from the others.
  for (Index i = 0; i < n; ++i) x[i] = convert<T>((i % 2 == 0 ? 1 : -1) * (1 + static_cast<R>(i) / static_cast<R>(n)));
  return larger(best, growth());
}

}  // namespace Lamina::Impl
