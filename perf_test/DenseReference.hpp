// Plain loops that check a dense result through its product with one vector, in complex double precision.
#pragma once

#include "DensePeers.hpp"

namespace Bench {

using Probe = Kokkos::View<Complex*>;

inline Probe probe_of(std::size_t size) {
  Probe u("probe", size);
  Kokkos::parallel_for(
      "probe", size, KOKKOS_LAMBDA(int j) { u(j) = 1 + (j % 7) / 8.0; });
  return u;
}

// A u, plus `start` if there is one.
template <class Scalar>
Probe times(const Block<Scalar>& A, const Probe& u, const Probe& start = {}) {
  Probe result("A u", A.extent(0));
  Kokkos::parallel_for(
      "reference::times", A.extent(0), KOKKOS_LAMBDA(int i) {
        Complex sum = start.size() > 0 ? start(i) : Complex(0);
        for (int j = 0; j < A.extent_int(1); ++j) sum += Complex(A(i, j)) * u(j);
        result(i) = sum;
      });
  return result;
}

template <class Scalar>
Probe adjoint_times(const Block<Scalar>& A, const Probe& x) {
  Probe result("A^H x", A.extent(1));
  const auto host = Kokkos::create_mirror_view(result);
  for (int j = 0; j < A.extent_int(1); ++j) {
    Kokkos::parallel_reduce(
        "reference::adjoint_times", A.extent(0),
        KOKKOS_LAMBDA(int i, Complex& sum) { sum += Kokkos::conj(Complex(A(i, j))) * x(i); }, host(j));
  }
  Kokkos::deep_copy(result, host);
  return result;
}

// |a - b|; with no b, |a|.
inline double distance(const Probe& a, const Probe& b = {}) {
  double squares = 0;
  Kokkos::parallel_reduce(
      "reference::distance", a.size(),
      KOKKOS_LAMBDA(int i, double& sum) {
        const Complex difference = b.size() > 0 ? a(i) - b(i) : a(i);
        sum += difference.real() * difference.real() + difference.imag() * difference.imag();
      },
      squares);
  return std::sqrt(squares);
}

}  // namespace Bench
