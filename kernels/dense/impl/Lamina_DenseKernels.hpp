// Products, triangular solves, Cholesky factorisation and inversion of dense column-major matrices. They use BLAS and
// LAPACK on the host; cuBLAS, cuSOLVER and tuned kernels on CUDA; and portable kernels elsewhere.
#pragma once

#include "core/impl/Lamina_Backend.hpp"
#include "core/impl/Lamina_GpuTuning.hpp"
#include "kernels/dense/impl/Lamina_DenseValues.hpp"
#include "kernels/dense/impl/Lamina_Lapack.hpp"
#include "kernels/dense/impl/Lamina_MirrorTiles.hpp"
#include "kernels/dense/impl/Lamina_PortableDense.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "kernels/dense/impl/cuda/Lamina_CudaDense.hpp"
#endif

namespace Lamina::Impl {

#ifdef LAMINA_HAS_LAPACK
inline constexpr bool has_lapack = true;
#else
inline constexpr bool has_lapack = false;
#endif

// A task for try_tuned, which runs call(library) with the back end's library: Lapack or Cuda::Libraries.
template <class T, class Call>
struct LibraryCall {
  const char* label;
  const Call& call;
};

template <class Exec, class T, class Call>
std::enable_if_t<has_lapack && is_compiled_scalar<T>, bool> run_tuned(const HostBackend<Exec>& host,
                                                                      const LibraryCall<T, Call>& task) {
  const ToolsKernel announce(task.label, host.exec);
  task.call(Lapack<T>());
  return true;
}

#ifdef KOKKOS_ENABLE_CUDA
template <class T, class Call>
IfCompiled<T> run_tuned(const CudaBackend& cuda, const LibraryCall<T, Call>& task) {
  return cuda.launch(task.label, [&](const Cuda::Queue& queue) { task.call(Cuda::Libraries<T>{queue}); });
}
#endif

// Copies a few columns of a Hermitian matrix, which begin on its diagonal, into the rows to their right. In their top
// square both triangles have been computed, and it takes their mean.
template <class T>
struct MirrorColumns {
  Strided<T> S;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index i = item / S.cols, j = item - i * S.cols;
    if (i < j) return;
    const T value = i < S.cols ? HermitianPart::of(1, S(i, j), S(j, i)) : S(i, j);
    S(j, i) = conjugate(value);
    if (i < S.cols) S(i, j) = value;
  }
};

template <class Exec, class T>
struct DenseKernels {
  using Input = Strided<const T>;
  using R = Real<T>;

  const Exec& exec;
  const Scratch& scratch;

  // C = beta C + alpha op(A) op(B).
  void gemm(Op op_a, Op op_b, R alpha, const Input& A, const Input& B, R beta, const Strided<T>& C) const {
    if (C.size() == 0 || (A.size() == 0 && beta == 1)) return;
    const auto call = [&](const auto& library) { library.gemm(op_a, op_b, alpha, A, B, beta, C); };
    if (A.size() > 0 && with_library("Lamina::block::gemm", call)) return;
    const MultiplyTiles<T> body{applied(op_a, A), applied(op_b, B), alpha, beta, C};
    for_each_index("Lamina::block::gemm::portable", exec, body.items(), body);
  }

  // The lower triangle of C = beta C + alpha A A^H. The upper one may be overwritten.
  void herk(R alpha, const Input& A, R beta, const Strided<T>& C) const {
    if (A.size() > 0 &&
        with_library("Lamina::block::herk", [&](const auto& library) { library.herk(alpha, A, beta, C); }))
      return;
    gemm(Op::none, Op::adjoint, alpha, A, A, beta, C);
  }

  // B = op(L)^-1 B, for the lower triangle L.
  void solve(Op op, const Input& L, const Strided<T>& B) const {
    if (B.size() == 0 || with_library("Lamina::block::solve", [&](const auto& library) { library.solve(op, L, B); }))
      return;
    if (L.rows <= portable_width) return substitute({applied(op, L), op != Op::none, B});
    const Index half = first_half(L.rows, portable_width);
    const Index starts[] = {0, half};
    const Index sizes[] = {half, L.rows - half};
    const auto rows = [&](int part) { return B.block(starts[part], 0, sizes[part], B.cols); };
    const auto solve_part = [&](int part) {
      solve(op, L.block(starts[part], starts[part], sizes[part], sizes[part]), rows(part));
    };
    const int first = op == Op::none ? 0 : 1;
    solve_part(first);
    gemm(op, Op::none, -1, L.block(half, 0, sizes[1], half), rows(first).as_const(), 1, rows(1 - first));
    solve_part(1 - first);
  }

  // Factors a panel: a square with further rows below it. The lower triangle of the square becomes its Cholesky factor
  // L, and the rows below are multiplied by L^-H. A failure leaves NaN or Inf on the diagonal.
  void factor(const Strided<T>& panel) const {
    const Index n = panel.cols;
    if (n == 0) return;
    const Index width = panel_width(on_host<Exec> || panel.rows == n);
    if (n > width) {
      const Index half = first_half(n, width);
      factor(panel.columns(0, half));
      const auto left = panel.block(half, 0, panel.rows - half, half).as_const();
      const auto right = panel.block(half, half, panel.rows - half, n - half);
      const Index square = right.cols > GpuTuning::Dense::most_columns_in_one_update ? right.cols : 0;
      herk(-1, left.block(0, 0, square, half), 1, right.block(0, 0, square, square));
      gemm(Op::none, Op::adjoint, -1, left.block(square, 0, left.rows - square, half),
           left.block(0, 0, right.cols, half), 1, right.block(square, 0, right.rows - square, right.cols));
      factor(right);
    } else if (!with_library("Lamina::block::factor", [&](const auto& library) { library.factor(panel); })) {
      const auto L = panel.block(0, 0, n, n);
      for_each_team("Lamina::block::factor::portable", exec, 1, 0, FactorSquare<T>{L, quiet_nan<R>});
      substitute({{L.as_const(), true}, false, panel.block(n, 0, panel.rows - n, n).transposed()});
    }
  }

  // Computes the columns S of the inverse that match a panel L of the factor. On entry the top square of S is the
  // identity, and its other rows are -Z B, where Z is the trailing part of the inverse and B is the lower rows of L.
  //
  // This is Takahashi's recursion, on a few columns at a time. It is as accurate as the factor because it leaves a
  // small residual in L^H S L. A product with the triangle's inverse, or a square copied from one of its triangles,
  // would not, and each later block would magnify that error.
  //
  // The last `outside` rows lie below the square that is being inverted.
  void invert(const Input& L, const Strided<T>& S, Index outside) const {
    const Index n = L.cols;
    if (n == 0) return;
    const Index width = panel_width(false);
    const auto rows = [](const auto& A, Index first, Index last) { return A.block(first, 0, last - first, A.cols); };
    if (n <= width) {
      const auto square = rows(S, 0, n);
      gemm(Op::adjoint, Op::none, -1, rows(L, n, L.rows), rows(S, n, L.rows).as_const(), 1, square);
      solve_on_both_sides(rows(L, 0, n), S);
      return for_each_index("Lamina::block::mirror", exec, (S.rows - outside) * n, MirrorColumns<T>{S});
    }
    const Index half = first_half(n, width), rest = n - half;
    const auto L_left = L.columns(0, half);
    const auto left = S.columns(0, half), right = S.columns(half, rest);
    invert(rows(L.columns(half, rest), half, L.rows), rows(right, half, L.rows), outside);
    gemm(Op::adjoint, Op::none, -1, rows(right, half, L.rows).as_const(), rows(L_left, half, L.rows), 0,
         rows(left, half, n));
    gemm(Op::none, Op::none, -1, rows(right, n, L.rows).as_const(), rows(L_left, half, n), 1, rows(left, n, L.rows));
    invert(L_left, left, outside);
  }

 private:
  static constexpr Index portable_width = 32;

  static Index first_half(Index size, Index width) { return round_up(size / 2, width); }

  static ElementOf<T> applied(Op op, const Input& A) {
    return {op == Op::none ? A : A.transposed(), op == Op::adjoint};
  }

  // The widest panel that is not split in two. There is no limit if `all_at_once` is set and a library is there.
  static Index panel_width(bool all_at_once) {
    using AnyCall = LibraryCall<T, void (*)()>;
    if (!has_tuned_kernel<Exec, AnyCall> || tests_want_portable()) return portable_width;
    return all_at_once ? max_int32 : on_host<Exec> ? portable_width : GpuTuning::Dense::panel_columns;
  }

  // S = S L^-1, and then its top square is multiplied by L^-H from the left, for a narrow lower triangle L.
  void solve_on_both_sides(const Input& L, const Strided<T>& S) const {
    if (with_library("Lamina::block::invert", [&](const auto& library) { library.solve_on_both_sides(L, S); })) return;
    substitute({applied(Op::transpose, L), true, S.transposed()});
    substitute({applied(Op::adjoint, L), true, S.block(0, 0, L.rows, L.rows)});
  }

  void substitute(const Substitute<T>& body) const {
    for_each_index("Lamina::block::solve::portable", exec, body.B.cols, body);
  }

  // Returns false, with nothing done, where there is no library.
  template <class Call>
  bool with_library(const char* label, const Call& call) const {
    return try_tuned(exec, scratch, LibraryCall<T, Call>{label, call});
  }
};

}  // namespace Lamina::Impl
