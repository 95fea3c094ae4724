// The steps of thick-restart Lanczos with two passes of Gram-Schmidt, which cuBLAS can take in just the same way.
#pragma once

#include <Lamina.hpp>

#include "SmallEigenproblem.hpp"

struct Lanczos {
  Kokkos::DefaultExecutionSpace exec;
  Lamina::Matrix<double> A;
  Lamina::MultiVector<double> V;
  Kokkos::View<double**, Kokkos::LayoutLeft> H{"V^T A V", V.view().extent(1), V.view().extent(1)};
  Kokkos::View<double*> lengths{"lengths", V.view().extent(1)};

  // Makes column j the next basis vector, and leaves its coefficients and its length in H and `lengths`.
  void orthonormalize_column(int j, int h_column) const {
    Lamina::OrthogonalizeOptions options;
    options.refinement = Lamina::Refinement::always;
    Lamina::orthogonalize_and_normalize(exec, V.columns(0, j), V.column(j),
                                        Kokkos::subview(H, std::pair(0, j), h_column),
                                        Kokkos::subview(lengths, h_column), options);
  }

  void start() const {
    Lamina::set_random(exec, V.columns(0, 1), 0);
    orthonormalize_column(0, 0);
  }

  void extend(int size, int new_size) const {
    for (int j = size; j < new_size; ++j) {
      Lamina::spmv(exec, 1, A, V.column(j), 0, V.column(j + 1));
      orthonormalize_column(j + 1, j);
    }
  }

  SmallEigenproblem ritz_pairs(int size) const {
    const auto h = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), H);
    return SmallEigenproblem(Kokkos::subview(h, std::pair(0, size), std::pair(0, size)));
  }

  // In a Ritz basis the projected matrix is diagonal. The next step computes the coupling to the new vector.
  void restart_projection(const SmallEigenproblem& ritz, int kept) const {
    const auto h = Kokkos::create_mirror(H);
    for (int i = 0; i < kept; ++i) h(i, i) = ritz.values[i];
    Kokkos::deep_copy(H, h);
  }

  void restart(const SmallEigenproblem& ritz, int kept) const {
    const auto size = static_cast<int>(ritz.values.size());
    Lamina::mult_in_place(exec, V.columns(0, size), Kokkos::subview(ritz.vectors, Kokkos::ALL, std::pair(0, kept)));
    Lamina::copy(exec, V.column(size), V.column(kept));
    restart_projection(ritz, kept);
  }
};
