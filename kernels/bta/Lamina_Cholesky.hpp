// The Cholesky factor of a BtaMatrix, and what follows from it.
#pragma once

#include "kernels/bta/Lamina_BtaMatrix.hpp"

namespace Lamina {

/// An F with F F^H = Q. It is triangular in an order of the blocks that is Lamina's own. It is a handle: copies share
/// the blocks.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class BtaFactor : public Impl::Bases::BtaHandle<Scalar, Device, Ordinal> {
  using Base = Impl::Bases::BtaHandle<Scalar, Device, Ordinal>;

 public:
  /// The factor of a 0 x 0 matrix.
  BtaFactor() = default;

  /// Room for a factor, which cholesky(exec, Q, L) computes.
  template <class Exec>
  BtaFactor(const Exec& exec, const BtaShape& shape) : Base(Base::allocate("BtaFactor", exec, shape)) {
    Impl::require_reach<Exec, typename Device::memory_space>();
  }

  /// Internal: a handle on these blocks.
  explicit BtaFactor(std::shared_ptr<Impl::BtaStorage<Impl::KernelScalar<Scalar>>> storage)
      : Base(std::move(storage)) {}
};

/// Factors Q into L's memory, and waits to see whether that succeeded. If not, it throws NotPositiveDefinite, and L
/// holds no factor until the next call.
template <class Exec, class Scalar, class Device, class Ordinal>
void cholesky(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& Q,
              const BtaFactor<Scalar, Device, Ordinal>& L) {
  using namespace Impl;
  BtaSteps<Exec, KernelScalar<Scalar>>::cholesky(exec, storage_of<Exec>(Q), storage_of<Exec>(L), nullptr);
}

/// The same, but reports in `info`, an int or a rank-0 View of one: zero, or one more than
/// NotPositiveDefinite::block(). After a failure the log-determinant is not finite, and other results are
/// meaningless. With a View that exec can reach, the call never waits.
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

/// A new factor of Q. Throws NotPositiveDefinite.
template <class Exec, class Scalar, class Device, class Ordinal>
BtaFactor<Scalar, Device, Ordinal> cholesky(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& Q) {
  BtaFactor<Scalar, Device, Ordinal> L(exec, Q.shape());
  Lamina::cholesky(exec, Q, L);
  return L;
}

/// Factors Q in its own memory, with or without an `info`. Q is unusable until it gets new values, which in turn ends
/// the factor.
template <class Exec, class Scalar, class Device, class Ordinal, class... Info>
BtaFactor<Scalar, Device, Ordinal> cholesky_in_place(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& Q,
                                                     Info&&... info) {
  BtaFactor<Scalar, Device, Ordinal> L(Q.impl_same_blocks());
  Lamina::cholesky(exec, Q, L, info...);
  return L;
}

/// The logarithm of the determinant of Q, from its factor, into a variable or a rank-0 View of the real type.
template <class Exec, class Scalar, class Device, class Ordinal, class Result>
void log_determinant(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L, Result&& result) {
  using namespace Impl;
  using T = KernelScalar<Scalar>;
  BtaSteps<Exec, T>::log_determinant(exec, storage_of<Exec>(L),
                                     staged_result<Exec, Real<T>>("log_determinant", result));
}

/// Waits for the logarithm of the determinant of Q, and returns it.
template <class Exec, class Scalar, class Device, class Ordinal>
auto log_determinant(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L) {
  Impl::Real<Impl::KernelScalar<Scalar>> result = 0;
  Lamina::log_determinant(exec, L, result);
  return result;
}

/// The same from a sparse matrix, as BtaMatrix takes it. It keeps four block columns at a time, however many there
/// are, and frees them before it returns. Throws NotPositiveDefinite.
template <class Exec, class Csr, std::enable_if_t<Impl::is_csr<Csr> || Impl::is_bsr<Csr>, int> = 0>
auto log_determinant(const Exec& exec, const Csr& csr, const BtaShape& shape) {
  using namespace Impl;
  return BtaSteps<Exec, KernelScalar<ScalarOf<Csr>>>::streaming_log_determinant(
      exec, source_of<Csr>("log_determinant", exec, csr), shape);
}

/// An estimate of 1 / (|Q| |Q^-1|) in the 1-norm, from the factor of Q; the call waits for it. Solutions and variances
/// have relative errors of up to about epsilon over this number, so near epsilon Q is singular for all purposes, even
/// if it was factored. It is zero after a failed factorisation.
template <class Exec, class Scalar, class Device, class Ordinal>
auto reciprocal_condition(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L) {
  return Impl::BtaSteps<Exec, Impl::KernelScalar<Scalar>>::reciprocal_condition(exec, Impl::storage_of<Exec>(L));
}

/// x = Q^-1 b, for Views of rank 1 or 2 or MultiVectors. x may be b.
template <class Exec, class Scalar, class Device, class Ordinal, class Input, class Output>
void solve(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L, const Input& b, const Output& x) {
  Impl::solve_with("solve", exec, Impl::storage_of<Exec>(L), true, b, x);
}

/// x = F^-H z, which turns white noise into a sample of N(0, Q^-1). x may be z.
template <class Exec, class Scalar, class Device, class Ordinal, class Input, class Output>
void solve_factor_adjoint(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L, const Input& z,
                          const Output& x) {
  Impl::solve_with("solve_factor_adjoint", exec, Impl::storage_of<Exec>(L), false, z, x);
}

/// Sets S, which may be the matrix that was factored, to the blocks of Q^-1 that Q has.
template <class Exec, class Scalar, class Device, class Ordinal>
void selected_inverse(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L,
                      const BtaMatrix<Scalar, Device, Ordinal>& S) {
  using namespace Impl;
  BtaSteps<Exec, KernelScalar<Scalar>>::invert(exec, storage_of<Exec>(L), storage_of<Exec>(S));
}

/// The same in a new matrix.
template <class Exec, class Scalar, class Device, class Ordinal>
BtaMatrix<Scalar, Device, Ordinal> selected_inverse(const Exec& exec, const BtaFactor<Scalar, Device, Ordinal>& L) {
  L.impl_storage()->require("selected_inverse", Impl::Content::factor);
  BtaMatrix<Scalar, Device, Ordinal> S(exec, L.shape());
  Lamina::selected_inverse(exec, L, S);
  Impl::fence(exec);
  return S;
}

/// The same in the memory of L, which then holds no factor.
template <class Exec, class Scalar, class Device, class Ordinal>
BtaMatrix<Scalar, Device, Ordinal> selected_inverse_in_place(const Exec& exec,
                                                             const BtaFactor<Scalar, Device, Ordinal>& L) {
  BtaMatrix<Scalar, Device, Ordinal> S(L.impl_same_blocks());
  Lamina::selected_inverse(exec, L, S);
  return S;
}

}  // namespace Lamina
