#include "Shares.hpp"

namespace Testing {
namespace {

using Lamina::Norm;

// The sizes, ranks, kernels and inner product of one turn.
template <class Scalar>
struct SharedSpace {
  static constexpr bool complex = !std::is_arithmetic_v<Scalar>;

  PathInTurn path;
  Index n;
  Cuts cuts;
  Placement placement;
  Sparse matrix;
  const Sparse* B;

  SharedSpace(Random& random, Index turn)
      : path(turn),
        n(turn == 0 ? 5000 : uniform(random, 12, 90)),
        cuts(Cuts::drawn(random, n)),
        placement(uniform(random, 0, 3) == 0 ? Placement::right : Placement::padded_left),
        matrix(inner_product_matrix(n, complex)),
        B(turn % 3 == 2 ? &matrix : nullptr) {}

  PlacedVectors<Scalar> place(const Dense& whole) const { return {cuts.own(whole), placement}; }
  static PlacedVectors<Scalar> small(Index rows, Index cols) { return {Dense(rows, cols, NAN), Placement::strided}; }

  Lamina::MultiVector<Scalar> basis(const PlacedVectors<Scalar>& placed) const {
    const Lamina::MultiVector<Scalar> own(placed.rank_2());
    return B == nullptr ? own.with_communicator(world()) : own.with_inner_product(distribute<Scalar>(matrix, cuts));
  }
};

TEST(InnerProductOnRanks, AMatrixOfOneRankLeavesTheSumOverAll) {
  Sparse twice = banded(3, 3, {0});
  twice.values = {2, 2, 2};
  const Lamina::DistributedMatrix<double> B(Exec(), {}, csr_of(twice));
  const PlacedVectors<double> ones(Dense(3, 1, 1), Placement::left);
  const auto V = Lamina::MultiVector<double>(ones.rank_2()).with_communicator(world()).with_inner_product(B);
  EXPECT_DOUBLE_EQ(Lamina::norm(Exec(), V, Lamina::Norm::two), std::sqrt(6.0 * world().size()));
}

template <class Scalar>
constexpr double rounding = std::is_same_v<Scalar, double> ? 1e-14 : 5e-6;

TYPED_TEST(OnRanks, DotsAndNormsSpanAllRanks) {
  using Length = typename TestFixture::Real;
  for (Index turn = 0; turn < 24; ++turn) {
    SCOPED_TRACE(turn);
    const SharedSpace<TypeParam> space(this->random, turn);
    const Index k = uniform(this->random, 1, turn == 5 ? 40 : 6), m = turn == 5 ? 35 : uniform(this->random, 0, 6);
    const Dense v = random_dense(this->random, space.n, k, this->complex);
    const Dense w = random_dense(this->random, space.n, m, this->complex);
    const auto placed_v = space.place(v), placed_w = space.place(w), H = space.small(k, m), d = space.small(k, 1);
    const auto V = space.basis(placed_v);
    Lamina::dot(this->exec, V, placed_w.rank_2(), H.rank_2());
    EXPECT_TRUE(same(H.read(), inner(v, space.B, w)));
    const auto local = space.small(k, m);
    Lamina::dot_local(this->exec, V, placed_w.rank_2(), local.rank_2());
    if (space.B == nullptr) {
      EXPECT_TRUE(same(local.read(), inner(space.cuts.own(v), nullptr, space.cuts.own(w))));
    }
    Lamina::all_reduce(this->exec, V.communicator(), local.rank_2());
    EXPECT_TRUE(same(local.read(), inner(v, space.B, w)));

    const Kokkos::View<Length*, Kokkos::HostSpace> lengths("lengths", k);
    Lamina::column_dots(this->exec, V, V, d.rank_1());
    Lamina::column_norms(this->exec, V, lengths);
    const Dense gram = inner(v, space.B, v), dots = d.read();
    Dense row_sums(space.n, 1), column_sums(k, 1);
    double trace = 0;
    for (Index j = 0; j < k; ++j) {
      EXPECT_EQ(dots(j), gram(j, j));
      const double length = std::sqrt(gram(j, j).real());
      EXPECT_NEAR(lengths(j), length, rounding<TypeParam> * length);
      trace += gram(j, j).real();
      for (Index i = 0; i < space.n; ++i) row_sums(i) += std::abs(v(i, j)), column_sums(j) += std::abs(v(i, j));
    }
    for (const auto& [kind, expected] :
         {std::pair(Norm::frobenius, std::sqrt(trace)), std::pair(Norm::one, largest_entry(column_sums)),
          std::pair(Norm::infinity, largest_entry(row_sums))}) {
      EXPECT_NEAR(Lamina::norm(this->exec, V, kind), expected, rounding<TypeParam> * expected);
    }
    Length square = std::pow(Lamina::norm_local(this->exec, V.without_inner_product().columns(0, 1), Norm::two), 2);
    Lamina::all_reduce(this->exec, world(), square);
    const double expected_square = inner(v, nullptr, v)(0, 0).real();
    EXPECT_NEAR(square, expected_square, rounding<TypeParam> * expected_square);

    Lamina::normalize(this->exec, V);
    const Dense first = columns_of(v, 0, 1);
    EXPECT_TRUE(near(columns_of(placed_v.read(), 0, 1), space.cuts.own(1 / length_of(first, space.B) * first),
                     rounding<TypeParam>));
  }
}

TYPED_TEST(OnRanks, NormsAreSafeAtTheEndsOfTheRangeAndPassNanOn) {
  using Limits = std::numeric_limits<typename TestFixture::Real>;
  const Cuts cuts = Cuts::even(16);
  const auto norm_of = [&](const Dense& v, Norm kind) {
    const PlacedVectors<TypeParam> placed(cuts.own(v), Placement::left);
    return Lamina::norm(this->exec, this->shared(placed), kind);
  };
  for (const double size : {double{Limits::max()} / 8, double{Limits::min()}}) {
    EXPECT_NEAR(norm_of(Dense(16, 1, size), Norm::two) / size, 4, rounding<TypeParam>);
    Dense mixed(16, 1, Limits::min());
    mixed(0) = mixed(15) = size;
    EXPECT_NEAR(norm_of(mixed, Norm::two) / size, size > 1 ? std::sqrt(2) : 4, rounding<TypeParam>);
  }
  for (const Index row : {0, 7, 15}) {
    Dense v(16, 2, 1);
    for (const Norm kind : {Norm::frobenius, Norm::one, Norm::infinity}) {
      v(row, 1) = NAN;
      EXPECT_TRUE(std::isnan(norm_of(v, kind)));
      v(row, 1) = INFINITY;
      EXPECT_TRUE(std::isinf(norm_of(v, kind)));
    }
  }
}

TYPED_TEST(OnRanks, RandomVectorsDoNotDependOnTheRanks) {
  for (int turn = 0; turn < 4; ++turn) {
    const Cuts cuts = Cuts::drawn(this->random, 50);
    const PlacedVectors<TypeParam> whole(Dense(50, 3, NAN), Placement::left),
        own(Dense(cuts.count(), 3, NAN), Placement::right);
    Lamina::set_random(this->exec, whole.rank_2(), 11);
    Lamina::set_random(this->exec, this->shared(own), 11);
    EXPECT_TRUE(same(own.read(), cuts.own(whole.read())));
  }
}

TYPED_TEST(OnRanks, OrthogonalizeDecidesAlikeOnAllRanks) {
  using Lamina::Refinement;
  constexpr double error = 4 * rounding<TypeParam>;
  for (Index turn = 0; turn < 120; ++turn) {
    SCOPED_TRACE(turn);
    const SharedSpace<TypeParam> space(this->random, turn);
    const Index k = turn == 0 ? 5 : uniform(this->random, 0, 9);
    Lamina::OrthogonalizeOptions options;
    options.method = turn % 5 == 4 ? Lamina::GramSchmidt::modified : Lamina::GramSchmidt::classical;
    options.refinement = static_cast<Refinement>(uniform(this->random, 0, 2));
    // From a w that hardly cancels to one in the span, which only a second pass can tell.
    const double outsides[] = {10, 1, 1e-2, 0};
    const double outside = outsides[uniform(this->random, 0, options.refinement == Refinement::never ? 2 : 3)];
    const bool normalizes = uniform(this->random, 0, 1) == 1;
    const Dense all = random_orthonormal(this->random, space.n, k + 1, this->complex, space.B);
    const Dense v = columns_of(all, 0, k), direction = columns_of(all, k, k + 1);
    const Dense coefficients = random_fractions(this->random, k, 1, this->complex);
    const Dense w = v * coefficients + outside * direction;
    const auto placed_v = space.place(v), placed_w = space.place(w), h = space.small(k, 1);
    Lamina::Remainder<typename TestFixture::Real> left{};
    if (normalizes) {
      Lamina::orthogonalize_and_normalize(this->exec, space.basis(placed_v), placed_w.rank_1(), h.rank_1(), left.length,
                                          options);
      left.dependent = left.length == 0;
    } else {
      left = Lamina::orthogonalize(this->exec, space.basis(placed_v), placed_w.rank_1(), h.rank_1(), options);
    }
    const double size = length_of(w, space.B);
    EXPECT_EQ(left.dependent, outside == 0);
    EXPECT_NEAR(left.length, outside, error * size);
    EXPECT_TRUE(near(h.read(), coefficients, error * size));
    const double factor = !normalizes ? 1 : outside == 0 ? 0 : 1 / outside;
    EXPECT_TRUE(near(placed_w.read(), space.cuts.own(factor * outside * direction), error * size * factor));
    EXPECT_TRUE(same_on_all_ranks(h.read().values));
    EXPECT_TRUE(same_on_all_ranks(Numbers(1, left.length)));
  }
}

TYPED_TEST(OnRanks, OrthonormalizeFindsOneRankOnAllRanks) {
  constexpr double error = 10 * rounding<TypeParam>;
  for (Index turn = 0; turn < 24; ++turn) {
    SCOPED_TRACE(turn);
    const SharedSpace<TypeParam> space(this->random, turn);
    const Index k = uniform(this->random, 0, 3), independent = uniform(this->random, 1, 4);
    const Dense v = random_orthonormal(this->random, space.n, k, this->complex, space.B);
    Dense w = random_fractions(this->random, space.n, independent, this->complex);
    if (turn % 5 < 2) w = side_by_side(columns_of(w, 0, 1), w);
    const auto placed_v = space.place(v), placed_w = space.place(w);
    const auto C = space.small(k, w.cols), R = space.small(w.cols, w.cols);
    EXPECT_EQ(
        k == 0 ? Lamina::orthonormalize(this->exec, space.basis(placed_w), R.rank_2())
               : Lamina::orthonormalize(this->exec, space.basis(placed_v), placed_w.rank_2(), C.rank_2(), R.rank_2()),
        independent);
    const Dense q = space.cuts.whole(placed_w.read());
    const Dense both = side_by_side(v, columns_of(q, 0, independent));
    EXPECT_TRUE(near(inner(both, space.B, both), identity(k + independent), error));
    EXPECT_TRUE(near(v * C.read() + q * R.read(), w, error));
    EXPECT_TRUE(same_on_all_ranks(R.read().values));
  }
}

TEST(Distributed, AllReduceTakesVariablesAndViewsAnywhere) {
  const double ranks = world().size(), own = world().rank() + 1, total = ranks * (ranks + 1) / 2;
  std::complex<double> variable(own, -1);
  const auto on_host = view_of<double, Kokkos::HostSpace>(Numbers{own, 1, own});
  const auto on_device = view_of<double>(Numbers{own, 1, own});
  Lamina::all_reduce(Exec(), world(), variable);
  Lamina::all_reduce(Exec(), MPI_COMM_WORLD, on_host);
  Lamina::all_reduce(Exec(), world(), Kokkos::subview(on_device, 2));
  EXPECT_EQ(variable, Number(total, -ranks));
  EXPECT_TRUE(same(vector_of(on_host), {total, ranks, total}));
  EXPECT_TRUE(same(vector_of(on_device), {own, 1, total}));
}

}  // namespace
}  // namespace Testing
