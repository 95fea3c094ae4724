// update_values from a matrix gives that matrix's values, or throws.
#include <Lamina_Distributed.hpp>

#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "PlainBta.hpp"
#include "ToolsEvents.hpp"

namespace Testing {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

// [4 1 0; 2 5 3; 0 6 7], from triplets in another order than CSR's. None repeats, so both orders are equally long.
struct UpdateFromMatrix : testing::Test {
  Exec exec;
  Lamina::CooMatrix<double> coo{3, 3, view_of<int>(std::vector{2, 0, 1, 1, 0, 2, 1}),
                                view_of<int>(std::vector{2, 1, 0, 2, 0, 1, 1}), view_of<double>(Numbers(7, 1))};
  Lamina::CsrMatrix<double> csr{exec, coo};
  Sparse expected{"", 3, 3, {0, 2, 5, 7}, {0, 1, 0, 1, 2, 1, 2}, {4, 1, 2, 5, 3, 6, 7}};
  Sparse expected_transpose = transposed(expected, Lamina::Op::transpose);

  void reassemble() {
    Kokkos::deep_copy(coo.values(), view_of<double>(std::vector{7, 1, 2, 3, 4, 6, 5}));
    csr.update_values(exec, coo);
  }

  template <class Matrix>
  Sparse contents(const Matrix& A) const {
    return sparse_of(Lamina::to_csr(exec, A));
  }
};

TEST_F(UpdateFromMatrix, EveryFormatFollowsItsSource) {
  const auto A = Lamina::optimize(exec, csr);
  const Lamina::SellMatrix<double> sell(exec, csr);
  const Lamina::DiaMatrix<double> dia(exec, Lamina::to_crs(csr));
  const Lamina::DistributedMatrix<double> distributed(exec, {}, csr);
  reassemble();
  A.update_values(exec, csr);
  sell.update_values(exec, Lamina::to_crs(csr));
  dia.update_values(exec, csr);
  distributed.update_values(exec, csr);
  for (const Sparse& got : {contents(csr), contents(A), contents(sell), contents(dia)})
    EXPECT_TRUE(same(got, expected));
  const Kokkos::View<double*> y("y", 3);
  Lamina::spmv(exec, 1, distributed, view_of<double>(std::vector{1, 10, 100}), 0, y);
  EXPECT_TRUE(same(vector_of(y), {14, 352, 760}));
}

TEST_F(UpdateFromMatrix, ABlockTridiagonalMatrixFollowsItsSource) {
  const auto lower = csr_of(filtered(expected, std::greater_equal<>()));
  const Lamina::BtaMatrix<double> Q(exec, lower, {1, 3, 0});
  Kokkos::deep_copy(lower.values(), view_of<double>(std::vector{9, 1, 8, 2, 7}));
  Q.update_values(exec, lower);
  Lamina::gather_values(exec, Q, csr, csr.values());
  EXPECT_TRUE(same(vector_of(csr.values()), {9, 1, 1, 8, 2, 2, 7}));
  const auto upper = csr_of(filtered(expected, std::less_equal<>()));
  EXPECT_TRUE(throws([&] { Q.update_values(exec, upper); }, "another format or pattern"));
}

// The pattern is symmetric, so only the step that made each matrix tells whether its source is to be transposed.
TEST_F(UpdateFromMatrix, CopiesTransposesAndToCsrFollowWhatTheyWereMadeFrom) {
  const auto A = Lamina::optimize(exec, csr);
  const auto At = Lamina::transpose(exec, A), also_At = Lamina::transpose(exec, A), Att = Lamina::transpose(exec, At);
  const auto csr_t = Lamina::transpose(exec, csr), coo_t = Lamina::transpose(exec, coo);
  const auto rows_of_At = Lamina::to_csr(exec, At);
  const Lamina::CsrMatrix<double> copy(exec, csr), copy_t(exec, csr_t);
  const Lamina::Matrix<double, Host> on_host(exec, A);
  const Lamina::Matrix<double> back(exec, on_host);
  reassemble();
  A.update_values(exec, csr);
  At.update_values(exec, A);
  also_At.update_values(exec, csr);
  Att.update_values(exec, At);
  csr_t.update_values(exec, csr);
  coo_t.update_values(exec, coo);
  rows_of_At.update_values(exec, At);
  copy.update_values(exec, csr);
  copy_t.update_values(exec, csr_t);
  exec.fence();
  on_host.update_values(Host(), A);
  Kokkos::fence();
  back.update_values(exec, on_host);
  for (const Sparse& got : {contents(Att), contents(copy), contents(back)}) EXPECT_TRUE(same(got, expected));
  for (const Sparse& got :
       {contents(At), contents(also_At), contents(csr_t), contents(coo_t), contents(rows_of_At), contents(copy_t)})
    EXPECT_TRUE(same(got, expected_transpose));
}

TEST_F(UpdateFromMatrix, AnotherMatrixWithTheSameIndicesServesFromAnyMemory) {
  const auto A = Lamina::optimize(exec, csr);
  A.update_values(exec, csr_of<double, Host, Index, int>(expected));
  EXPECT_TRUE(same(contents(A), expected));
  A.update_values(exec, Lamina::to_crs(csr_of(expected_transpose)));
  EXPECT_TRUE(same(contents(A), expected_transpose));
}

TEST_F(UpdateFromMatrix, AnyOtherMatrixIsRefusedAndChangesNothing) {
  reassemble();
  const auto A = Lamina::optimize(exec, csr);
  const auto refuses = [&](const auto& target, const auto& source, const char* words) {
    EXPECT_TRUE(throws([&] { target.update_values(exec, source); }, words));
    EXPECT_TRUE(same(contents(target), expected));
  };
  Sparse moved_entry = expected, other_order = expected;
  moved_entry.columns[1] = 2;
  std::swap(other_order.columns[0], other_order.columns[1]);
  refuses(A, coo, "not the one that this one was made from: it has another format or pattern");
  refuses(csr, csr_of(expected), "another format or pattern");
  refuses(A, csr_of(moved_entry), "another format or pattern");
  refuses(A, Lamina::to_crs(csr_of(other_order)), "in another order");
  refuses(A, csr_of(banded(3, 4, {0})), "it is 3 x 4 with 3 values, not 3 x 3 with 7");
  refuses(A, Lamina::transpose(exec, A), "another conversion");
  refuses(Lamina::Matrix<double>(exec, A), Lamina::optimize(exec, csr), "another conversion");
}

// Kokkos Kernels sorts rows in place, so the same arrays can come back with another pattern.
TEST_F(UpdateFromMatrix, ACrsMatrixWhoseIndicesHaveChangedIsRefused) {
  Sparse unsorted = expected;
  std::swap(unsorted.columns[0], unsorted.columns[1]);
  const auto crs = Lamina::to_crs(csr_of(unsorted));
  const auto A = Lamina::optimize(exec, crs);
  A.update_values(exec, crs);
  Kokkos::deep_copy(crs.graph.entries, view_of<int>(expected.columns));
  EXPECT_TRUE(throws([&] { A.update_values(exec, crs); }, "in another order"));
}

TEST_F(UpdateFromMatrix, ACopyOfATransposeRefusesAMatrixThatCouldBeEither) {
  const auto csr_t = Lamina::transpose(exec, csr);
  const Lamina::CsrMatrix<double> copy_t(exec, csr_t);
  EXPECT_TRUE(throws([&] { copy_t.update_values(exec, csr_of(expected)); }, "which of the two is meant"));
}

TEST_F(UpdateFromMatrix, ItsOwnSourceNeedsNoWait) {
  const auto crs = Lamina::to_crs(csr);
  const auto A = Lamina::optimize(exec, crs), At = Lamina::transpose(exec, A);
  const auto update = [&] {
    csr.update_values(exec, coo);
    A.update_values(exec, csr);
    At.update_values(exec, A);
  };
  update();
  const Events seen = record(update);
  EXPECT_EQ(std::count(seen.kernels.begin(), seen.kernels.end(), "Lamina::update_values"), 3);
  EXPECT_EQ(std::count(seen.kernels.begin(), seen.kernels.end(), "Lamina::fingerprint"), 0);
  expect_no_fence(seen);
}

}  // namespace
}  // namespace Testing
