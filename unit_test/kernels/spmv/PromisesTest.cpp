// Waiting, allocation, labels and lifetimes, as Kokkos Tools sees them.
#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "ToolsEvents.hpp"

namespace Testing {
namespace {

// With rows long enough to need scratch.
Sparse square_matrix() {
  Random random(5);
  std::vector<Index> lengths(6000, 2);
  lengths[17] = 5900;
  Sparse A = with_lengths(random, 6000, lengths);
  A.values = random_numbers(random, A.nnz(), false);
  return A;
}

// Calls visit(matrix, its values) in each format.
template <class Visit>
void for_each_format(const Visit& visit) {
  const Exec exec;
  const Sparse plain = square_matrix();
  const auto csr = csr_of(plain);
  const auto band = csr_of(banded(6000, 6000, {-1, 0, 5}));
  const auto values = view_of<double>(plain.values);
  visit(csr, values);
  visit(Lamina::CooMatrix<double>(6000, 6000, view_of<int>(plain.row_indices()), csr.entries(), csr.values()), values);
  visit(Lamina::SellMatrix<double>(exec, csr), values);
  visit(Lamina::DiaMatrix<double>(exec, band), band.values());
  visit(Lamina::optimize(exec, csr), values);
}

struct Operands {
  Exec exec;
  Kokkos::View<double*> x{"x", 6000}, y{"y", 6000};
  Kokkos::View<double**> xs{"xs", 6000, 5}, ys{"ys", 6000, 5};
  Kokkos::View<double> scalar{"scalar"};

  template <class Matrix, class Values>
  void use(const Matrix& A, const Values& values) const {
    A.zero_values(exec);
    A.update_values(exec, values);
    Lamina::spmv_dot(exec, A, x, y, scalar);
    Lamina::spmv(exec, scalar, A, x, 1, y);
    Lamina::spmv(exec, Lamina::Op::adjoint, 1, A, x, scalar, y);
    Lamina::spmv(exec, 1, A, xs, 0, ys);
    Lamina::diagonal(exec, A, y);
  }
};

TEST(Promises, OperationsNeitherWaitNorAllocateAgain) {
  const Operands operands;
  for_each_format([&](const auto& A, const auto& values) {
    operands.use(A, values);
    const Events seen = record([&] { operands.use(A, values); });
    EXPECT_GE(seen.kernels.size(), 8U);
    expect_no_allocation_or_fence(seen);
  });
}

TEST(Promises, EveryKernelAndAllocationIsLabelled) {
  const Exec exec;
  const Operands operands;
  const auto csr = csr_of(square_matrix());
  const Events seen = record([&] {
    Lamina::Options measure;
    measure.measure = true;
    operands.use(Lamina::optimize(exec, csr, measure), csr.values());
    const Lamina::SellMatrix<double> sell(exec, csr);
    operands.use(sell, csr.values());
    Lamina::to_csr(exec, Lamina::transpose(exec, sell));
  });
  ASSERT_FALSE(seen.allocations.empty());
  expect_labelled(seen);
}

TEST(Promises, ToolsShowWhetherAKernelIsTuned) {
#ifdef KOKKOS_ENABLE_CUDA
  const std::string tuned = "Lamina::spmv::cuda::dia";
#else
  const std::string tuned =
      Lamina::Impl::Simd::product_kernel() != nullptr ? "Lamina::spmv::simd" : "Lamina::spmv::portable";
#endif
  const Operands o;
  for (const bool portable : {false, true}) {
    const Lamina::DiaMatrix<double> A(o.exec, csr_of(banded(6000, 6000, {0})), {20, portable});
    EXPECT_EQ(record([&] { Lamina::spmv(o.exec, 1, A, o.x, 0, o.y); }).kernels,
              std::vector<std::string>{portable ? "Lamina::spmv::portable" : tuned});
  }
}

TEST(Promises, ARefusedDiaAllocatesNoValues) {
  const auto csr = csr_of(square_matrix());
  const Events seen =
      record([&] { EXPECT_TRUE(throws([&] { Lamina::DiaMatrix<double>(Exec(), csr); }, "but max_fill is 20")); });
  for (const auto& label : seen.allocations)
    EXPECT_TRUE(label == "Lamina::dia::diagonal_set" || label.rfind("Kokkos::", 0) == 0) << label;
}

// Exits with 0 if finalising frees the scratch, and nothing else of Lamina's is left.
[[noreturn]] void multiply_and_finalize() {
  const auto count_own = [] {
    return std::count_if(events.alive.begin(), events.alive.end(),
                         [](const auto& item) { return item.second.rfind("Lamina::", 0) == 0; });
  };
  record([&] {
    for_each_format([](const auto& A, const auto& values) { Operands().use(A, values); });
    const bool had_scratch = count_own() > 0;
    Kokkos::finalize();
    std::_Exit(had_scratch && count_own() == 0 ? 0 : 1);
  });
  std::abort();
}

TEST(PromisesDeathTest, NothingOutlivesFinalize) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(multiply_and_finalize(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace Testing
