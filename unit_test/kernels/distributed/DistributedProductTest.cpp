#include "Shares.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Testing {
namespace {

using Lamina::Op;

struct SharedCase {
  Sparse A;
  Cuts rows;
  Cuts cols;
  Lamina::Options options;
  Lamina::DistributedOptions sharing;
};

std::vector<SharedCase> shared_cases(Random& random, bool complex) {
  std::vector<Sparse> patterns = awkward_patterns();
  for (int draw = 0; draw < 16; ++draw) {
    const Index rows = uniform(random, 1, 60);
    patterns.push_back(scattered(random, rows, draw % 2 == 0 ? rows : uniform(random, 1, 60), 0, draw));
  }
  patterns.push_back(scattered(random, 9000, 9000, 1, 3));  // its messages are too long to be buffered
  std::vector<SharedCase> cases;
  for (Sparse& A : patterns) {
    A.values = random_numbers(random, A.nnz(), complex);
    SharedCase c{A, A.rows < 9000 ? Cuts::drawn(random, A.rows) : Cuts::even(A.rows), {}, {}, {}};
    c.cols = c.rows;
    if (A.rows != A.cols) {
      c.cols = Cuts::drawn(random, A.cols);
      c.sharing.own_cols = c.cols.count();
    }
    const Lamina::Format formats[] = {Lamina::Format::automatic, Lamina::Format::csr, Lamina::Format::sell};
    c.options.format = formats[uniform(random, 0, 2)];
    c.options.float_storage = c.options.format == Lamina::Format::automatic && uniform(random, 0, 2) == 0;
    // Ranks need not agree on this.
    if ((uniform(random, 0, 15) >> world().rank() % 4) % 2 == 0) {
      c.sharing.device_buffers = false;
    } else if (cases.size() % 2 == 0 && may_force_device_buffers()) {
      c.sharing.device_buffers = true;
    }
    cases.push_back(c);
  }
  return cases;
}

template <class Vector>
void check_residual(Random& random, const SharedCase& c, const Lamina::Operator<Vector>& op) {
  constexpr bool complex = !std::is_arithmetic_v<Vector>;
  const Dense x = random_dense(random, c.A.cols, 1, complex), b = random_dense(random, c.A.rows, 1, complex);
  const Dense expected = product(Op::none, -1, c.A, x, 1, b);
  const Placement placement = any_placement(random);
  const PlacedVectors<Vector> X(c.cols.own(x), placement), R(c.rows.own(b), placement);
  typename OnRanks<Vector>::Real norm = -1;
  Lamina::residual(Exec(), op, X.rank_1(), R.rank_1(), R.rank_1(), norm);
  EXPECT_TRUE(same(R.read(), c.rows.own(expected)));
  EXPECT_FLOAT_EQ(norm, std::sqrt(inner(expected, nullptr, expected)(0).real()));
  Lamina::apply(Exec(), op, X.rank_1(), R.rank_1());
  EXPECT_TRUE(same(R.read(), c.rows.own(product(Op::none, 1, c.A, x, 0, b))));
}

template <class Vector, class Matrix>
void check_products(Random& random, const SharedCase& c, const Matrix& D) {
  constexpr bool complex = !std::is_arithmetic_v<Vector>;
  for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
    for (const Index k : {Index{1}, uniform(random, 0, 9)}) {
      const Cuts& in = op == Op::none ? c.cols : c.rows;
      const Cuts& out = op == Op::none ? c.rows : c.cols;
      const Numbers factors = random_numbers(random, 2, complex);
      const Dense x = random_dense(random, in.at.back(), k, complex);
      const Dense y = random_dense(random, out.at.back(), k, complex);
      const Placement placement = any_placement(random);
      // What a coefficient of zero hides is NaN.
      const PlacedVectors<Vector> X(in.own(factors[0] == 0.0 ? NAN * x : x), placement);
      const PlacedVectors<Vector> Y(out.own(factors[1] == 0.0 ? NAN * y : y), placement);
      const PlacedVectors<Vector> Z(out.own(NAN * y), Placement::left);
      const auto on_device = view_of<Vector>(factors);
      if (k == 1) {
        Lamina::spmv(Exec(), op, converted<Vector>(factors[0]), D, X.rank_1(), converted<Vector>(factors[1]),
                     Y.rank_1());
      } else {
        Lamina::spmv(Exec(), op, Kokkos::subview(on_device, 0), D, X.rank_2(), Kokkos::subview(on_device, 1),
                     Y.rank_2(), Z.rank_2());
      }
      EXPECT_TRUE(same((k == 1 ? Y : Z).read(), out.own(product(op, factors[0], c.A, x, factors[1], y))))
          << "op " << static_cast<int>(op) << ", " << k << " vectors";
    }
  }
  check_residual<Vector>(random, c, D);
}

template <class Scalar>
void check_diagonal_and_dot(Random& random, const SharedCase& c, const Lamina::DistributedMatrix<Scalar>& D) {
  const Dense x = random_dense(random, c.A.rows, 1, !std::is_arithmetic_v<Scalar>);
  const PlacedVectors<Scalar> X(c.rows.own(x), Placement::left), Y(c.rows.own(NAN * x), Placement::left);
  Lamina::diagonal(Exec(), D, Y.rank_1());
  EXPECT_TRUE(same(Y.read(), c.rows.own(column_of(diagonal_of(c.A)))));

  Scalar in_variable = 99;
  const auto in_view = view_of<Scalar>(Numbers{99});
  Lamina::spmv_dot(Exec(), D, X.rank_1(), Y.rank_1(), in_variable);
  Lamina::spmv_dot(Exec(), D, X.rank_1(), Y.rank_1(), Kokkos::subview(in_view, 0));
  EXPECT_TRUE(same(Y.read(), c.rows.own(product(Op::none, 1, c.A, x, 0, x))));
  EXPECT_EQ(converted<Number>(in_variable), inner(x, &c.A, x)(0));
  EXPECT_EQ(vector_of(in_view)[0], inner(x, &c.A, x)(0));
}

TYPED_TEST(OnRanks, ProductsAndUpdatesAreThoseOfTheWholeMatrix) {
  Index turn = 0;
  for (SharedCase& c : shared_cases(this->random, this->complex)) {
    SCOPED_TRACE(c.A.name);
    const PathInTurn path(turn++);
    c.options.portable = Lamina::Impl::test_switches.portable;
    const auto D = distribute<TypeParam>(c.A, c.rows, c.options, c.sharing);
    EXPECT_EQ((std::vector<Index>{D.rows(), D.cols(), D.nnz(), D.first_row(), D.first_col()}),
              (std::vector<Index>{c.rows.count(), c.cols.count(), canonical(c.rows.own(c.A)).nnz(), c.rows.first(),
                                  c.cols.first()}));
    EXPECT_EQ((std::vector<Index>{D.global_rows(), D.global_cols(), D.global_nnz()}),
              (std::vector<Index>{c.A.rows, c.A.cols, canonical(c.A).nnz()}));
    check_products<TypeParam>(this->random, c, D);

    c.A.values = random_numbers(this->random, c.A.nnz(), this->complex);
    const std::vector<Lamina::DistributedMatrix<TypeParam>> copies{D};
    if (turn % 3 == 0) {
      copies[0].update_values(this->exec, view_of<TypeParam, Kokkos::HostSpace>(c.rows.own(c.A).values));
    } else if (turn % 7 == 0) {
      copies[0].zero_values(this->exec);
      c.A.values.assign(c.A.nnz(), 0);
    } else {
      copies[0].update_values(this->exec, view_of<TypeParam>(c.rows.own(c.A).values));
    }
    check_products<TypeParam>(this->random, c, D);
    if (c.A.rows == c.A.cols) check_diagonal_and_dot(this->random, c, D);
  }
}

TEST(Distributed, ARealCrsMatrixWithColumnsSplitEvenlyTakesComplexVectors) {
  Random random(2);
  SharedCase c{scattered(random, 30, 12 * 7, 0, 9), Cuts::drawn(random, 30), Cuts::even(12 * 7), {}, {}};
  c.A.values = random_numbers(random, c.A.nnz(), false);
  const Lamina::DistributedMatrix<double> D(Exec(), MPI_COMM_WORLD, Lamina::to_crs(csr_of(c.rows.own(c.A))));
  check_products<Kokkos::complex<double>>(random, c, D);
}

TEST(Distributed, ASquareMatrixMayHaveItsColumnsSplitOtherwise) {
  Random random(3);
  SharedCase c{scattered(random, 40, 40, 0, 9), Cuts::even(40), Cuts::drawn(random, 40), {}, {}};
  c.sharing.own_cols = c.cols.count();
  check_products<double>(random, c, distribute(c.A, c.rows, {}, c.sharing));
}

TEST(Distributed, HalfStorageGivesTheSameProducts) {
  Random random(4);
  SharedCase c{inner_product_matrix(400, true), Cuts::even(400), Cuts::even(400), {}, {}};
  c.options.format = Lamina::Format::dia;
  const std::size_t whole = distribute<Kokkos::complex<float>>(c.A, c.rows, c.options).bytes();
  c.options.symmetry = Lamina::Symmetry::hermitian;
  const auto D = distribute<Kokkos::complex<float>>(c.A, c.rows, c.options);
  EXPECT_LT(D.bytes(), whole);
  check_products<Kokkos::complex<float>>(random, c, D);
}

TEST(Distributed, AFunctionWithACommunicatorSpansTheRanks) {
  using Linear = Lamina::Operator<double>;
  Random random(7);
  const SharedCase c{scattered(random, 90, 90, 1, 6), Cuts::growing(90), Cuts::growing(90), {}, {}};
  const auto D = distribute(c.A, c.rows);
  const auto multiply = [D](const Exec& exec, const Linear::input& x, const Linear::output& y) {
    Lamina::apply(exec, D, x, y);
  };
  check_residual(random, c, Linear(D.rows(), D.cols(), multiply, {world()}));
}

TEST(Distributed, AnUpdateThatFailsOnOneRankStopsTheProducts) {
  if (world().size() == 1) GTEST_SKIP() << "one rank cannot get out of step";
  const Lamina::Communicator ranks = MPI_COMM_WORLD;
  const Cuts cuts = Cuts::even(40);
  const auto csr = csr_of<double, Exec, Index>(cuts.own(banded(40, 40, {-1, 0, 1})));
  const Lamina::DistributedMatrix<double> D(Exec(), ranks, csr);
  const Kokkos::View<double*> x("x", D.rows()), y("y", D.rows());
  if (is_last_rank()) {
    EXPECT_THROW(D.update_values(Exec(), x), Lamina::Error);
  } else {
    D.update_values(Exec(), csr);
  }
  if (world().rank() + 2 >= world().size()) {
    EXPECT_TRUE(throws([&] { Lamina::spmv(Exec(), 1, D, x, 0, y); }, "out of step"));
  } else {
    Lamina::spmv(Exec(), 1, D, x, 0, y);
  }
  Lamina::all_or_none(ranks, [] {});
}

TEST(Distributed, ColumnsPast32BitsCostNoMemory) {
  constexpr Index each = 2000000000;
  const int ranks = world().size();
  Sparse A{"", 0, each * ranks, {0}, {}, {}};
  for (int rank = 0; rank < ranks; ++rank) A.add_row({rank * each, rank * each + each - 1});
  Lamina::Options options;
  options.portable = true;
  const Lamina::DistributedMatrix<double> D(Exec(), world(), csr_of<double, Exec, Index>(A), options);
  EXPECT_EQ(D.first_col(), world().rank() * each);
  EXPECT_LT(D.bytes(), 10000);

  // With a stride of zero, all of a rank's x is one number.
  const auto number = view_of<double>(Numbers{1.0 + world().rank()});
  const Kokkos::View<double*, Kokkos::LayoutStride> x(number.data(), Kokkos::LayoutStride(each, 0));
  const Kokkos::View<double*> y("y", ranks);
  Lamina::spmv(Exec(), 1, D, x, 0, y);
  for (int rank = 0; rank < ranks; ++rank) EXPECT_EQ(vector_of<double>(y)[rank], 2 * (1 + rank));
}

// The parameter is DistributedOptions::device_buffers, on all ranks.
class HaloRoute : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (GetParam() && !may_force_device_buffers())
      GTEST_SKIP() << "MPI does not say that it takes device memory; set LAMINA_GPU_AWARE_MPI if it does";
  }

  const Lamina::DistributedOptions sharing{{}, GetParam()};
};

std::string name_of_route(const testing::TestParamInfo<bool>& route) { return route.param ? "device" : "pinned"; }

INSTANTIATE_TEST_SUITE_P(Forced, HaloRoute, testing::Bool(), name_of_route);

TEST_P(HaloRoute, CarriesEveryFormOfTheProduct) {
  Random random(6);
  const SharedCase c{scattered(random, 200, 200, 2, 6), Cuts::even(200), Cuts::even(200), {}, sharing};
  const auto D = distribute(c.A, c.rows, c.options, c.sharing);
  check_products<double>(random, c, D);
  check_diagonal_and_dot(random, c, D);
}

TEST_P(HaloRoute, ProductsQueuedBackToBackKeepTheirMessagesApartAndRepeatTheirBits) {
  Random random(5);
  const Index n = 3000;
  Sparse A = scattered(random, n, n, 2, 6);
  A.values = (0.25 * random_fractions(random, A.nnz(), 1, false)).values;
  const Cuts cuts = Cuts::even(n);
  const Dense start = random_fractions(random, n, 1, false);
  const auto iterate = [&](const Lamina::DistributedMatrix<double>& D) {
    auto x = view_of<double>(cuts.own(start).values), y = view_of<double>(cuts.own(start).values);
    for (int step = 0; step < 12; ++step, std::swap(x, y)) Lamina::spmv(Exec(), 3, D, x, 0, y);
    return column_of(vector_of(x));
  };
  Dense expected = start;
  for (int step = 0; step < 12; ++step) expected = product(Op::none, 3, A, expected, 0, expected);
  const Dense first = iterate(distribute(A, cuts, {}, sharing));
  EXPECT_TRUE(near(first, cuts.own(expected), 1e-13 * largest_entry(expected)));
  EXPECT_TRUE(same(iterate(distribute(A, cuts)), first));
}

TEST(Distributed, ACommunicatorMayHoldSomeOfTheRanksOrThisOneAlone) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, -world().rank(), &half);
  const Lamina::Communicator duplicated = half;
  MPI_Comm_free(&half);
  for (const Lamina::Communicator& ranks : {duplicated, Lamina::Communicator()}) {
    // Each rank has one row of a matrix of ones.
    Sparse row{"", 0, ranks.size(), {0}, {}, {}};
    row.add_row({0, 1, 2, 3, 4, 5, 6, 7});
    const Lamina::DistributedMatrix<double> D(Exec(), ranks, csr_of<double, Exec, Index>(row));
    double sum = 0;
    Lamina::spmv_dot(Exec(), D, view_of<double>(Numbers{1}), view_of<double>(Numbers{0}), sum);
    EXPECT_EQ(sum, ranks.size() * ranks.size());
    EXPECT_EQ(D.first_row(), ranks.rank());
  }
  const Lamina::DistributedMatrix<double> empty;
  double sum = 1;
  Lamina::spmv_dot(Exec(), empty, Kokkos::View<double*>(), Kokkos::View<double*>(), sum);
  EXPECT_EQ(sum, 0);
}

}  // namespace
}  // namespace Testing
