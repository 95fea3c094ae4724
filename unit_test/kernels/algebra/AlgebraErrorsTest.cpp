// What the sparse algebra refuses, and what it promises of waiting and memory.
#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "PlainAlgebra.hpp"
#include "Subject.hpp"
#include "ToolsEvents.hpp"

namespace Testing {

struct AlgebraCalls : testing::Test {
  using Csr = Lamina::CsrMatrix<double>;

  const Exec exec{};
  const Csr A = csr_of(banded(6, 6, {-1, 0})), other = csr_of(banded(6, 6, {0, 1})), tall = csr_of(banded(6, 2, {0}));
  const Kokkos::View<int*> some = view_of<int>(std::vector{4, 1});

  // Makes each kind of result from the square matrix, and returns a call that refills them all.
  template <class Matrix>
  std::function<void()> refills_of(const Matrix& M) const {
    const Csr results[] = {Lamina::spgemm(exec, M, M),         Lamina::galerkin(exec, M, M),
                           Lamina::spadd(exec, 1, M, 2, M),    Lamina::kron(exec, M, A),
                           Lamina::block_diagonal(exec, A, M), Lamina::submatrix(exec, M, some, some)};
    return [this, M, results] {
      Lamina::spgemm(exec, M, M, results[0]);
      Lamina::galerkin(exec, M, M, results[1]);
      Lamina::spadd(exec, 3, M, 4, M, results[2]);
      Lamina::kron(exec, M, A, results[3]);
      Lamina::block_diagonal(exec, A, M, results[4]);
      Lamina::submatrix(exec, M, some, some, results[5]);
    };
  }

  void check_refills(void (*check)(const Events&)) const {
    Random random(3);
    const Csr unsorted = csr_of(scattered(random, 200, 200, 0, 9));
    for (const Path path : paths()) {
      take_path(path);
      check(record(refills_of(unsorted)));
      check(record(refills_of(Lamina::to_crs(Lamina::to_csr(exec, unsorted)))));
    }
  }
};

TEST_F(AlgebraCalls, RefillsDoNotWait) { check_refills(expect_no_fence); }
TEST_F(AlgebraCalls, RefillsDoNotAllocate) { check_refills(expect_no_allocation); }

TEST_F(AlgebraCalls, EveryKernelAndAllocationIsLabelled) {
  expect_labelled(record([&] {
    refills_of(A)();
    Lamina::locality_order(exec, A);
    Lamina::fix_unknowns(exec, A, some);
  }));
}

TEST_F(AlgebraCalls, BytesCountThePlan) {
  const Csr G = Lamina::galerkin(exec, tall, A), copy(exec, G), half = Lamina::spgemm(exec, A, tall);
  EXPECT_GT(G.bytes(), copy.bytes() + half.nnz() * 12 + tall.nnz() * 12);
}

// The product has 300^3 terms.
TEST_F(AlgebraCalls, MemoryDoesNotGrowWithTheNumberOfTerms) {
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  Random random(1);
  const Csr full = csr_of(with_lengths(random, 300, std::vector<Index>(300, 300)));
  const Events seen = record([&] { EXPECT_EQ(Lamina::spgemm(exec, full, full).nnz(), 300 * 300); });
  EXPECT_LT(seen.lamina_bytes, 8 * full.bytes());
}

TEST_F(AlgebraCalls, AZeroFactorLeavesItsMatrixUnread) {
  Kokkos::deep_copy(other.values(), NAN);
  EXPECT_TRUE(
      same(sparse_of(Lamina::spadd(exec, 2, A, 0, other)), sparse_sum(2, sparse_of(A), 0, banded(6, 6, {0, 1}))));
}

TEST_F(AlgebraCalls, WrongShapesAndIndicesAreRefused) {
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, tall, A); }, "spgemm: A is 6 x 2 and B is 6 x 6"));
  EXPECT_TRUE(throws([&] { Lamina::galerkin(exec, A, tall); }, "galerkin: P is 6 x 6 and A is 6 x 2"));
  EXPECT_TRUE(throws([&] { Lamina::spadd(exec, 1, A, 1, tall); }, "spadd: A is 6 x 6, but B is 6 x 2"));
  EXPECT_TRUE(throws([&] { Lamina::submatrix(exec, tall, some, some); }, "cols(0) is 4, but A has 2 columns"));
  EXPECT_TRUE(throws([&] { Lamina::submatrix(exec, A, view_of<int>(std::vector{0, -1}), some); }, "rows(1) is -1"));
  EXPECT_TRUE(throws([&] { Lamina::scale_rows(exec, tall.values(), A); }, "one for each row"));
  EXPECT_TRUE(throws([&] { Lamina::scale_columns(exec, tall, tall.values()); }, "shares elements"));
  EXPECT_TRUE(throws([&] { Lamina::locality_order(exec, tall); }, "must be square"));

  const auto broken = Lamina::to_crs(Csr(exec, A));
  Kokkos::deep_copy(broken.graph.entries, 6);
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, A, broken); }, "spgemm: entries(0) in row 0 is column 6"));
}

TEST_F(AlgebraCalls, FixingUnknownsChecksBeforeItWrites) {
  const Csr shifted = csr_of(banded(6, 6, {1}));
  EXPECT_TRUE(throws([&] { Lamina::fix_unknowns(exec, shifted, some); }, "row 1 has no diagonal entry"));
  EXPECT_TRUE(same(sparse_of(shifted), banded(6, 6, {1})));
  EXPECT_TRUE(throws([&] { Lamina::fix_unknowns(exec, tall, some); }, "must be square"));
  EXPECT_TRUE(throws([&] { Lamina::fix_unknowns(exec, A, view_of<int>(std::vector{6})); }, "indices(0) is 6"));

  const auto fixed = Lamina::fix_unknowns(exec, A, some);
  const auto b = view_of<double>(Numbers(6, 7));
  EXPECT_TRUE(throws([&] { fixed.apply(exec, b, b); }, "shares elements"));
  EXPECT_TRUE(throws([&] { fixed.apply(exec, tall.values(), b); }, "a row for each unknown"));
  EXPECT_TRUE(same(vector_of(b), Numbers(6, 7)));
}

TEST_F(AlgebraCalls, ResultsPastTheirTypesAreRefused) {
  Random random(1);
  const auto column = csr_of<double, Exec, int, int>(with_lengths(random, 1, std::vector<Index>(50000, 1)));
  const auto row = Lamina::transpose(exec, column);
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, column, row); }, "2500000000 entries are too many for 32-bit offsets"));
  EXPECT_TRUE(throws([&] { Lamina::kron(exec, column, row); }, "kron: 2500000000 entries are too many"));
  EXPECT_TRUE(throws([&] { Lamina::kron(exec, row, row); }, "too large for 32-bit ordinals"));
  const auto widest = csr_of<double, Exec, std::int64_t>(banded(1, INT64_MAX / 2 + 1, {0}));
  EXPECT_TRUE(throws([&] { Lamina::kron(exec, widest, widest); }, "more than 2^63"));
  EXPECT_TRUE(throws([&] { Lamina::block_diagonal(exec, widest, widest); }, "more than 2^63"));
}

TEST_F(AlgebraCalls, RefillsRefuseOtherOperandsAndResults) {
  const Csr C = Lamina::spgemm(exec, A, A), W = Lamina::submatrix(exec, A, some, some),
            S = Lamina::spadd(exec, 1, A, 1, A);
  const Sparse before = sparse_of(C);
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, other, A, C); }, "the first matrix does not have the indices"));
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, A, Lamina::to_crs(other), C); }, "the second matrix does not have"));
  EXPECT_TRUE(throws([&] { Lamina::galerkin(exec, A, A, C); }, "result of galerkin, but is one of spgemm"));
  EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, A, A, Csr(exec, C)); }, "has no plan"));
  EXPECT_TRUE(throws(
      [&] {
        Lamina::submatrix(exec, A, some, view_of<int>(std::vector{1, 4}), W);
      },
      "cols does not have"));
  EXPECT_TRUE(throws([&] { Lamina::spadd(exec, 1, A, 1, S, S); }, "shares elements"));
  EXPECT_TRUE(same(sparse_of(C), before));
}

TEST_F(AlgebraCalls, ACrsMatrixThatIsSortedInPlaceIsRefused) {
  for (const Path path : paths()) {
    take_path(path);
    const auto crs = Lamina::to_crs(csr_of({"", 2, 2, {0, 2, 2}, {1, 0}, {1, 2}}));
    const Csr C = Lamina::spgemm(exec, crs, crs);
    Kokkos::deep_copy(crs.graph.entries, view_of<int>(std::vector{0, 1}));
    EXPECT_TRUE(throws([&] { Lamina::spgemm(exec, crs, crs, C); }, "does not have the indices"));
  }
}

TEST_F(AlgebraCalls, ListsMayBeStrided) {
  const auto pairs = view_of<int>(std::vector{4, 9, 1, 9});
  const auto list = Kokkos::subview(Kokkos::View<const int**, Kokkos::LayoutRight>(pairs.data(), 2, 2), Kokkos::ALL, 0);
  const Csr W = Lamina::submatrix(exec, A, list, list);
  Lamina::submatrix(exec, A, some, list, W);
  EXPECT_TRUE(same(sparse_of(W), selected(sparse_of(A), {4, 1}, {4, 1})));
}

}  // namespace Testing
