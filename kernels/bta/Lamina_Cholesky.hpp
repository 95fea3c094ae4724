/// \file
/// The Cholesky factorisation of a block tridiagonal matrix, and the solves, determinants and inverses that use it.
#pragma once

#include "kernels/bta/Lamina_BtaMatrix.hpp"

namespace Lamina {

/// The Cholesky factor F of a BtaMatrix Q, with F F^H = Q. Blocks are eliminated from both ends towards the middle, so
/// F is triangular in that order and not in the natural one.
///
/// It is a handle: copies share the blocks. A call that reads a factor throws Error if it has not been computed, or has
/// been overwritten. It converts to the Operator Q^-1.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class BtaFactor : public Impl::Bases::BtaHandle<Scalar, Device, Ordinal> {
  using Base = Impl::Bases::BtaHandle<Scalar, Device, Ordinal>;

 public:
  /// The factor of a 0 x 0 matrix.
  BtaFactor() = default;

  /// Allocates memory for a factor, which `cholesky(exec, Q, L)` then computes. Throws Error for an invalid `shape`.
  template <class Exec>
  BtaFactor(const Exec& exec, const BtaShape& shape) : Base(Base::allocate("BtaFactor", exec, shape)) {
    Impl::require_reach<Exec, typename Device::memory_space>();
  }

  /// Internal: a handle on these blocks.
  explicit BtaFactor(std::shared_ptr<Impl::BtaStorage<Impl::KernelScalar<Scalar>>> storage)
      : Base(std::move(storage)) {}

  using impl_is_operator = void;

  template <class Exec, class V>
  Impl::AnyOperator<V> impl_operator() const {
    Impl::require_reach<Exec, typename Device::memory_space>();
    return Impl::solving_operator<Exec, V>(this->impl_storage());
  }
};

/// Computes the Cholesky factor of `Q` into `L`, which has the same shape.
///
/// Synchronises. Throws NotPositiveDefinite if the factorisation fails; `L` then holds no factor.
template <class Exec, class Scalar, class Device, class Ordinal>
void cholesky(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& Q,
              const BtaFactor<Scalar, Device, Ordinal>& L) {
  using namespace Impl;
  BtaSteps<Exec, KernelScalar<Scalar>>::cholesky(exec, storage_of<Exec>(Q), storage_of<Exec>(L), nullptr);
}

/// Computes the Cholesky factor of `Q` into `L`, and reports failure in `info` rather than by an exception. `info` is
/// an int or a rank-0 View of one. It becomes zero, or NotPositiveDefinite::block() + 1. After a failure the
/// log-determinant is not finite, and other results are meaningless.
///
/// Does not synchronise if `info` is a View that `exec` can access.
template <class Exec, class Scalar, class Device, class Ordinal, class Info>
void cholesky(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& Q,
              const BtaFactor<Scalar, Device, Ordinal>& L, Info&& info) {
  using namespace Impl;
  if constexpr (is_view<std::decay_t<Info>>) {
    static_assert(std::is_same_v<typename std::decay_t<Info>::value_type, int>,
                  "Lamina: info must be an int, or a rank-0 View of one.");
  } else {
    static_assert(std::is_same_v<Info, int&>, "Lamina: info must be an int, or a rank-0 View of one.");
  }
  const StagedOperand<int> place = staged_result<Exec, int>("cholesky", info);
  BtaSteps<Exec, KernelScalar<Scalar>>::cholesky(exec, storage_of<Exec>(Q), storage_of<Exec>(L), &place);
}

/// Returns the Cholesky factor of `Q`, in new memory. Synchronises. Throws NotPositiveDefinite if the factorisation
/// fails.
template <class Exec, class Scalar, class Device, class Ordinal>
BtaFactor<Scalar, Device, Ordinal> cholesky(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& Q) {
  BtaFactor<Scalar, Device, Ordinal> L(exec, Q.shape());
  Lamina::cholesky(exec, Q, L);
  return L;
}

/// Returns the Cholesky factor of `Q`, in the memory of `Q`. Using `Q` then throws Error until it gets new values,
/// which overwrite the factor. With or without an `info`, it synchronises and reports failure as cholesky() does.
template <class Exec, class Scalar, class Device, class Ordinal, class... Info>
BtaFactor<Scalar, Device, Ordinal> cholesky_in_place(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& Q,
                                                     Info&&... info) {
  BtaFactor<Scalar, Device, Ordinal> L(Q.impl_same_blocks());
  Lamina::cholesky(exec, Q, L, info...);
  return L;
}

/// Computes log det Q from the factor `L` of Q. `result` is a variable or a rank-0 View of the real type. Does not
/// synchronise if it is a View that `exec` can access.
template <class Exec, class Scalar, class Device, class Ordinal, class Result>
void log_determinant(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L, Result&& result) {
  using namespace Impl;
  using T = KernelScalar<Scalar>;
  BtaSteps<Exec, T>::log_determinant(exec, storage_of<Exec>(L),
                                     staged_result<Exec, Real<T>>("log_determinant", result));
}

/// Returns log det Q from the factor `L` of Q, and synchronises to do so.
template <class Exec, class Scalar, class Device, class Ordinal>
auto log_determinant(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L) {
  Impl::Real<Impl::KernelScalar<Scalar>> result = 0;
  Lamina::log_determinant(exec, L, result);
  return result;
}

/// Returns the logarithm of the determinant of a sparse matrix that BtaMatrix would take, without storing its factor.
/// It holds only four block columns at a time, and frees them before it returns.
///
/// Synchronises. Throws NotPositiveDefinite, or Error as the constructor of BtaMatrix does.
template <class Exec, class Csr, std::enable_if_t<Impl::is_csr<Csr> || Impl::is_bsr<Csr>, int> = 0>
auto log_determinant(const Exec& exec, const Csr& csr, const BtaShape& shape) {
  using namespace Impl;
  return BtaSteps<Exec, KernelScalar<ScalarOf<Csr>>>::streaming_log_determinant(
      exec, source_of<Csr>("log_determinant", exec, csr), shape);
}

/// Returns an estimate of 1 / (|Q| |Q^-1|) in the 1-norm, from the factor `L` of Q. Solutions and variances have
/// relative errors of up to about the machine epsilon divided by this number. If it is near epsilon, Q is numerically
/// singular, even if it was factored. It is zero after a factorisation that reported failure in `info`.
///
/// Synchronises.
template <class Exec, class Scalar, class Device, class Ordinal>
auto reciprocal_condition(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L) {
  return Impl::BtaSteps<Exec, Impl::KernelScalar<Scalar>>::reciprocal_condition(exec, Impl::storage_of<Exec>(L));
}

/// Solves Q x = b with the factor `L` of Q. `b` and `x` are MultiVectors or Views of rank 1 or 2, and `x` may be `b`. A
/// real factor also takes complex vectors.
template <class Exec, class Scalar, class Device, class Ordinal, class Input, class Output>
void solve(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L, const Input& b, const Output& x) {
  Impl::solve_with("solve", exec, Impl::storage_of<Exec>(L), true, b, x);
}

/// Solves F^H x = z, where F is the factor that `L` holds. For standard normal `z`, as from set_normal(), `x` is a
/// sample of N(0, Q^-1). The operands are as in solve(), and `x` may be `z`.
template <class Exec, class Scalar, class Device, class Ordinal, class Input, class Output>
void solve_factor_adjoint(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L, const Input& z,
                          const Output& x) {
  Impl::solve_with("solve_factor_adjoint", exec, Impl::storage_of<Exec>(L), false, z, x);
}

/// Sets `S` to the selected inverse of Q: those blocks of Q^-1 that lie within the shape of Q. `L` is the factor of Q.
/// `S` has the same shape, and may be Q itself.
template <class Exec, class Scalar, class Device, class Ordinal>
void selected_inverse(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L,
                      const BtaMatrix<Scalar, Device, Ordinal>& S) {
  using namespace Impl;
  BtaSteps<Exec, KernelScalar<Scalar>>::invert(exec, storage_of<Exec>(L), storage_of<Exec>(S));
}

/// Returns the selected inverse of Q in new memory, from the factor `L` of Q. Synchronises.
template <class Exec, class Scalar, class Device, class Ordinal>
BtaMatrix<Scalar, Device, Ordinal> selected_inverse(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L) {
  L.impl_storage()->require("selected_inverse", Impl::Content::factor);
  BtaMatrix<Scalar, Device, Ordinal> S(exec, L.shape());
  Lamina::selected_inverse(exec, L, S);
  Impl::fence(exec);
  return S;
}

/// Returns the selected inverse of Q in the memory of its factor `L`, which then holds no factor.
template <class Exec, class Scalar, class Device, class Ordinal>
BtaMatrix<Scalar, Device, Ordinal> selected_inverse_in_place(const Exec& exec,
                                                             const BtaFactor<Scalar, Device, Ordinal>& L) {
  BtaMatrix<Scalar, Device, Ordinal> S(L.impl_same_blocks());
  Lamina::selected_inverse(exec, L, S);
  return S;
}

}  // namespace Lamina
