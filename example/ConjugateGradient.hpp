// Jacobi-preconditioned conjugate gradients. Its scalars stay on the device, so on one rank a step never synchronises.
#pragma once

#include <Lamina.hpp>
#include <stdexcept>
#include <utility>

KOKKOS_INLINE_FUNCTION double real_part(double a) { return a; }
KOKKOS_INLINE_FUNCTION double real_part(const Kokkos::complex<double>& a) { return a.real(); }
KOKKOS_INLINE_FUNCTION double squared(double a) { return a * a; }
KOKKOS_INLINE_FUNCTION double squared(const Kokkos::complex<double>& a) {
  return squared(a.real()) + squared(a.imag());
}

// Steps may be queued after the solution is already exact, and must not divide zero by zero.
KOKKOS_INLINE_FUNCTION double ratio(double a, double b) { return a == 0 ? 0 : a / b; }

template <class Scalar>
double length_of(const Kokkos::View<Scalar*>& v, const Lamina::Communicator& ranks) {
  const Kokkos::View<Scalar**, Kokkos::LayoutLeft> column(v.data(), v.size(), 1);
  return Lamina::norm(Kokkos::DefaultExecutionSpace(), Lamina::MultiVector<Scalar>(column).with_communicator(ranks),
                      Lamina::Norm::two);
}

template <class Scalar, class Matrix = Lamina::Matrix<Scalar>>
struct ConjugateGradient {
  using Exec = Kokkos::DefaultExecutionSpace;
  using Vector = Kokkos::View<Scalar*>;

  Exec exec;
  Matrix A;
  Lamina::Communicator ranks = {};  // the ranks over which A is distributed
  std::string name = "the matrix";
  Kokkos::RangePolicy<Exec> rows = Kokkos::RangePolicy<Exec>(exec, 0, A.rows());
  Kokkos::View<double*> inverse_diagonal{"inverse_diagonal", static_cast<std::size_t>(A.rows())};
  Vector solution{"x", inverse_diagonal.size()};
  Vector residual{"r", inverse_diagonal.size()};
  Vector direction{"p", inverse_diagonal.size()};
  Vector image{"q", inverse_diagonal.size()};
  Kokkos::View<Scalar> curvature{"p^H A p"};
  Kokkos::View<double> rho{"r^H M r"};
  Kokkos::View<double> next_rho{"next r^H M r"};
  Kokkos::View<double> is_indefinite{"p^H A p was negative"};

  void require_positive_diagonal(std::int64_t first_row) const {
    Lamina::diagonal(exec, A, image);
    const auto d = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), image);
    Lamina::all_or_none(ranks, [&] {
      for (int i = 0; i < A.rows(); ++i) {
        if (real_part(d(i)) > 0) continue;
        throw std::runtime_error(name + " is not positive definite: see diagonal entry " +
                                 std::to_string(first_row + i + 1));
      }
    });
  }

  // Iterates until |r| <= tolerance |b|, and returns the number of steps. Only the convergence checks synchronise.
  int solve(const Vector& b, double tolerance, int max_iterations) {
    constexpr int steps_between_looks = 10;
    const double goal = tolerance * length_of(b, ranks);
    start(b);
    int iterations = 0;
    while (iterations < max_iterations && length_of(residual, ranks) > goal) {
      for (int i = 0; i < steps_between_looks && iterations < max_iterations; ++i, ++iterations) step();
      double indefinite = 0;
      Kokkos::deep_copy(indefinite, is_indefinite);
      Lamina::all_reduce(exec, ranks, indefinite);  // a rank with no rows has not tested p^H A p
      if (indefinite != 0) throw std::runtime_error(name + " is not positive definite: p^H A p < 0");
    }
    return iterations;
  }

  // Starts from x = 0.
  void start(const Vector& b) {
    const auto x = solution, r = residual, p = direction, d = image;
    const auto m = inverse_diagonal;
    Lamina::diagonal(exec, A, d);
    Kokkos::parallel_reduce(
        "cg::start", rows,
        KOKKOS_LAMBDA(int i, double& sum) {
          m(i) = 1 / real_part(d(i));
          x(i) = 0;
          r(i) = b(i);
          p(i) = m(i) * r(i);
          sum += m(i) * squared(r(i));
        },
        rho);
    Lamina::all_reduce(exec, ranks, rho);
  }

  void step() {
    const auto x = solution, r = residual, p = direction, q = image;
    const auto m = inverse_diagonal;
    const auto pq = curvature;
    const auto indefinite = is_indefinite;
    const auto old_rho = rho, new_rho = next_rho;
    Lamina::spmv_dot(exec, A, p, q, pq);
    Kokkos::parallel_reduce(
        "cg::residual", rows,
        KOKKOS_LAMBDA(int i, double& sum) {
          const Scalar next = r(i) - ratio(old_rho(), real_part(pq())) * q(i);
          sum += m(i) * squared(next);
          r(i) = next;
        },
        new_rho);
    Lamina::all_reduce(exec, ranks, new_rho);
    Kokkos::parallel_for(
        "cg::direction", rows, KOKKOS_LAMBDA(int i) {
          const Scalar next_x = x(i) + ratio(old_rho(), real_part(pq())) * p(i);
          p(i) = m(i) * r(i) + ratio(new_rho(), old_rho()) * p(i);
          x(i) = next_x;
          if (i == 0 && real_part(pq()) < 0) indefinite() = 1;
        });
    std::swap(rho, next_rho);
  }
};
