// What is wrong on one rank must throw on all. After each such call the next one shows that none was left behind.
#include <numeric>

#include "Shares.hpp"
#include "Traffic.hpp"

namespace Testing {
namespace {

struct Faults : testing::Test {
  Index n = 6 * world().size();
  Cuts cuts = Cuts::even(n);
  Sparse A = inner_product_matrix(n, false);
  Kokkos::View<double*> x{"x", 6}, y{"y", 6};
  std::string last_rank = world().size() == 1 ? "" : " (on rank " + std::to_string(world().size() - 1) + ")";
};

TEST_F(Faults, BadStructureOnOneRankThrowsOnAll) {
  const auto build = [&](const std::function<void(Sparse&)>& spoil) {
    Sparse own = cuts.own(A);
    if (is_last_rank()) spoil(own);
    // Unlike a CsrMatrix, it is not checked when it is made.
    KokkosSparse::CrsMatrix<double, int, Exec, void, Index> crs = Lamina::to_crs(csr_of(cuts.own(A)));
    crs.graph.row_map = view_of<Index>(own.row_map);
    crs.graph.entries = view_of<int>(own.columns);
    return [crs] { Lamina::DistributedMatrix<double>(Exec(), world(), crs); };
  };
  const std::string columns = "the matrix has " + std::to_string(n) + " columns";
  EXPECT_TRUE(throws(build([&](Sparse& own) { own.columns[3] = n; }), columns + last_rank));
  EXPECT_TRUE(throws(build([](Sparse& own) { own.columns[3] = -1; }), columns + last_rank));
  EXPECT_TRUE(throws(build([](Sparse& own) { own.row_map[3] = 0; }), "row_map falls"));
  EXPECT_TRUE(throws(build([](Sparse& own) { own.columns.pop_back(); }), "values" + last_rank));
}

TEST_F(Faults, BadOptionsOnOneRankThrowOnAll) {
  Lamina::Options options;
  options.max_fill = is_last_rank() ? 0 : 2;
  EXPECT_TRUE(throws([&] { distribute(A, cuts, options); }, "must be at least 1" + last_rank));
  for (const Index wrong : {Index{5}, Index{7}, Index{-1}, INT64_MAX})
    EXPECT_TRUE(
        throws([&] { distribute(A, cuts, {}, {is_last_rank() ? wrong : 6}); }, "own_cols is " + std::to_string(wrong)));
  A.cols = world().size() * (Index{1} << 31);
  EXPECT_TRUE(throws([&] { distribute(A, cuts); }, "too large for 32-bit ordinals"));
}

TEST_F(Faults, AnEntryWithNoMirrorImageCanBeFoundInTheWholeMatrix) {
  const Lamina::Options options{Lamina::Format::dia, false, Lamina::Symmetry::symmetric};
  const auto D = distribute(A, cuts, options);
  A.values[A.nnz() - 2] = 7;
  const std::string first = std::to_string(n - 6);
  const std::string place =
      "at (4, 5), counting from 0" + (n == 6 ? "" : ", in the block that begins at (" + first + ", " + first + ")");
  EXPECT_TRUE(throws([&] { distribute(A, cuts, options); }, place + last_rank));
  if (!is_last_rank()) return;
  EXPECT_TRUE(throws([&] { D.update_values(Exec(), view_of<double>(cuts.own(A).values)); }, place));
}

TEST_F(Faults, ASymmetryIsCheckedBetweenRanksToo) {
  if (world().size() == 1) GTEST_SKIP() << "it takes two";
  const Lamina::Options options{Lamina::Format::automatic, false, Lamina::Symmetry::symmetric};
  const Dense whole = dense_of(A);
  for (const auto& [row, column, value] : {std::tuple(6, 5, 7.0), std::tuple(0, 11, 1.0), std::tuple(5, 6, 0.0)}) {
    Dense spoilt = whole;
    spoilt(row, column) = value;
    EXPECT_TRUE(throws([&] { distribute(sparse_from(spoilt), cuts, options); }, "has no equal mirror image at ("));
    EXPECT_TRUE(throws(
        [&] {
          Lamina::DistributedMatrix<double>(Exec(), world(), dealt_triplets(sparse_from(spoilt), {}), 6, options);
        },
        Lamina::Impl::text("(", row, ", ", column, ")")));
  }
  EXPECT_TRUE(holds(distribute(A, cuts, options), A, cuts));
}

TEST_F(Faults, BadTripletsOnOneRankThrowOnAll) {
  using Matrix = Lamina::DistributedMatrix<double>;
  const auto triplets = dealt_triplets(A, {});
  const auto assemble = [&](const Lamina::CooMatrix<double>& last, Index last_rows) {
    return [=] { Matrix(Exec(), world(), is_last_rank() ? last : triplets, is_last_rank() ? last_rows : 6); };
  };
  const auto one_at = [&](Index rows, int row) {
    return Lamina::CooMatrix<double>(rows, n, view_of<int>(std::vector{row}), view_of<int>(std::vector{0}),
                                     view_of<double>(std::vector{1.0}));
  };
  EXPECT_TRUE(throws(assemble(triplets, 7), "own_rows adds up to " + std::to_string(n + 1)));
  EXPECT_TRUE(throws(assemble(triplets, -1), "own_rows is -1"));
  EXPECT_TRUE(throws(assemble(one_at(n, -1), 6), "skip_negative leaves such ones out" + last_rank));
  EXPECT_TRUE(throws(assemble(one_at(n + 1, 0), 6), " rows"));

  const Matrix D(Exec(), world(), triplets, 6);
  EXPECT_TRUE(throws([&] { D.update_values(Exec(), is_last_rank() ? one_at(n, 0) : triplets); }, "not the one"));
  const Kokkos::View<double*> zeros("zeros", triplets.nnz() + (is_last_rank() ? 1 : 0));
  EXPECT_TRUE(throws([&] { D.update_values(Exec(), zeros); }, "values has"));
  EXPECT_TRUE(holds(D, A, cuts));
}

TEST_F(Faults, TheAlgebraRefusesOperandsThatDoNotFit) {
  const Exec exec;
  const auto D = distribute(A, cuts), wide = distribute(banded(n, n + 1, {0, 1}), cuts);
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, wide, D); }, "columns of A but " + std::to_string(n) + " rows of B"));
  EXPECT_TRUE(throws([&] { Lamina::galerkin(exec, D, wide); }, "rows of P"));
  EXPECT_TRUE(throws([&] { Lamina::fix_unknowns(exec, wide, Kokkos::View<int*>()); }, "needs a square matrix"));

  const auto C = Lamina::spgemm(exec, D, D), other = distribute(banded(n, n, {0}), cuts);
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, D, other, C); }, "the second matrix does not have the indices"));
  EXPECT_TRUE(throws([&] { Lamina::galerkin(exec, D, D, C); }, "an earlier result of galerkin"));
  EXPECT_TRUE(throws([&] { C.update_values(exec, x); }, "a result of spgemm"));
  EXPECT_TRUE(throws([&] { Lamina::transpose(exec, D).update_values(exec, other); }, "a transpose of another"));

  const auto fix = [&](const auto& matrix, Index unknown) {
    Lamina::fix_unknowns(exec, matrix, view_of<Index>(std::vector{is_last_rank() ? unknown : 1}));
  };
  EXPECT_TRUE(throws([&] { fix(D, n); }, "indices(0) is " + std::to_string(n)));
  EXPECT_TRUE(throws([&] { fix(distribute(banded(n, n, {1}), cuts), 1); }, "row 1 has no diagonal"));
  EXPECT_TRUE(holds(D, A, cuts));
  if (world().size() == 1) return;
  const auto uneven = distribute(A, Cuts::growing(n));
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, D, uneven); }, "split them alike"));
  const Lamina::DistributedMatrix<double> alone(exec, {}, csr_of(A));
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, D, alone); }, "on the same ranks"));
}

TEST_F(Faults, RanksThatDisagreeThrow) {
  if (world().size() == 1) GTEST_SKIP() << "it takes two";
  Lamina::DistributedOptions sharing;
  if (is_last_rank()) sharing.own_cols = 6;
  EXPECT_TRUE(throws([&] { distribute(A, cuts, {}, sharing); }, "set on only one of ranks"));

  const auto D = distribute(A, cuts, {}, {world().rank() == 0 ? 5 : is_last_rank() ? 7 : 6});
  EXPECT_TRUE(throws([&] { Lamina::diagonal(Exec(), D, Kokkos::View<double*>("d", std::min(D.rows(), D.cols()))); },
                     "split like the rows"));
  double dot = 0;
  EXPECT_TRUE(throws([&] { Lamina::spmv_dot(Exec(), D, x, y, dot); },
                     world().rank() == 0 || is_last_rank() ? "must be square" : "split like the rows"));

  // The last rank sends too little, and is sent too much.
  const auto E = distribute(A, cuts);
  const Lamina::MultiVector<double> X(Exec(), "X", 6, is_last_rank() ? 1 : 2), Y(Exec(), "Y", 6, X.cols());
  const auto multiply = [&] { Lamina::spmv(Exec(), 1, E, X, 0, Y); };
  if (world().rank() + 2 < world().size()) {
    multiply();
  } else {
    EXPECT_TRUE(throws(multiply, is_last_rank() ? "a message between ranks failed" : "sent 8 bytes where 16 were due"));
  }

  A.cols += is_last_rank() ? 1 : 0;
  EXPECT_TRUE(throws([&] { distribute(A, cuts); }, "the columns of the whole matrix"));
}

TEST_F(Faults, WrongOperandsThrowBeforeAnyMessage) {
  LAMINA_SKIP_UNLESS(mpi_traffic_is_seen());
  const auto D = distribute(A, cuts);
  const auto V = Lamina::MultiVector<double>(Exec(), "V", 6, 2), W = V.columns(1, 2).with_communicator(world());
  const Kokkos::View<double**> C("C", 1, 1), R("R", 1, 1);
  const Traffic traffic = traffic_of([&] {
    EXPECT_TRUE(throws([&] { Lamina::spmv(Exec(), 1, D, Kokkos::View<double*>("x", 7), 0, y); }, "x has 7 rows"));
    EXPECT_TRUE(throws([&] { Lamina::spmv(Exec(), 1, D, x, 0, x); }, "shares elements"));
    EXPECT_TRUE(throws([&] { D.update_values(Exec(), x); }, "values has 6 elements"));
    EXPECT_TRUE(throws([&] { Lamina::all_reduce(Exec(), world(), Kokkos::View<double>()); }, "not been allocated"));
    EXPECT_TRUE(throws([] { Lamina::Communicator{MPI_COMM_NULL}; }, "MPI_COMM_NULL"));
    if (world().size() == 1) return;
    EXPECT_TRUE(throws([&] { Lamina::orthonormalize(Exec(), V.columns(0, 1), W, C, R); }, "W has a communicator"));
    EXPECT_TRUE(throws([&] { Lamina::dot(Exec(), V.columns(0, 1), W, C); }, "W has a communicator"));
    EXPECT_NO_THROW(Lamina::dot_local(Exec(), W, W, C));
    EXPECT_TRUE(throws([&] { Lamina::write_multivector("never.mtx", W); }, "V is shared among"));
  });
  EXPECT_TRUE(traffic.empty());

  Lamina::set_random(Exec(), W, 0);
  if (is_last_rank()) Lamina::scale(Exec(), NAN, W);
  EXPECT_TRUE(throws([&] { Lamina::orthonormalize(Exec(), W, R); }, "Inf or NaN"));
}

// Rank 0 alone is refused a call, so its next one meets the others' earlier one.
TEST_F(Faults, AProductAfterAnErrorOnOneRankThrowsAndNeverComputes) {
  if (world().size() == 1) GTEST_SKIP() << "it takes two";
  for (const Lamina::Op op : {Lamina::Op::none, Lamina::Op::transpose}) {
    const auto D = distribute(A, cuts);
    const auto multiply = [&] { Lamina::spmv(Exec(), op, 1, D, x, 0, y); };
    Kokkos::deep_copy(x, 1.0);
    if (world().rank() == 0) {
      EXPECT_TRUE(throws([&] { Lamina::spmv(Exec(), op, 1, D, Kokkos::View<double*>("x", 7), 0, y); }, "x has 7 rows"));
    }
    // Each product carries the news one rank further. Until it arrives, a rank's own results are right.
    const Dense ones(n, 1, 1), expected = cuts.own(product(op, 1, A, ones, 0, ones));
    for (int call = 1; call <= world().size(); ++call) {
      if (call >= world().rank()) {
        EXPECT_TRUE(throws(multiply, "out of step")) << call;
      } else {
        multiply();
        EXPECT_TRUE(same(vector_of(y), expected.values));
      }
    }
    Lamina::all_or_none(world(), [] {});
    Kokkos::deep_copy(x, 2.0);
    multiply();
    EXPECT_TRUE(same(vector_of(y), (2 * expected).values));
  }
}

TEST_F(Faults, ARightHandSideThatIsRefusedOnOneRankThrowsOnAll) {
  const auto fixed = Lamina::fix_unknowns(Exec(), distribute(A, cuts), view_of<int>(std::vector{5}));
  EXPECT_TRUE(throws([&] { fixed.apply(Exec(), x, Kokkos::View<double*>("b", is_last_rank() ? 7 : 6)); }, "b is 7"));
  EXPECT_NO_THROW(fixed.apply(Exec(), x, y));
}

TEST_F(Faults, ASolverNamesTheSizeOfTheWholeMatrix) {
  if (world().size() == 1) GTEST_SKIP() << "it takes two";
  const auto solver_of = [](const Lamina::DistributedMatrix<double>& matrix) {
    Lamina::Solver<double>(Exec(), matrix);
  };
  EXPECT_TRUE(throws(
      [&] {
        solver_of({Exec(), world(), csr_of(A)});
      },
      Lamina::Impl::text("must be square, but is ", n * world().size(), " x ", n)));
  EXPECT_TRUE(throws([&] { solver_of(distribute(A, cuts, {}, {Cuts::growing(n).count()})); }, "split like its rows"));
}

TEST_F(Faults, AReductionAfterAnErrorOnOneRankThrowsOnAll) {
  if (world().size() == 1) GTEST_SKIP() << "it takes two";
  const auto V = Lamina::MultiVector(x).with_communicator(world());
  const Kokkos::View<double*> h("h", 1);
  const std::function<void()> reductions[] = {[&] { Lamina::dot(Exec(), V, y, h); },
                                              [&] { Lamina::norm(Exec(), V, Lamina::Norm::infinity); },
                                              [&] { Lamina::set_normal(Exec(), V, 1); }};
  for (const auto& reduce : reductions) {
    if (is_last_rank()) {
      EXPECT_TRUE(throws([&] { Lamina::dot(Exec(), V, h, h); }, "w is 1 x 1"));
    }
    EXPECT_TRUE(throws(reduce, "out of step"));
    EXPECT_TRUE(throws(reduce, "out of step"));
    Lamina::all_or_none(world(), [] {});
    EXPECT_NO_THROW(reduce());
  }
}

TEST_F(Faults, AnErrorOnAllRanksLeavesThemInStep) {
  const auto D = distribute(A, cuts);
  EXPECT_TRUE(throws([&] { Lamina::spmv(Exec(), 1, D, x, 0, x); }, "shares elements"));
  Kokkos::deep_copy(x, 1.0);
  double sum = 0;
  Lamina::spmv_dot(Exec(), D, x, y, sum);
  EXPECT_EQ(sum, std::accumulate(A.values.begin(), A.values.end(), Number()));
}

TEST_F(Faults, AnErrorOfMpiBecomesALaminaError) {
  if (world().size() == 1) GTEST_SKIP() << "one rank does not call MPI";
  reductions_fail = true;
  EXPECT_TRUE(throws([&] { Lamina::all_reduce(Exec(), world(), x); }, "Lamina::all_reduce: MPI_Allreduce failed: "));
  reductions_fail = false;
  EXPECT_TRUE(throws([&] { Lamina::all_reduce(Exec(), world(), x); }, "out of step"));
  Lamina::all_or_none(world(), [] {});
}

TEST_F(Faults, TheLowestRankThatFailsSpeaksForAll) {
  if (world().size() == 1) GTEST_SKIP() << "one rank keeps its own exception";
  const auto work = [] {
    if (world().rank() > 0) throw std::out_of_range("no " + std::to_string(world().rank()));
  };
  EXPECT_TRUE(throws([&] { Lamina::all_or_none(world(), work); }, "no 1 (on rank 1)"));
}

}  // namespace
}  // namespace Testing
