#include "PlacedVectors.hpp"
#include "VectorSubject.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Testing {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

// Calls use(space), with the execution space whose memory holds the small operands.
template <class Use>
auto with_small(const Setting& s, const Use& use) {
  Lamina::Impl::test_switches.staging = s.small_on_host;
  struct Reset {
    ~Reset() { Lamina::Impl::test_switches.staging = false; }
  } const reset;
  if constexpr (!std::is_same_v<Host, Exec>) {
    if (s.small_on_host) return use(Host());
  }
  return use(Exec());
}

template <class Scalar>
class SubjectIn : public VectorSubject {
  using Real = Lamina::Impl::Real<Lamina::Impl::KernelScalar<Scalar>>;
  using Tall = PlacedVectors<Scalar>;

  static Dense unset(Index rows, Index cols) { return {rows, cols, NAN}; }

  static auto basis(const Setting& s, const Tall& placed) {
    const Lamina::MultiVector V(placed.rank_2());
    return s.B == nullptr ? V : V.with_inner_product(Lamina::optimize(Exec(), csr_of<Scalar>(*s.B)));
  }

  template <class Use>
  static void with_scalars(const Setting& s, Number alpha, Number beta, const Use& use) {
    if (s.scalars == Scalars::on_host) return use(converted<Scalar>(alpha), converted<Scalar>(beta));
    const auto both = view_of<Scalar>(Numbers{alpha, beta});
    use(Kokkos::subview(both, 0), Kokkos::subview(both, 1));
  }

 public:
  explicit SubjectIn(const char* type_name) {
    name = type_name;
    complex = !std::is_same_v<Scalar, Real>;
    epsilon = std::numeric_limits<Real>::epsilon();
  }

  Dense dot(const Setting& s, const Dense& V, const Dense& W, bool local) const override {
    const Tall v(V, s.tall), w(W, s.tall);
    return with_small(s, [&](auto space) {
      const PlacedVectors<Scalar, decltype(space)> h(unset(V.cols, W.cols), s.small);
      if (local) {
        Lamina::dot_local(Exec(), basis(s, v), w.rank_2(), h.rank_2());
      } else if (W.cols == 1) {
        Lamina::dot(Exec(), basis(s, v), w.template rank_1<const Scalar>(), h.rank_1());
      } else {
        Lamina::dot(Exec(), basis(s, v), Lamina::MultiVector(w.template rank_2<const Scalar>()), h.rank_2());
      }
      return h.read();
    });
  }

  Dense column_dots(const Setting& s, const Dense& V, const Dense& W) const override {
    const Tall v(V, s.tall), w(W, s.tall);
    return with_small(s, [&](auto space) {
      const PlacedVectors<Scalar, decltype(space)> d(unset(V.cols, 1), s.small);
      Lamina::column_dots(Exec(), basis(s, v), w.rank_2(), d.rank_1());
      return d.read();
    });
  }

  Dense column_norms(const Setting& s, const Dense& V) const override {
    const Tall v(V, s.tall);
    return with_small(s, [&](auto space) {
      const PlacedVectors<Real, decltype(space)> d(unset(V.cols, 1), s.small);
      Lamina::column_norms(Exec(), basis(s, v), d.rank_1());
      return d.read();
    });
  }

  double norm(const Setting& s, const Dense& V, Lamina::Norm kind, bool local) const override {
    const Tall v(V, s.tall);
    return with_small(s, [&](auto space) -> double {
      if (local) return Lamina::norm_local(Exec(), basis(s, v), kind);
      if (s.scalars == Scalars::on_host) return Lamina::norm(Exec(), basis(s, v), kind);
      const auto result = view_of<Real, decltype(space)>(Numbers(1, -1.0));
      Lamina::norm(Exec(), basis(s, v), kind, Kokkos::subview(result, 0));
      return vector_of<double>(result)[0];
    });
  }

  Dense normalize(const Setting& s, const Dense& V, const Dense* imag) const override {
    const Tall v(V, s.tall);
    with_small(s, [&](auto space) {
      if (imag == nullptr) return Lamina::normalize(Exec(), basis(s, v));
      Lamina::normalize(Exec(), basis(s, v), PlacedVectors<Real, decltype(space)>(*imag, s.small).rank_1());
    });
    return v.read();
  }

  Dense mult(const Setting& s, Number alpha, const Dense& V, const Dense& Q, Number beta,
             const Dense& W) const override {
    const Tall v(V, s.tall), w(W, s.tall);
    with_small(s, [&](auto space) {
      const PlacedVectors<Scalar, decltype(space)> q(Q, s.small);
      with_scalars(s, alpha, beta, [&](const auto& a, const auto& b) {
        if (W.cols == 1) return Lamina::mult(Exec(), a, basis(s, v), q.rank_1(), b, w.rank_1());
        Lamina::mult(Exec(), a, v.template rank_2<const Scalar>(), q.rank_2(), b, basis(s, w));
      });
    });
    return w.read();
  }

  Dense mult_in_place(const Setting& s, Lamina::Op op, const Dense& V, const Dense& Q) const override {
    const Tall v(V, s.tall);
    with_small(s, [&](auto space) {
      Lamina::mult_in_place(Exec(), op, basis(s, v), PlacedVectors<Scalar, decltype(space)>(Q, s.small).rank_2());
    });
    return v.read();
  }

  Dense axpby(const Setting& s, Number alpha, const Dense& V, Number beta, const Dense& W) const override {
    const Tall v(V, s.small), w(W, s.tall);
    with_scalars(s, alpha, beta, [&](const auto& a, const auto& b) {
      if (W.cols == 1) return Lamina::axpby(Exec(), a, v.rank_1(), b, w.rank_1());
      Lamina::axpby(Exec(), a, basis(s, v), b, basis(s, w));
    });
    return w.read();
  }

  Dense axpby(const Setting& s, const Dense& alphas, const Dense& V, const Dense& real_betas,
              const Dense& W) const override {
    const Tall v(V, s.tall), w(W, s.tall);
    with_small(s, [&](auto space) {
      Lamina::axpby(Exec(), PlacedVectors<Scalar, decltype(space)>(alphas, s.small).rank_1(), v.rank_2(),
                    PlacedVectors<Real, decltype(space)>(real_betas, s.small).rank_1(), w.rank_2());
    });
    return w.read();
  }

  Dense scale(const Setting& s, const Dense& alphas, const Dense& V) const override {
    const Tall v(V, s.tall);
    with_small(s, [&](auto space) {
      if (alphas.rows == 1) return Lamina::scale(Exec(), converted<Scalar>(alphas(0)), basis(s, v));
      Lamina::scale(Exec(), PlacedVectors<Scalar, decltype(space)>(alphas, s.small).rank_1(), basis(s, v));
    });
    return v.read();
  }

  Dense copy(const Setting& s, const Dense& V) const override {
    const Tall v(V, s.tall), w(unset(V.rows, V.cols), s.small);
    Lamina::copy(Exec(), basis(s, v), w.rank_2());
    return w.read();
  }

  Dense spmv(const Setting& s, const Sparse& A, const Dense& V) const override {
    const Tall v(V, s.tall), w(unset(V.rows, V.cols), s.tall);
    Lamina::spmv(Exec(), 1, csr_of<Scalar>(A), basis(s, v), 0, basis(s, w));
    return w.read();
  }

  Dense random(const Setting& s, Index rows, Index cols, std::uint64_t seed) const override {
    const Tall v(unset(rows, cols), s.tall);
    Lamina::set_random(Exec(), basis(s, v), seed);
    return v.read();
  }

  Orthogonalized orthogonalize(const Setting& s, const Dense& V, const Dense& vector, bool normalizes,
                               const Lamina::OrthogonalizeOptions& options) const override {
    const Tall v(V, s.tall), w(vector, s.tall);
    return with_small(s, [&](auto space) -> Orthogonalized {
      const PlacedVectors<Scalar, decltype(space)> h(unset(V.cols, 1), s.small);
      if (!normalizes) {
        const auto [length, dependent] = Lamina::orthogonalize(Exec(), basis(s, v), w.rank_1(), h.rank_1(), options);
        return {w.read(), h.read(), length, dependent};
      }
      Real length = -1;
      if (s.scalars == Scalars::on_host) {
        Lamina::orthogonalize_and_normalize(Exec(), basis(s, v), w.rank_1(), h.rank_1(), length, options);
      } else {
        const auto result = view_of<Real, decltype(space)>(Numbers(1, -1.0));
        Lamina::orthogonalize_and_normalize(Exec(), basis(s, v), w.rank_1(), h.rank_1(), Kokkos::subview(result, 0),
                                            options);
        length = vector_of<Real>(result)[0];
      }
      return {w.read(), h.read(), length, length == 0};
    });
  }

  Orthonormalized orthonormalize(const Setting& s, const Dense* V, const Dense& W) const override {
    const Tall v(V == nullptr ? Dense(W.rows, 0) : *V, s.tall), w(W, s.tall);
    return with_small(s, [&](auto space) -> Orthonormalized {
      const PlacedVectors<Scalar, decltype(space)> C(unset(V == nullptr ? 0 : V->cols, W.cols), s.small),
          R(unset(W.cols, W.cols), s.small);
      const int rank = V == nullptr ? Lamina::orthonormalize(Exec(), basis(s, w), R.rank_2(), s.block_options)
                                    : Lamina::orthonormalize(Exec(), basis(s, v), w.rank_2(), C.rank_2(), R.rank_2(),
                                                             s.block_options);
      return {w.read(), C.read(), R.read(), rank};
    });
  }
};

}  // namespace

const std::vector<const VectorSubject*>& vector_subjects() {
  static const SubjectIn<float> in_float("float");
  static const SubjectIn<double> in_double("double");
  static const SubjectIn<Kokkos::complex<float>> in_complex_float("complex_float");
  static const SubjectIn<Kokkos::complex<double>> in_complex_double("complex_double");
  static const std::vector<const VectorSubject*> all{&in_float, &in_double, &in_complex_float, &in_complex_double};
  return all;
}

}  // namespace Testing
