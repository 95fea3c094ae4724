// A handle that is default-made, or has been moved from, acts as an empty one.
#include <Lamina_Distributed.hpp>

#include "OnDevice.hpp"
#include "Patterns.hpp"

namespace Testing {
namespace {

// Calls check on a default-made handle, and on ones that were moved from by construction and by assignment.
template <class Handle, class Check>
void for_each_empty(const Handle& full, const Check& check) {
  std::vector<Handle> handles{Handle(), full, full};
  Handle constructed(std::move(handles[1])), assigned;
  assigned = std::move(handles[2]);
  EXPECT_EQ(std::pair(constructed.rows(), assigned.rows()), std::pair(4, 4));
  for (const Handle& handle : handles) {
    EXPECT_EQ(std::pair(handle.rows(), handle.cols()), std::pair(0, 0));
    check(handle);
  }
}

struct EmptyHandles : testing::Test {
  Exec exec;
  Lamina::CsrMatrix<double> csr = csr_of(banded(4, 4, {0}));
  Kokkos::View<double*> none, x{"x", 4}, y{"y", 4};
};

TEST_F(EmptyHandles, OfSparseMatrices) {
  const auto multiplies = [&](const auto& A) {
    EXPECT_EQ(A.nnz(), 0);
    EXPECT_EQ(A.bytes(), 0U);
    double dot = 1;
    Lamina::spmv_dot(exec, A, none, none, dot);
    EXPECT_EQ(dot, 0);
    A.update_values(exec, none);
    A.zero_values(exec);
    Lamina::diagonal(exec, A, none);
    EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, x, 0, y); }, "x has 4 rows, but needs 0"));
    EXPECT_TRUE(throws([&] { A.update_values(exec, csr); }, "not 0 x 0"));
  };
  const auto converts = [&](const auto& A) {
    multiplies(A);
    EXPECT_EQ(Lamina::to_csr(exec, A).rows(), 0);
    EXPECT_EQ(Lamina::transpose(exec, A).rows(), 0);
    EXPECT_EQ(std::decay_t<decltype(A)>(exec, A).rows(), 0);
    EXPECT_TRUE(throws([&] { csr.update_values(exec, A); }, "not the one that this one was made from"));
  };
  for_each_empty(Lamina::CooMatrix<double>(4, 4, csr.entries(), csr.entries(), csr.values()), converts);
  for_each_empty(csr, [&](const auto& A) {
    converts(A);
    EXPECT_EQ(Lamina::optimize(exec, A).rows(), 0);
  });
  for_each_empty(Lamina::SellMatrix<double>(exec, csr), converts);
  for_each_empty(Lamina::DiaMatrix<double>(exec, csr), converts);
  for_each_empty(Lamina::optimize(exec, csr), converts);
  for_each_empty(Lamina::DistributedMatrix<double>(exec, {}, csr), [&](const auto& A) {
    multiplies(A);
    EXPECT_EQ(A.global_rows() + A.global_nnz() + A.communicator().rank(), 0);
    EXPECT_EQ(A.describe().rfind("0 x 0", 0), 0U);
  });
}

TEST_F(EmptyHandles, OfMultiVectors) {
  for_each_empty(Lamina::MultiVector<double>(exec, "V", 4, 2).with_inner_product(csr), [&](const auto& V) {
    EXPECT_EQ(V.view().size(), 0U);
    EXPECT_EQ(Lamina::norm(exec, V, Lamina::Norm::frobenius), 0);
    EXPECT_TRUE(throws([&] { V.column(0); }, "no column 0"));
    EXPECT_TRUE(throws([&] { Lamina::dot(exec, V, x, none); }, "must be 0 x 1"));
  });
}

TEST_F(EmptyHandles, OfBlockTridiagonalMatricesAndFactors) {
  const Lamina::BtaMatrix<double> Q(exec, csr, {1, 3, 1});
  const auto L = Lamina::cholesky(exec, Q);
  for_each_empty(Q, [&](const auto& empty) {
    EXPECT_EQ(empty.bytes(), 0U);
    EXPECT_EQ(Lamina::cholesky_in_place(exec, empty).rows(), 0);
    EXPECT_TRUE(throws([&] { empty.update_values(exec, csr); }, "not made from a sparse matrix"));
    EXPECT_TRUE(throws([&] { Lamina::selected_inverse(exec, L, empty); }, "S has 0 blocks"));
  });
  for_each_empty(L, [&](const auto& empty) {
    EXPECT_EQ(Lamina::log_determinant(exec, empty), 0);
    EXPECT_EQ(Lamina::reciprocal_condition(exec, empty), 1);
    EXPECT_EQ(Lamina::selected_inverse(exec, empty).rows(), 0);
    Lamina::solve(exec, empty, none, none);
    EXPECT_TRUE(throws([&] { Lamina::solve(exec, empty, x, y); }, "b is 4 x 1, but must be 0 x 1"));
    EXPECT_TRUE(throws([&] { Lamina::cholesky(exec, Q, empty); }, "L has 0 blocks"));
  });
}

}  // namespace
}  // namespace Testing
