/// \file
/// Iterative solution of A x = b.
#pragma once

#include "kernels/multivector/Lamina_MultiVector.hpp"
#include "solvers/impl/Lamina_SolverCore.hpp"

namespace Lamina {

/// A Krylov method and a preconditioner, set up for one square matrix; solve() takes it. It is a handle, and its copies
/// share its work vectors, so only one call can use it at a time. Over MPI, all its calls but describe() and bytes()
/// are collective.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace>
class Solver {
  using T = Impl::KernelScalar<Scalar>;
  static_assert(std::is_floating_point_v<Impl::Real<T>> && !std::is_const_v<Scalar>,
                "Lamina: a Solver works on real or complex floating-point numbers, not const.");

 public:
  using value_type = Scalar;                                 ///< of the matrix and the vectors
  using execution_space = typename Device::execution_space;  ///< that of the Device

  /// A solver with no matrix, which is only good for assigning another to.
  Solver() = default;

  /// Examines A, and builds the preconditioner. A is any sparse matrix, a KokkosSparse::CrsMatrix or an Operator. The
  /// solver shares it, to compute true residuals; of a matrix in CSR it also keeps a faster copy.
  ///
  /// Synchronises. Throws Error for a bad option, if A is not square, or if the preconditioner that the options name
  /// cannot be built from A.
  template <class Linear>
  Solver(const execution_space& exec, const Linear& A, const SolverOptions& options = {})
      : core_(std::make_shared<Core>(exec, Impl::given_matrix<T>("Solver", exec, A), nullptr, nullptr, options)) {}

  /// The same with the modes that amg() takes, such as the rigid_body_modes() of an elastic body. They are copied, and
  /// the solver then prefers multigrid. It also throws Error if the options name another preconditioner.
  template <class Linear, class Modes, std::enable_if_t<Impl::is_multivector<Modes> || Impl::is_view<Modes>, int> = 0>
  Solver(const execution_space& exec, const Linear& A, const Modes& modes, const SolverOptions& options = {}) {
    const auto vectors = Impl::vectors_input<execution_space, T>(modes);
    core_ = std::make_shared<Core>(exec, Impl::given_matrix<T>("Solver", exec, A), nullptr, &vectors, options);
  }

  /// The same with the preconditioner M, which is an Operator or anything that converts to one, and approximates the
  /// inverse of A. The solver shares M, and never updates it.
  template <class Linear, class Inverse,
            std::enable_if_t<Impl::is_matrix<Inverse> || Impl::is_operator<Inverse>, int> = 0>
  Solver(const execution_space& exec, const Linear& A, const Inverse& M, const SolverOptions& options = {}) {
    const auto inverse = Impl::operator_of<execution_space, T>("Solver", M);
    core_ = std::make_shared<Core>(exec, Impl::given_matrix<T>("Solver", exec, A), &inverse, nullptr, options);
  }

  /// Takes the new values of A, and keeps what depends only on its pattern. The values may be any: method and
  /// preconditioner are chosen again. Synchronises. Throws Error if A has another size or, in CSR or over ranks,
  /// another pattern.
  template <class Linear>
  void update_values(const execution_space& exec, const Linear& A) const {
    impl_core("Solver::update_values").update_values(exec, Impl::given_matrix<T>("Solver::update_values", exec, A));
  }

  /// Starts afresh with A, whose pattern and size may be new. It keeps the options, the caller's preconditioner, and
  /// the modes and the null space if the size is the same. It synchronises and throws like the constructor.
  template <class Linear>
  void rebuild(const execution_space& exec, const Linear& A) const {
    impl_core("Solver::rebuild").rebuild(exec, Impl::given_matrix<T>("Solver::rebuild", exec, A));
  }

  /// Tells the solver of vectors that both A and A^H take to zero. Solves then project them out of b and x. `V` is a
  /// MultiVector or a View of rank 1 or 2, and is copied; its columns need not be orthogonal or independent.
  ///
  /// Synchronises. Throws Error if `V` has the wrong number of rows, or holds Inf or NaN.
  template <class Vectors>
  void set_null_space(const execution_space& exec, const Vectors& V) const {
    impl_core("Solver::set_null_space").set_null_space(exec, Impl::vectors_input<execution_space, T>(V));
  }

  /// Changes the tolerance of the options for later solves, and the absolute one if that is given. Collective. Throws
  /// Error for one that is negative or not finite, or that differs between the ranks.
  void set_tolerance(double tolerance, std::optional<double> absolute_tolerance = {}) const {
    impl_core("Solver::set_tolerance").set_tolerance(tolerance, absolute_tolerance);
  }

  /// What was chosen, why, and what has failed so far: lines for people to read, whose wording may change.
  std::string describe() const { return core_ == nullptr ? "a solver with no matrix\n" : core_->describe(); }

  /// The memory that it keeps on this rank, besides the caller's matrix. The first solve adds the work vectors.
  std::size_t bytes() const { return core_ == nullptr ? 0 : core_->bytes(); }

  Impl::SolverCore<execution_space, T>& impl_core(const char* operation) const {
    if (core_ == nullptr) Impl::fail(operation, "the Solver has no matrix: it was default-made or moved from");
    return *core_;
  }

 private:
  using Core = Impl::SolverCore<execution_space, T>;

  std::shared_ptr<Core> core_;
};

/// The matrix gives the Scalar type and the Device.
template <class Exec, class Linear, class... More>
Solver(const Exec&, const Linear&, const More&...) -> Solver<Impl::ScalarOf<Linear>, Impl::DeviceOf<Linear>>;

/// Solves A x = b for the matrix of `solver`. b and x are Views of rank 1, or MultiVectors or Views of rank 2 with a
/// right-hand side in each column.
///
/// Synchronises, and allocates only for more columns than before, or to change its method. Throws Error if the shapes
/// do not fit or if x overlaps b; and NotConverged, unless the options say otherwise, if the true residual misses the
/// tolerance. x then holds the iterate that the report describes.
template <class Exec, class Scalar, class Device, class Input, class Output>
SolveReport solve(const Exec& exec, const Solver<Scalar, Device>& solver, const Input& b, const Output& x) {
  using namespace Impl;
  require_vector_types<Exec, Input, Output, Output>();
  static_assert(std::is_same_v<KernelValue<Output>, KernelScalar<Scalar>>,
                "Lamina: a Solver takes vectors of its own Scalar type.");
  static_assert(std::is_same_v<Exec, typename Device::execution_space>,
                "Lamina: a Solver needs an instance of its Device's execution space.");
  return solver.impl_core("solve").solve(exec, strided(b).as_const(), strided(x));
}

}  // namespace Lamina
