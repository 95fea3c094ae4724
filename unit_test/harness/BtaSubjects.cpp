#include "BtaSubject.hpp"
#include "PlacedVectors.hpp"

namespace Testing {
namespace {

template <class Scalar>
class BtaIn : public BtaSubject {
 public:
  BtaIn(const Sparse& Q, const Lamina::BtaShape& shape)
      : Q_(Exec(), csr_of<Scalar>(Q), shape), S_(Q_), own_room_(Exec(), shape) {}

  void update_values(const Numbers& values, bool from_host) override {
    S_ = Q_;
    if (from_host) return Q_.update_values(Exec(), view_of<Scalar, Kokkos::DefaultHostExecutionSpace>(values));
    Q_.update_values(Exec(), view_of<Scalar>(values));
  }

  Numbers gather(const Sparse& pattern) const override {
    const auto csr = csr_of<Scalar>(pattern);
    // The pattern's own values are often the expected ones, so the output starts as NaN.
    const auto values = view_of<Scalar>(Numbers(pattern.nnz(), Number(NAN, NAN)));
    Lamina::gather_values(Exec(), S_, csr, values);
    return vector_of(values);
  }

  void factor(Room room) override {
    L_ = own_room_;
    if (room == Room::existing) return Lamina::cholesky(Exec(), Q_, L_);
    L_ = room == Room::fresh ? Lamina::cholesky(Exec(), Q_) : Lamina::cholesky_in_place(Exec(), Q_);
  }

  int factor_with_info(bool in_view) override {
    L_ = own_room_;
    int info = -1;
    const auto view = view_of<int>(std::vector{-1});
    in_view ? Lamina::cholesky(Exec(), Q_, L_, Kokkos::subview(view, 0)) : Lamina::cholesky(Exec(), Q_, L_, info);
    return in_view ? vector_of<int>(view)[0] : info;
  }

  double log_determinant() const override { return Lamina::log_determinant(Exec(), L_); }
  double reciprocal_condition() const override { return Lamina::reciprocal_condition(Exec(), L_); }

  Dense solve(Placement placement, const Dense& b, bool in_place) const override {
    const PlacedVectors<Scalar> in(b, placement),
        out = in_place ? in : PlacedVectors<Scalar>(Dense(b.rows, b.cols, NAN), placement);
    b.cols == 1 ? Lamina::solve(Exec(), L_, in.rank_1(), out.rank_1())
                : Lamina::solve(Exec(), L_, in.rank_2(), Lamina::MultiVector(out.rank_2()));
    return out.read();
  }

  Dense solve_factor_adjoint(Placement placement, const Dense& z) const override {
    const PlacedVectors<Scalar> in(z, Placement::right), out(Dense(z.rows, z.cols, NAN), placement);
    Lamina::solve_factor_adjoint(Exec(), L_, in.template rank_2<const Scalar>(), out.rank_2());
    return out.read();
  }

  void invert(Room room) override {
    if (room == Room::existing) return Lamina::selected_inverse(Exec(), L_, S_);
    S_ = room == Room::fresh ? Lamina::selected_inverse(Exec(), L_) : Lamina::selected_inverse_in_place(Exec(), L_);
  }

  Numbers diagonal() const override {
    const PlacedVectors<Scalar> d(Dense(S_.rows(), 1, Number(NAN, NAN)), Placement::strided);
    Lamina::diagonal(Exec(), S_, d.rank_1());
    return d.read().values;
  }

  Number trace_product(const Sparse& dQ) const override {
    return converted<Number>(Lamina::trace_product(Exec(), S_, csr_of<Scalar>(dQ)));
  }

  Numbers predictor_variances(const Sparse& A) const override {
    const PlacedVectors<Scalar> variances(Dense(A.rows, 1, Number(NAN, NAN)), Placement::strided);
    Lamina::predictor_variances(Exec(), S_, Lamina::to_crs(csr_of<Scalar>(A)), variances.rank_1());
    return variances.read().values;
  }

 private:
  Lamina::BtaMatrix<Scalar> Q_;
  Lamina::BtaMatrix<Scalar> S_;
  Lamina::BtaFactor<Scalar> own_room_;
  Lamina::BtaFactor<Scalar> L_;
};

template <class Use>
auto with_scalar_of(const VectorSubject& like, const Use& use) {
  if (like.complex) return like.is_double() ? use(Kokkos::complex<double>()) : use(Kokkos::complex<float>());
  return like.is_double() ? use(0.0) : use(0.0F);
}

}  // namespace

std::unique_ptr<BtaSubject> make_bta(const VectorSubject& like, const Sparse& Q, const Lamina::BtaShape& shape) {
  return with_scalar_of(like, [&](auto scalar) -> std::unique_ptr<BtaSubject> {
    return std::make_unique<BtaIn<decltype(scalar)>>(Q, shape);
  });
}

double streaming_log_determinant(const VectorSubject& like, const Sparse& Q, const Lamina::BtaShape& shape) {
  return with_scalar_of(
      like, [&](auto scalar) -> double { return Lamina::log_determinant(Exec(), csr_of<decltype(scalar)>(Q), shape); });
}

}  // namespace Testing
