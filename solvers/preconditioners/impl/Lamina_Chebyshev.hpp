// A few steps of Chebyshev iteration on D^-1 A, where D is the diagonal of A. They need no sums over the ranks.
#pragma once

#include "solvers/eigen/impl/Lamina_RitzPairs.hpp"
#include "solvers/preconditioners/impl/Lamina_Jacobi.hpp"

namespace Lamina::Impl {

// The two scalings that make D^-1 A Hermitian if A is: |D|^-1/2 before A, and |D|^1/2 D^-1 after it.
template <class T>
struct ScaledByRoot {
  DiagonalFactors<T> inverse_diagonal;
  Strided<const T> from;
  bool is_after;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const {
    const T factor = *inverse_diagonal.from(i);
    const Real<T> root = square_root(magnitude(factor));
    return is_after ? (factor / root) * from(i, j) : root * from(i, j);
  }
};

// Returns estimates of the least and the largest real part in the spectrum of D^-1 A, both from within. They come from
// Arnoldi's method, which for a Hermitian matrix is that of Lanczos.
template <class Exec, class T>
std::pair<Real<T>, Real<T>> estimate_spectrum(const Exec& exec, const AnyOperator<T>& A,
                                              const DiagonalFactors<T>& inverse_diagonal) {
  constexpr Index steps = 12;
  const auto space = VectorSpace<Exec, T>::of(exec, A);
  Arena arrays = arena_in<typename Exec::memory_space>(exec);
  Strided<T> V, H;
  Real<T>* lengths = nullptr;
  A.info.communicator.impl_ranks().all_or_none("chebyshev", [&] {
    V = space.allocate(arrays, "Lamina::chebyshev::basis", steps + 2);
    H = Strided<T>::column_major(arrays.allocate<T>("Lamina::chebyshev::projection", steps * steps), steps, steps);
    lengths = arrays.allocate<Real<T>>("Lamina::chebyshev::lengths", steps);
  });
  space.zero(H);
  const Strided<T> scaled = V.columns(steps + 1, 1);
  space.set_random(V.columns(0, 1), 0);
  space.extend_basis(V.columns(0, 0), V.columns(0, 1), H.data, lengths, {});
  for (Index j = 0; j < steps; ++j) {
    const Strided<T> w = V.columns(j + 1, 1);
    assign("Lamina::chebyshev::scale", exec, scaled,
           ScaledByRoot<T>{inverse_diagonal, V.columns(j, 1).as_const(), false});
    space.multiply(A, scaled, w);
    assign("Lamina::chebyshev::scale", exec, w, ScaledByRoot<T>{inverse_diagonal, w.as_const(), true});
    space.extend_basis(V.columns(0, j + 1), w, &H(0, j), lengths + j, {});
  }

  const HostMatrix<T> h = space.to_host(H);
  const auto length = space.to_host(Strided<Real<T>>::contiguous(lengths, steps));
  Index size = 1;
  while (size < steps && length(size - 1) != 0) ++size;
  HostMatrix<T> hermitian_part{size, size};
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i <= j; ++i)
      hermitian_part(i, j) = i == j ? h(i, j) : Real<T>(0.5) * (h(i, j) + convert<T>(i + 1 == j ? length(i) : 0));
  }
  const auto values = ritz_pairs("chebyshev", hermitian_part, End::smallest, space.ranks).values;
  return {values.front(), values.back()};
}

// next = z + momentum (z - old) + weight D^-1 (b - A z), where vectors with no elements count as zero.
template <class T>
struct ChebyshevStep {
  DiagonalFactors<T> inverse_diagonal;
  Strided<const T> b, Az, z, old;
  Real<T> momentum, weight;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const {
    const T factor = weight * *inverse_diagonal.from(i);
    if (z.data == nullptr) return factor * b(i, j);
    const T change = old.data == nullptr ? z(i, j) : z(i, j) - old(i, j);
    return z(i, j) + momentum * change + factor * (b(i, j) - Az(i, j));
  }
};

template <class Exec, class T>
class Chebyshev final : public Inverse<Exec, T> {
  using R = Real<T>;

 public:
  explicit Chebyshev(int degree) : degree_(degree) {}

  void set_up(const Exec& exec, const InverseSource<Exec, T>& source) override {
    jacobi_.set_up(exec, source);
    A_ = source.working->op();
    const auto [least, largest] = estimate_spectrum(exec, A_, jacobi_.diagonal());
    // Past the upper end the polynomial soon grows, so that needs a margin. The mean eigenvalue is 1.
    upper_ = R(1.1) * larger<R>(largest, 1);
    // A polynomial of this degree can damp no more than this range well, and leaves the rest to the Krylov method.
    lower_ = larger(R(0.9) * least, upper_ / (R(4) * static_cast<R>(degree_ + 1) * static_cast<R>(degree_ + 1)));
  }

  void apply(const Exec& exec, const Scratch& scratch, const Strided<const T>& x, const Strided<T>& y) const override {
    Scratch frame = scratch.nested();
    const auto spare = scratch_matrix<T>(frame, y.rows, y.cols), Az = scratch_matrix<T>(frame, y.rows, y.cols);
    // Each step overwrites the iterate before last, and the final one must land in y.
    Strided<T> z = degree_ % 2 == 0 ? y : spare, old = degree_ % 2 == 0 ? spare : y;
    const R centre = (upper_ + lower_) / 2, radius = (upper_ - lower_) / 2;
    assign("Lamina::chebyshev", exec, z, ChebyshevStep<T>{jacobi_.diagonal(), x, {}, {}, {}, 0, 1 / centre});
    R rho = radius / centre;
    for (int step = 0; step < degree_; ++step) {
      const R next_rho = 1 / (2 * centre / radius - rho);
      apply_operator(exec, Op::none, A_, plain_product(z.as_const(), Az), scratch);
      assign("Lamina::chebyshev", exec, old,
             ChebyshevStep<T>{jacobi_.diagonal(), x, Az.as_const(), z.as_const(),
                              step == 0 ? Strided<const T>{} : old.as_const(), next_rho * rho, 2 * next_rho / radius});
      std::swap(z, old);
      rho = next_rho;
    }
  }

  std::string describe() const override {
    return text("a Chebyshev polynomial of degree ", degree_, ", for the eigenvalues of D^-1 A from ", lower_, " to ",
                upper_);
  }

  std::size_t bytes() const override { return jacobi_.bytes(); }

 private:
  int degree_;
  Jacobi<Exec, T> jacobi_{JacobiVariant()};
  AnyOperator<T> A_;
  R lower_ = 0;
  R upper_ = 0;
};

}  // namespace Lamina::Impl
