// Thick-restart Lanczos, after Wu and Simon.
#pragma once

#include "solvers/eigen/impl/Lamina_EigenProblem.hpp"

namespace Lamina::Impl {

// GCC 16 crashes on this as a member of a class template.
inline constexpr OrthogonalizeOptions one_pass_if_safe{GramSchmidt::classical, Refinement::if_needed, 0.1};

// In exact arithmetic a step need only orthogonalise against the last two vectors. Rounding errors then grow along the
// others, often slowly. So runs of such *short* steps alternate with pairs of *full* ones, which orthogonalise against
// the whole basis, and whose coefficients show how much was lost. A cycle that has lost too much is done again.
struct StepSchedule {
  Index short_run = 0;
  Index longest_run = 64;  // shorter than any that has failed

  // The first step of a cycle has large coefficients on all the Ritz vectors. The last two prepare the next cycle.
  bool is_full(Index step, Index steps) const {
    return step == 0 || step + 2 >= steps || (step - 1) % (short_run + 2) >= short_run;
  }

  // Takes the loss of a cycle, as a share of what is allowed. Returns whether the cycle can stay.
  bool accepts(double loss) {
    if (short_run > 0 && !(loss <= 1)) {
      longest_run = short_run - 1;
      short_run /= 2;
      return false;
    }
    // What one cycle loses stays in the Ritz vectors, and the next begins with it.
    if (loss < 0.05) short_run = smaller(short_run + 2 + short_run / 2, longest_run);
    if (loss > 0.25) short_run /= 2;
    return true;
  }
};

// The first columns of V are the eigenvectors that have been found, and are *locked*. The Krylov basis follows them.
template <class Exec, class T>
class LanczosSearch {
  using R = Real<T>;

 public:
  // apply(x, y) sets y = B^-1 A x.
  using Apply = std::function<void(const Strided<T>&, const Strided<T>&)>;

  // With a margin above 1, it aims at residuals that much smaller, and takes no short steps.
  LanczosSearch(const EigenProblem<Exec, T>& problem, Apply apply, R margin)
      : problem_(problem),
        space_(problem.space),
        apply_(std::move(apply)),
        margin_(margin),
        found_{arena_in<typename Exec::memory_space>(space_.exec)} {
    const Index columns = smaller(problem.count + basis_size(), problem.dimension) + 1;
    V_ = found_.vectors = problem.allocate(found_.arrays, columns);
    T* const numbers = found_.arrays.template allocate<T>("Lamina::eigs::projection", (columns + 3) * columns);
    steps_ = Strided<T>::column_major(numbers, columns + 3, columns);
  }

  // One Krylov space holds only one vector of each eigenspace. So when enough are locked, the search goes on from new
  // random vectors orthogonal to them, until it finds nothing better than the worst of them.
  FoundPairs<T> run() {
    std::vector<R>& values = found_.values;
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
    found_.advice = found_.is_complete ? "Rounding errors allow no more: loosen the tolerance, or give a preconditioner"
                                       : "Allow more iterations, or give a preconditioner";
    return std::move(found_);
  }

 private:
  static constexpr Index check_basis_size = 24;  // for a single eigenvalue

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

  void orthonormalize(Index j) const {
    space_.extend_basis(V_.columns(0, j), V_.columns(j, 1), &steps_(3, j), length_of_step(j), {});
  }

  // With the large coefficients taken out first, a full step needs only one pass over the basis.
  void step(Index j, bool is_full) const {
    const Strided<T> w = V_.columns(j + 1, 1), last_two = V_.columns(j + 1 - neighbours_of(j), neighbours_of(j));
    apply_(V_.columns(j, 1), w);
    if (!is_full) return space_.extend_basis(last_two, w, &steps_(1, j), length_of_step(j), one_pass_if_safe);
    space_.project_out(last_two, w, steps_.block(1, j, last_two.cols, 1));
    space_.extend_basis(V_.columns(0, j + 1), w, &steps_(3, j), length_of_step(j), {});
  }

  struct Projection {
    HostMatrix<T> H;  // the upper triangle of V^H A V
    R length;         // of the last step, which gives the residuals
    R loss;           // of orthogonality, as the full steps have found it
  };

  // Extends a basis of Ritz vectors, whose values are `kept`, to `size` vectors; or to fewer, if they are invariant.
  Projection extend(const std::vector<R>& kept, Index size) const {
    const Index first = locked(), old = static_cast<Index>(kept.size());
    const auto is_full = [&](Index j) { return schedule_.is_full(j - old, size - old); };
    for (Index j = old; j < size; ++j) step(first + j, is_full(j));

    const HostMatrix<T> steps = space_.to_host(steps_);
    const auto length = [&](Index j) { return real_part(steps(0, first + j)); };
    Index valid = old + 1;
    while (valid < size && length(valid - 1) != 0) ++valid;
    if (!is_finite(length(valid - 1))) fail("eigs", "the iteration met Inf or NaN");
    // After a length of zero, no step can show a loss.
    Projection result{{valid, valid}, length(valid - 1), R(length(valid - 1) == 0 ? 1 : 0)};
    for (Index j = 0; j < old; ++j) result.H(j, j) = convert<T>(kept[j]);
    for (Index j = old; j < valid; ++j) {
      for (Index i = 0; i <= first + j && is_full(j); ++i) {
        const T coefficient = steps(3 + i, first + j);
        if (i >= first) result.H(i - first, j) = coefficient;
        // A part along a locked vector stays along it, is taken out in the end, and harms only by its square.
        const R share = j == old ? 0 : magnitude(coefficient) / length(j);
        result.loss = larger(result.loss, i < first ? share * share : share);
      }
      const Index neighbours = neighbours_of(first + j);
      for (Index back = 0; back < smaller(neighbours, j + 1); ++back)
        result.H(j - back, j) += steps(neighbours - back, first + j);
    }
    return result;
  }

  // A loss spoils the residuals by that share of the norm of A. Beside solves with B, short steps would save little.
  R allowed_loss() const {
    if (space_.B != nullptr || margin_ > 1 || norm_ == 0) return 0;
    const R harmless = larger(problem_.floor, problem_.tolerance * sure_size_) / norm_ / 30;
    const R usual = smaller(256 * machine_epsilon<R>, problem_.tolerance / 100000);  // the true residuals will tell
    return smaller(square_root(machine_epsilon<R>) / 100, larger(harmless, usual));
  }

  // Leaves the wanted Ritz vectors, or as many as the Krylov space holds, after the locked ones. Returns their values.
  std::vector<R> converge(std::uint64_t seed) {
    const Index first = locked();
    const bool is_check = first == problem_.count;
    const Index full = smaller(is_check ? check_basis_size : basis_size(), problem_.dimension - first);
    space_.set_random(V_.columns(first, 1), seed);
    orthonormalize(first);
    schedule_ = {allowed_loss() > 100 * machine_epsilon<R> ? 4 : 0};
    for (std::vector<R> kept;;) {
      const auto [H, length, loss] = extend(kept, full);
      if (!schedule_.accepts(static_cast<double>(loss / allowed_loss()))) continue;
      const RitzPairs<T> ritz = ritz_pairs("eigs", H, problem_.end, space_.ranks);
      norm_ = std::max({norm_, magnitude(ritz.values.front()), magnitude(ritz.values.back())});
      const auto size = static_cast<Index>(ritz.values.size());
      const Index wanted = smaller(is_check ? 1 : problem_.count - first, size);
      R residual = 0;
      for (Index j = 0; j < wanted; ++j) residual = larger(residual, length * magnitude(ritz.vectors(size - 1, j)));
      const R first_size = magnitude(ritz.values[0]);
      if (first == 0 && length * magnitude(ritz.vectors(size - 1, 0)) < first_size / 10) sure_size_ = first_size / 2;
      // The errors of locked vectors add to those of later ones, and with a mass matrix this is another norm.
      R enough = allowed_residual(ritz.values, is_check ? 0 : wanted) / (space_.B == nullptr ? 2 : 32) /
                 square_root(R(problem_.count)) / margin_;
      // A vector with this residual has under a thousandth of any better one in it, though the iteration favours those.
      if (is_check) enough = larger(enough, R(1e-3) * lead_of(*worst_locked(), ritz.values[0]));
      const bool has_converged = residual <= enough || first + size == problem_.dimension;
      const bool is_last = ++found_.iterations >= problem_.max_iterations || has_converged;
      const Index keep = is_last ? wanted : wanted + (size - wanted) / 4;
      space_.rotate(V_.columns(first, size), ritz.vectors.all().columns(0, keep));
      kept.assign(ritz.values.begin(), ritz.values.begin() + keep);
      if (is_last) {
        for (Index j = first; j < first + keep; ++j) orthonormalize(j);
        found_.is_complete = has_converged;
        return kept;
      }
      space_.copy(V_.columns(first + size, 1), V_.columns(first + keep, 1));
    }
  }

  const EigenProblem<Exec, T>& problem_;
  const VectorSpace<Exec, T>& space_;
  Apply apply_;
  R margin_;
  FoundPairs<T> found_;
  Strided<T> V_;
  Strided<T> steps_;
  StepSchedule schedule_;
  R norm_ = 0;       // of B^-1 A, from below
  R sure_size_ = 0;  // a magnitude that some wanted eigenvalue has at least
};

}  // namespace Lamina::Impl
