// Thick-restart Lanczos with full reorthogonalisation, for the largest eigenvalues of a Hermitian operator.
#pragma once

#include <Lamina.hpp>
#include <algorithm>
#include <functional>
#include <numeric>

#include "SmallEigenproblem.hpp"

// The first `locked` columns of V are eigenvectors that have been found. The Krylov basis follows them.
template <class Scalar>
struct Lanczos {
  using Exec = Kokkos::DefaultExecutionSpace;
  using Vector = Kokkos::View<Scalar*>;

  // The eigenpairs of the projected matrix, largest first.
  struct Ritz : SmallEigenproblem<Scalar> {
    std::vector<double> residuals;
  };

  Exec exec;
  std::function<void(const Vector& x, const Vector& y)> apply;
  Lamina::MultiVector<Scalar> V;  // carries the operator's ranks, and the inner product in which it is Hermitian
  int locked = 0;
  Kokkos::View<Scalar**, Kokkos::LayoutLeft> H{"V^H A V", V.view().extent(1), V.view().extent(1)};
  Kokkos::View<double*> lengths{"lengths", V.view().extent(1)};

  // Makes column j the next basis vector, and leaves its coefficients and its length in H and `lengths`.
  void orthonormalize_column(int j, int h_column) const {
    Lamina::OrthogonalizeOptions options;
    options.refinement = Lamina::Refinement::always;
    Lamina::orthogonalize_and_normalize(exec, V.columns(0, j), V.column(j),
                                        Kokkos::subview(H, std::pair(0, j), h_column),
                                        Kokkos::subview(lengths, h_column), options);
  }

  void start(std::uint64_t seed) const {
    Lamina::set_random(exec, V.columns(locked, locked + 1), seed);
    orthonormalize_column(locked, locked);
  }

  // Extends the basis, without synchronising on one rank. After the space becomes invariant, all new vectors are zero.
  void extend(int size, int new_size) const {
    for (int j = locked + size; j < locked + new_size; ++j) {
      apply(V.column(j), V.column(j + 1));
      orthonormalize_column(j + 1, j);
    }
  }

  // All ranks use rank 0's eigenpairs, since LAPACK's rounding, and so the signs of its vectors, may differ among them.
  void adopt_from_first_rank(Ritz& ritz) const {
    const Kokkos::View<double*, Kokkos::HostSpace> values(ritz.values.data(), ritz.values.size());
    if (V.communicator().rank() != 0) {
      Kokkos::deep_copy(values, 0.0);
      Kokkos::deep_copy(ritz.vectors, Scalar(0));
    }
    Lamina::all_reduce(exec, V.communicator(), values);
    Lamina::all_reduce(exec, V.communicator(), ritz.vectors);
  }

  // Returns the Ritz pairs of the first `new_size` basis vectors, or of fewer if the space became invariant earlier.
  Ritz ritz_pairs(int size, int new_size) const {
    const auto h = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), H);
    const auto length = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), lengths);
    int last = locked + size;
    while (last + 1 < locked + new_size && length(last) != 0) ++last;
    const std::pair active(locked, last + 1);
    Ritz ritz{SmallEigenproblem<Scalar>(Kokkos::subview(h, active, active)), {}};
    adopt_from_first_rank(ritz);
    for (std::size_t i = 0; i < ritz.values.size(); ++i) {
      ritz.residuals.push_back(length(last) * magnitude(ritz.vectors(last - locked, i)));
    }
    return ritz;
  }

  // Turns the first basis vectors into Ritz vectors.
  void rotate(const Ritz& ritz, int count) const {
    const auto size = static_cast<int>(ritz.values.size());
    Lamina::mult_in_place(exec, V.columns(locked, locked + size),
                          Kokkos::subview(ritz.vectors, Kokkos::ALL, std::pair(0, count)));
  }

  // In a Ritz basis the projected matrix is diagonal. The next step computes the coupling to the new vector.
  void restart_projection(const Ritz& ritz, int kept) const {
    const auto h = Kokkos::create_mirror(H);
    for (int i = 0; i < kept; ++i) h(locked + i, locked + i) = ritz.values[i];
    Kokkos::deep_copy(H, h);
  }

  void restart(const Ritz& ritz, int kept) const {
    rotate(ritz, kept);
    Lamina::copy(exec, V.column(locked + static_cast<int>(ritz.values.size())), V.column(locked + kept));
    restart_projection(ritz, kept);
  }
};

struct EigenSettings {
  int count = 3;
  double tolerance = 1e-10;
  int max_cycles = 10000;

  int basis_size() const { return std::max(32, 2 * count + 16); }
};

// One Krylov space holds only one vector of each eigenspace. So once `count` eigenvectors are locked, the search goes
// on from new random vectors orthogonal to them, until it finds nothing larger than the least of them.
template <class Scalar>
struct EigenSearch {
  Lanczos<Scalar> lanczos;  // with room for the locked vectors, the basis and one more
  std::int64_t dimension;   // the length of the vectors, over all ranks
  EigenSettings settings;
  std::vector<double> values = {};  // the eigenvalues of the locked columns
  double largest_magnitude = 0;     // of a Ritz value: a lower bound on the operator's norm
  int cycles = 0;

  // Returns false if it ran out of cycles; `values` then ends with the best estimates.
  bool run() {
    for (std::uint64_t seed = 0; lanczos.locked < dimension; ++seed) {
      const bool is_full = lanczos.locked == settings.count;
      bool converged = false;
      const std::vector<double> found = converge(is_full ? 1 : settings.count - lanczos.locked, seed, converged);
      if (is_full) {
        const auto least = std::min_element(values.begin(), values.end());
        if (found[0] <= *least + settings.tolerance * largest_magnitude) return converged;
        Lamina::copy(lanczos.exec, lanczos.V.column(lanczos.locked), lanczos.V.column(least - values.begin()));
        *least = found[0];
      } else {
        values.insert(values.end(), found.begin(), found.end());
        lanczos.locked = static_cast<int>(values.size());
      }
      if (!converged) return false;
    }
    return true;
  }

  // Leaves up to `wanted` Ritz vectors after the locked ones, and returns their values.
  std::vector<double> converge(int wanted, std::uint64_t seed, bool& converged) {
    const auto full = static_cast<int>(std::min<std::int64_t>(settings.basis_size(), dimension - lanczos.locked));
    lanczos.start(seed);
    for (int kept = 0;;) {
      lanczos.extend(kept, full);
      const auto ritz = lanczos.ritz_pairs(kept, full);
      const auto size = static_cast<int>(ritz.values.size());
      const int count = std::min(wanted, size);
      largest_magnitude = std::max({largest_magnitude, std::abs(ritz.values.front()), std::abs(ritz.values.back())});
      // Tighter than asked, since the errors of locked vectors add to those of later ones.
      const double allowed = settings.tolerance * largest_magnitude / (4 * std::sqrt(settings.count));
      converged = lanczos.locked + size == dimension ||
                  *std::max_element(ritz.residuals.begin(), ritz.residuals.begin() + count) <= allowed;
      if (++cycles >= settings.max_cycles || converged) {
        lanczos.rotate(ritz, count);
        return {ritz.values.begin(), ritz.values.begin() + count};
      }
      kept = (count + size) / 2;
      lanczos.restart(ritz, kept);
    }
  }
};
