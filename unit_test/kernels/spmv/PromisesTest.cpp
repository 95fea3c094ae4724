// Waiting, allocation, labels and lifetimes, as Kokkos Tools sees them.
#include <gtest/gtest-spi.h>

#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "Subject.hpp"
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
  visit(Lamina::optimize(exec, csr, {Lamina::Format::packed}), values);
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
    Lamina::residual(exec, A, x, y, y, scalar);
    Lamina::apply(exec, Lamina::Operator<double>(A), xs, ys);
    Lamina::diagonal(exec, A, y);
  }
};

// A control that failed everywhere would skip its tests everywhere.
TEST(ToolsControls, PassWhereKokkosReportsTheEvents) {
  EXPECT_TRUE(tools_see_kernels());
  EXPECT_TRUE(tools_see_allocations());
  if (KOKKOS_VERSION >= 30500) {
    EXPECT_TRUE(tools_see_fences());
  }
}

TEST(ToolsControls, ACallThatWaitsFailsTheCheckForFences) {
  LAMINA_SKIP_UNLESS(tools_see_fences());
  const Operands o{};
  const auto A = csr_of(square_matrix());
  double dot = 0;
  const Events seen = record([&] { Lamina::spmv_dot(o.exec, A, o.x, o.y, dot); });
  EXPECT_NONFATAL_FAILURE(expect_no_fence(seen), "Lamina::fence");
}

TEST(ToolsControls, AConversionFailsTheCheckForAllocations) {
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  const auto A = csr_of(banded(9, 9, {0}));
  const Events seen = record([&] { Lamina::DiaMatrix<double>(Exec(), A); });
  EXPECT_NONFATAL_FAILURE(expect_no_allocation(seen), "Lamina::");
}

TEST(ToolsControls, MemoryWithoutALabelFailsTheCheckForLabels) {
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  const Kokkos::HostSpace memory{};
  const Operands o{};
  const auto A = csr_of(banded(6000, 6000, {0}));
  const Events seen = record([&] {
    Lamina::spmv(o.exec, 1, A, o.x, 0, o.y);
    memory.deallocate(memory.allocate(64), 64);
  });
  EXPECT_NONFATAL_FAILURE(expect_labelled(seen), "unlabelled_allocations");
}

// Checks the events of the second use of each format.
void check_repeated_products(void (*check)(const Events&)) {
  const Operands operands{};
  for_each_format([&](const auto& A, const auto& values) {
    operands.use(A, values);
    const Events seen = record([&] { operands.use(A, values); });
    EXPECT_GE(seen.kernels.size(), 8U);
    check(seen);
  });
}

TEST(Promises, OperationsDoNotWait) {
  LAMINA_SKIP_UNLESS(tools_see_fences());
  check_repeated_products(expect_no_fence);
}

TEST(Promises, OperationsDoNotAllocateAgain) {
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  check_repeated_products(expect_no_allocation);
}

TEST(Promises, EveryKernelAndAllocationIsLabelled) {
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  const Exec exec;
  const Operands operands{};
  const auto csr = csr_of(square_matrix());
  const Events seen = record([&] {
    Lamina::Options measure;
    measure.measure = true;
    operands.use(Lamina::optimize(exec, csr, measure), csr.values());
    Lamina::Options compress;
    compress.compress_values = true;
    operands.use(Lamina::optimize(exec, csr, compress), csr.values());
    const Lamina::SellMatrix<double> sell(exec, csr);
    operands.use(sell, csr.values());
    Lamina::to_csr(exec, Lamina::transpose(exec, sell));
  });
  EXPECT_GT(seen.lamina_bytes, 0U);
  expect_labelled(seen);
}

bool has_tuned_products() { return default_space_is_host() ? has_simd_kernels() : default_space_is_cuda(); }

TEST(Promises, ToolsShowWhetherAKernelIsTuned) {
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  const std::string tuned = default_space_is_host() ? "Lamina::spmv::simd" : "Lamina::spmv::cuda::dia";
  const Operands o{};
  for (const bool portable : {false, true}) {
    const Lamina::DiaMatrix<double> A(o.exec, csr_of(banded(6000, 6000, {0})), {20, portable});
    EXPECT_EQ(record([&] { Lamina::spmv(o.exec, 1, A, o.x, 0, o.y); }).kernels,
              std::vector<std::string>{portable || !has_tuned_products() ? "Lamina::spmv::portable" : tuned});
  }
}

// The tests of products would pass just as well if every variant fell back on one kernel.
TEST(ForcedPaths, EachVariantRunsTheKernelThatItNames) {
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  const Sparse A = banded(200, 200, {-1, 0, 5});
  const Dense x(200, 1, 1);
  for (const Variant& variant : variants()) {
    // COO has only one kernel.
    if (variant.kind == Kind::coo) continue;
    const auto subject = make_subject<Double>(variant, A);
    std::string wanted = default_space_is_host() ? "Lamina::spmv::simd" : "Lamina::spmv::cuda";
    if (!has_tuned_products() || variant.has_only_portable_kernel(default_space_is_host()) ||
        (variant.path != Path::tuned && variant.path != Path::avx2 && variant.path != Path::small_gpu))
      wanted = "Lamina::spmv::portable";
    if (variant.path == Path::gpu_schedule && variant.tuning && variant.tuning->sorted_copy.teams > 0)
      wanted = "Lamina::spmv::portable::sorted_copy";
    const Events seen = record([&] { subject->multiply({}, x, x); });
    EXPECT_TRUE(std::any_of(seen.kernels.begin(), seen.kernels.end(),
                            [&](const std::string& label) { return label.rfind(wanted, 0) == 0; }))
        << variant.name << " ran " << testing::PrintToString(seen.kernels) << ", not " << wanted;
  }
}

TEST(Promises, ARefusedDiaAllocatesNoValues) {
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  const auto only_counts_diagonals = [](const Events& seen) {
    return std::all_of(seen.allocations.begin(), seen.allocations.end(), [](const std::string& label) {
      return label == "Lamina::dia::diagonal_set" || label.rfind("Kokkos::", 0) == 0;
    });
  };
  const auto band = csr_of(banded(6000, 6000, {0})), csr = csr_of(square_matrix());
  EXPECT_FALSE(only_counts_diagonals(record([&] { Lamina::DiaMatrix<double>(Exec(), band); })));
  const Events seen =
      record([&] { EXPECT_TRUE(throws([&] { Lamina::DiaMatrix<double>(Exec(), csr); }, "but max_fill is 20")); });
  EXPECT_TRUE(only_counts_diagonals(seen)) << testing::PrintToString(seen.allocations);
}

// Exits with 0 if finalising frees the scratch, and nothing else of Lamina's is left.
[[noreturn]] void multiply_and_finalize() {
  const auto count_own = [] {
    return std::count_if(events.alive.begin(), events.alive.end(),
                         [](const auto& item) { return is_lamina_label(item.second); });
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
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(multiply_and_finalize(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace Testing
