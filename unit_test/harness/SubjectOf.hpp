// Subject, on Lamina's public interface.
#pragma once

#include <algorithm>
#include <numeric>

#include "PlacedVectors.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Testing {

template <class T, bool Complex>
using ScalarFor = std::conditional_t<Complex, Kokkos::complex<typename T::Real>, typename T::Real>;

template <class Matrix>
struct OnHost;
template <template <class...> class Format, class Scalar, class Device, class... Rest>
struct OnHost<Format<Scalar, Device, Rest...>> {
  using type = Format<Scalar, Kokkos::HostSpace, Rest...>;
};

template <class T, class Matrix>
class SubjectOf;

// `order` gives, for each value that the matrix takes, its place in the test's matrix.
template <class T, class Matrix>
std::unique_ptr<Subject> subject_of(const Matrix& A, std::vector<Index> order = {}) {
  return std::make_unique<SubjectOf<T, Matrix>>(A, std::move(order));
}

template <class T, class Matrix>
class SubjectOf : public Subject {
  using Scalar = ScalarFor<T, T::complex_matrix>;
  using V = ScalarFor<T, T::complex_vectors>;
  using Csr = Lamina::CsrMatrix<Scalar, Exec, typename T::Ordinal>;
  static constexpr bool is_crs = Lamina::Impl::is_crs<Matrix>;

 public:
  SubjectOf(Matrix A, std::vector<Index> order) : A_(std::move(A)), order_(std::move(order)) {}

  std::vector<Index> rows_cols_nnz() const override {
    const auto A = handle();
    return {A.rows(), A.cols(), A.nnz()};
  }

  std::string describe() const override {
    if constexpr (Lamina::Impl::can_compress<Matrix>) {
      return A_.describe();
    } else {
      return "";
    }
  }

  Dense multiply(const Call& call, const Dense& x, const Dense& y) const override {
    const PlacedVectors<V> in(x, call.placement);
    const PlacedVectors<V> old(y, call.placement);
    const auto out = call.separate_z ? PlacedVectors<V>(Dense(y.rows, y.cols, NAN), Placement::left) : old;
    const auto run = [&](const auto& alpha, const auto& beta) {
      if (x.cols == 1) {
        Lamina::spmv(exec_, call.op, alpha, A_, in.template rank_1<const V>(), beta, old.rank_1(), out.rank_1());
      } else {
        Lamina::spmv(exec_, call.op, alpha, A_, in.template rank_2<const V>(), beta, old.rank_2(), out.rank_2());
      }
    };
    if (call.scalars == Scalars::on_host) run(converted<V>(call.alpha), converted<V>(call.beta));
    if (call.scalars == Scalars::in_views) run(in_view<V>(call.alpha), in_view<V>(call.beta));
    if (call.scalars == Scalars::in_real_views)
      run(in_view<typename T::Real>(call.alpha), in_view<typename T::Real>(call.beta));
    if (call.separate_z) {
      EXPECT_TRUE(same(old.read().values, y.values));
    }
    return out.read();
  }

  std::optional<Dense> multiply_on_host(const Dense& x) const override {
    namespace Impl = Lamina::Impl;
    const Kokkos::DefaultHostExecutionSpace host;
    const auto A = handle();
    const PlacedVectors<V, Kokkos::HostSpace> in(x, Placement::padded_left);
    const PlacedVectors<V, Kokkos::HostSpace> out(Dense(A.rows(), x.cols, NAN), Placement::padded_left);
    const auto product = Impl::plain_product(Impl::strided(in.rank_2()).as_const(), Impl::strided(out.rank_2()));
    bool done = false;
    Impl::visit_matrix("test", typename OnHost<std::remove_const_t<decltype(A)>>::type(exec_, A),
                       [&](const auto& stored) {
                         if constexpr (Impl::FormatTraits<decltype(stored.layout), decltype(stored.values)>::has_simd) {
                           Impl::Scratch scratch = Impl::scratch_of(host);
                           done = Impl::Simd::multiply(Impl::threads_of(host), scratch, stored, product);
                         }
                       });
    return done ? std::optional(out.read()) : std::nullopt;
  }

  std::pair<Dense, Number> multiply_dot(const Dense& x, bool result_in_view) const override {
    const PlacedVectors<V> in(x, Placement::left);
    const PlacedVectors<V> out(Dense(x.rows, 1, NAN), Placement::strided);
    V result = NAN;
    if (result_in_view) {
      const auto view = in_view<V>(NAN);
      Lamina::spmv_dot(exec_, A_, in.rank_1(), out.rank_1(), view);
      Kokkos::deep_copy(result, view);
    } else {
      Lamina::spmv_dot(exec_, A_, in.rank_1(), out.rank_1(), result);
    }
    const auto dot = converted<Number>(result);
    return {out.read(), dot};
  }

  std::pair<Dense, double> residual(const ResidualCall& call, const Dense& x, const Dense& b) const override {
    using Real = typename T::Real;
    const PlacedVectors<V> in(x, call.placement), given(b, call.placement);
    const auto out = call.overwrites_b ? given : PlacedVectors<V>(Dense(b.rows, 1, NAN), call.placement);
    Real norm = -1;
    if (call.through_operator) {
      const auto view = in_view<Real>(-1);
      Lamina::residual(exec_, Lamina::Operator<V>(A_), in.rank_1(), given.rank_1(), out.rank_1(), view);
      Kokkos::deep_copy(norm, view);
    } else {
      Lamina::residual(exec_, A_, in.rank_1(), given.rank_1(), out.rank_1(), norm);
    }
    return {out.read(), norm};
  }

  Numbers diagonal() const override {
    const auto size = rows_cols_nnz();
    const PlacedVectors<Scalar> d(Dense(std::min(size[0], size[1]), 1, NAN), Placement::strided);
    Lamina::diagonal(exec_, A_, d.rank_1());
    return d.read().values;
  }

  Sparse to_csr() const override { return sparse_of(Lamina::to_csr(exec_, A_)); }

  void update_values(const Numbers& values, bool from_host, bool strided) const override {
    Dense ordered(static_cast<Index>(values.size()), 1);
    for (Index i = 0; i < ordered.rows; ++i) ordered(i) = values[order_.empty() ? i : order_[i]];
    const Placement placement = strided ? Placement::strided : Placement::left;
    if (from_host) {
      handle().update_values(exec_, PlacedVectors<Scalar, Kokkos::HostSpace>(ordered, placement).rank_1());
    } else {
      handle().update_values(exec_, PlacedVectors<Scalar>(ordered, placement).template rank_1<const Scalar>());
    }
  }

  void zero_values() const override { handle().zero_values(exec_); }

  std::unique_ptr<Subject> transposed(Lamina::Op op) const override {
    return subject_of<T>(Lamina::transpose(exec_, A_, op), order_);
  }

  std::unique_ptr<Subject> copied_through_host() const override {
    if constexpr (is_crs) {
      return subject_of<T>(Csr(exec_, typename OnHost<Csr>::type(exec_, A_)));
    } else {
      return subject_of<T>(Matrix(exec_, typename OnHost<Matrix>::type(exec_, A_)), order_);
    }
  }

 private:
  auto handle() const {
    if constexpr (is_crs) {
      return Lamina::CsrMatrix<Scalar, Exec, typename T::Ordinal, int>(A_);
    } else {
      return A_;
    }
  }

  template <class U>
  static Kokkos::View<U> in_view(Number number) {
    Kokkos::View<U> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("scalar")));
    const U value = converted<U>(number);
    Kokkos::deep_copy(view, Kokkos::View<const U, Kokkos::HostSpace>(&value));
    return view;
  }

  Exec exec_;
  Matrix A_;
  std::vector<Index> order_;
};

template <class T>
std::unique_ptr<Subject> subject_from_triplets(const Variant& variant, const Sparse& A) {
  using Scalar = ScalarFor<T, T::complex_matrix>;
  using Ordinal = typename T::Ordinal;
  std::vector<Index> order(A.nnz());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), Random(7));
  const auto shuffled = [&](const auto& items) {
    auto result = items;
    for (std::size_t t = 0; t < items.size(); ++t) result[t] = items[order[t]];
    return result;
  };
  const Lamina::CooMatrix<Scalar, Exec, Ordinal> coo(A.rows, A.cols, view_of<Ordinal>(shuffled(A.row_indices())),
                                                     view_of<Ordinal>(shuffled(A.columns)),
                                                     view_of<Scalar>(shuffled(A.values)));
  if (variant.kind == Kind::coo) return subject_of<T>(coo, order);
  return subject_of<T>(Lamina::CsrMatrix<Scalar, Exec, Ordinal>(Exec(), coo), order);
}

template <class T>
std::unique_ptr<Subject> make_subject(const Variant& variant, const Sparse& A) {
  using Scalar = ScalarFor<T, T::complex_matrix>;
  using Ordinal = typename T::Ordinal;
  namespace Impl = Lamina::Impl;
  const Exec exec;
  const Lamina::Options& options = variant.options;
  take_path(variant.path);
  Impl::test_switches.shares = variant.shares;
  using Impl::Prefetch;
  const Prefetch of_shares = variant.shares % 2 == 0 ? Prefetch::into_caches : Prefetch::past_caches;
  Impl::test_switches.prefetch = variant.shares == 0 ? Prefetch::none : of_shares;
  if (variant.kind == Kind::coo || variant.kind == Kind::assembled) return subject_from_triplets<T>(variant, A);
  if (variant.kind == Kind::crs) return subject_of<T>(Lamina::to_crs(csr_of<Scalar, Exec, Ordinal, int>(A)));
  const auto csr = csr_of<Scalar, Exec, Ordinal>(A);
  if (variant.kind == Kind::csr) return subject_of<T>(csr);
  if (variant.kind == Kind::sell)
    return subject_of<T>(Lamina::SellMatrix<Scalar, Exec, Ordinal>(exec, csr, options.sell));
  if (variant.kind == Kind::dia)
    return subject_of<T>(Lamina::DiaMatrix<Scalar, Exec, Ordinal>(exec, csr, {1e9, options.portable}));
  if (!variant.tuning) return subject_of<T>(Lamina::optimize(exec, csr, options));

  using Matrix = Lamina::Matrix<Scalar, Exec, Ordinal>;
  const auto source = Impl::source_of<Matrix>("test", exec, csr);
  const Impl::Chooser<Exec, Impl::KernelScalar<Scalar>> chooser(exec, source, options);
  return subject_of<T>(Matrix(chooser.packed(*variant.tuning, ""), options));
}

}  // namespace Testing
