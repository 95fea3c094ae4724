// Thick-restart Lanczos with full reorthogonalisation, after Wu and Simon.
#pragma once

#include "solvers/eigen/impl/Lamina_EigenProblem.hpp"

namespace Lamina::Impl {

// The first columns of V are the eigenvectors that have been found, and are *locked*. The Krylov basis follows them.
template <class Exec, class T>
class LanczosSearch {
  using R = Real<T>;

 public:
  // apply(x, y) sets y = B^-1 A x.
  using Apply = std::function<void(const Strided<T>&, const Strided<T>&)>;

  LanczosSearch(const EigenProblem<Exec, T>& problem, Apply apply)
      : problem_(problem),
        space_(problem.space),
        apply_(std::move(apply)),
        found_{arena_in<typename Exec::memory_space>(space_.exec)} {
    const Index columns = smaller(problem.count + basis_size(), problem.dimension) + 1;
    V_ = found_.vectors = problem.allocate(found_.arrays, columns);
    problem.ranks.all_or_none("eigs", [&] {
      T* const numbers = found_.arrays.template allocate<T>("Lamina::eigs::projection", (columns + 3) * columns);
      steps_ = Strided<T>::column_major(numbers, columns + 3, columns);
    });
  }

  // One Krylov space holds only one vector of each eigenspace. So when enough are locked, the search goes on from new
  // random vectors orthogonal to them, until it finds nothing better than the worst of them.
  FoundPairs<T> run() {
    std::vector<R>& values = found_.values;
    found_.is_complete = true;
    for (std::uint64_t seed = 1; locked() < problem_.dimension && found_.is_complete; ++seed) {
      const std::vector<R> more = converge(seed);
      if (locked() < problem_.count) {
        values.insert(values.end(), more.begin(), more.end());
        continue;
      }
      const auto worst = worst_locked();
      if (lead_of(more[0], *worst) <= allowed_residual({}, 0)) break;
      space_.copy(V_.columns(locked(), 1), V_.columns(worst - values.cbegin(), 1));
      values[worst - values.cbegin()] = more[0];
    }
    return found_;
  }

 private:
  Index basis_size() const { return larger<Index>(32, 2 * problem_.count + 16); }
  Index locked() const { return static_cast<Index>(found_.values.size()); }

  // How much nearer to the wanted end the first value is.
  R lead_of(R value, R other) const { return problem_.end == End::largest ? value - other : other - value; }

  auto worst_locked() const {
    return std::max_element(found_.values.cbegin(), found_.values.cend(), [&](R a, R b) { return lead_of(a, b) > 0; });
  }

  R allowed_residual(std::vector<R> values, Index wanted) const {
    values.resize(wanted);
    values.insert(values.end(), found_.values.begin(), found_.values.end());
    return problem_.allowed_residual(values.data(), static_cast<Index>(values.size()), problem_.mass_size) /
           problem_.mass_size;
  }

  // Step j leaves its numbers in column j of `steps_`: the length of the new vector, its coefficients on the last two,
  // and then those on the whole basis.
  R* length_of_step(Index j) const { return reinterpret_cast<R*>(&steps_(0, j)); }
  static Index neighbours_of(Index j) { return smaller<Index>(2, j + 1); }

  // Only the last two vectors have large coefficients. With those taken out first, one pass over the basis is enough.
  void step(Index j) const {
    const Strided<T> w = V_.columns(j + 1, 1);
    apply_(V_.columns(j, 1), w);
    const Index neighbours = neighbours_of(j);
    space_.project_out(V_.columns(j + 1 - neighbours, neighbours), w, steps_.block(1, j, neighbours, 1));
    space_.extend_basis(V_.columns(0, j + 1), w, &steps_(3, j), length_of_step(j), {});
  }

  // Returns the Ritz pairs of the basis, and the length that gives their residuals. The first `kept.size()` vectors are
  // Ritz vectors from before. If the space has become invariant, there are fewer than `size` pairs.
  std::pair<RitzPairs<T>, R> rayleigh_ritz(const std::vector<R>& kept, Index size) const {
    const HostMatrix<T> steps = space_.to_host(steps_);
    const Index first = locked(), old = static_cast<Index>(kept.size());
    const auto length = [&](Index j) { return real_part(steps(0, first + j)); };
    Index valid = old + 1;
    while (valid < size && length(valid - 1) != 0) ++valid;
    HostMatrix<T> H{valid, valid};
    for (Index j = 0; j < old; ++j) H(j, j) = convert<T>(kept[j]);
    for (Index j = old; j < valid; ++j) {
      for (Index i = 0; i <= j; ++i) H(i, j) = steps(3 + first + i, first + j);
      const Index neighbours = neighbours_of(first + j);
      for (Index back = 0; back < smaller(neighbours, j + 1); ++back)
        H(j - back, j) += steps(neighbours - back, first + j);
    }
    if (!is_finite(length(valid - 1))) fail("eigs", "the iteration met Inf or NaN");
    return {ritz_pairs("eigs", H, problem_.end, space_.ranks), length(valid - 1)};
  }

  // Leaves the wanted Ritz vectors, or as many as the Krylov space holds, after the locked ones. Returns their values.
  std::vector<R> converge(std::uint64_t seed) {
    const Index first = locked(), full = smaller(basis_size(), problem_.dimension - first);
    const bool is_check = first == problem_.count;
    space_.set_random(V_.columns(first, 1), seed);
    space_.extend_basis(V_.columns(0, first), V_.columns(first, 1), &steps_(3, first), length_of_step(first), {});
    for (std::vector<R> kept;;) {
      for (auto j = static_cast<Index>(kept.size()); j < full; ++j) step(first + j);
      const auto [ritz, length] = rayleigh_ritz(kept, full);
      const auto size = static_cast<Index>(ritz.values.size());
      const Index wanted = smaller(is_check ? 1 : problem_.count - first, size);
      R residual = 0;
      for (Index j = 0; j < wanted; ++j) residual = larger(residual, length * magnitude(ritz.vectors(size - 1, j)));
      // The errors of locked vectors add to those of later ones, and with a mass matrix this is another norm.
      R enough = allowed_residual(ritz.values, is_check ? 0 : wanted) / (space_.B == nullptr ? 2 : 32) /
                 square_root(R(problem_.count));
      // A vector with this residual has under a thousandth of any better one in it, though the iteration favours those.
      if (is_check) enough = larger(enough, R(1e-3) * lead_of(*worst_locked(), ritz.values[0]));
      const bool has_converged = residual <= enough || first + size == problem_.dimension;
      const bool is_last = ++found_.iterations >= problem_.max_iterations || has_converged;
      const Index keep = is_last ? wanted : (wanted + size) / 2;
      space_.rotate(V_.columns(first, size), ritz.vectors.all().columns(0, keep));
      kept.assign(ritz.values.begin(), ritz.values.begin() + keep);
      if (is_last) {
        found_.is_complete = has_converged;
        return kept;
      }
      space_.copy(V_.columns(first + size, 1), V_.columns(first + keep, 1));
    }
  }

  const EigenProblem<Exec, T>& problem_;
  const VectorSpace<Exec, T>& space_;
  Apply apply_;
  FoundPairs<T> found_;
  Strided<T> V_;
  Strided<T> steps_;
};

}  // namespace Lamina::Impl
