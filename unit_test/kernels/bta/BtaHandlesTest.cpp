// The handles of block tridiagonal matrices, and the promises of their operations.
#include "NewProcess.hpp"
#include "OnDevice.hpp"
#include "PlainBta.hpp"
#include "Subject.hpp"
#include "ToolsEvents.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "CudaStream.hpp"
#endif

namespace Testing {
namespace {

using Vector = Kokkos::View<double*>;

Lamina::CsrMatrix<double> matrix_of(const Lamina::BtaShape& shape) {
  Random random(1);
  return csr_of(random_bta(random, shape, false, 0.05));
}

// An optimiser's step, with all its results on the device.
struct Step {
  Exec exec;
  Lamina::BtaShape shape{300, 7, 3};
  Lamina::CsrMatrix<double> csr = matrix_of(shape);
  Lamina::BtaMatrix<double> Q{exec, csr, shape}, S{exec, shape};
  Lamina::BtaFactor<double> L{exec, shape};
  Lamina::MultiVector<double> results{exec, "results", Q.rows(), 4};
  Kokkos::View<int> info{"info"};

  void queue() const {
    Lamina::set_random(exec, results, 1);
    Q.update_values(exec, csr.values());
    Lamina::cholesky(exec, Q, L, info);
    Lamina::log_determinant(exec, L, Kokkos::subview(results.view(), 0, 0));
    Lamina::solve(exec, L, results.columns(0, 2), results.columns(0, 2));
    Lamina::solve_factor_adjoint(exec, L, results.column(1), results.column(2));
    Lamina::selected_inverse(exec, L, S);
    Lamina::diagonal(exec, S, results.column(3));
  }

  Numbers read() const { return vector_of(Vector(results.view().data(), results.view().size())); }
};

TEST(BtaPromises, InfoCountsEmptyBlocksBeforeAFailedTip) {
  const Exec exec;
  const Lamina::BtaShape shape{0, 3, 1};
  const Lamina::BtaMatrix<double> Q(exec, csr_of(Sparse{"", 1, 1, {0, 1}, {0}, {-1}}), shape);
  int info = 0;
  Lamina::cholesky(exec, Q, Lamina::BtaFactor<double>(exec, shape), info);
  EXPECT_EQ(info, 4);
}

TEST(BtaPromises, AStepRepeatsItsBitsAndDoesNotAllocateAgain) {
  const Step step{Exec()};
  const Events first = record([&] { step.queue(); });
  const Numbers results = step.read();
  const Events again = record([&] { step.queue(); });
  EXPECT_TRUE(same(step.read(), results));
  expect_no_allocation(again);
  expect_labelled(first);
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  EXPECT_EQ(std::count(again.kernels.begin(), again.kernels.end(), "Lamina::block::factor") > 0,
            default_space_has_blas());
}

TEST(BtaPromises, AStepDoesNotWait) {
  LAMINA_SKIP_UNLESS(tools_see_fences());
  const Step step{Exec()};
  step.queue();
  expect_no_fence(record([&] { step.queue(); }));
}

TEST(BtaPromisesDeathTest, StreamingNeedsNoMoreMemoryForMoreBlocks) {
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  check_in_new_process([] {
    const auto allocated = [](const Lamina::BtaShape& shape) {
      const auto csr = matrix_of(shape);
      return record([&] { Lamina::log_determinant(Exec(), csr, shape); }).lamina_bytes;
    };
    // Only the few blocks get a warm-up, so that scratch which grows with the blocks is counted too.
    allocated({40, 5, 2});
    const std::uint64_t for_few = allocated({40, 5, 2});
    EXPECT_GT(for_few, 0U);
    EXPECT_EQ(allocated({40, 60, 2}), for_few);
  });
}

TEST(BtaHandles, KnowWhatTheirMemoryHolds) {
  const Exec exec;
  const Lamina::BtaShape shape{3, 4, 1};
  const auto csr = matrix_of(shape);
  const Lamina::BtaMatrix<double> Q(exec, Lamina::to_crs(csr), shape), other(exec, {4, 3, 1});
  const Vector x("x", 13);
  EXPECT_EQ(std::tuple(Q.rows(), Q.cols(), Q.shape().num_blocks), std::tuple(13, 13, 4));
  EXPECT_TRUE(throws([&] { Lamina::solve(exec, Lamina::BtaFactor<double>(exec, shape), x, x); }, "L holds no factor"));
  const auto L = Lamina::cholesky_in_place(exec, Q);
  EXPECT_EQ(L.bytes(), Lamina::BtaMatrix<double>(exec, Q.shape()).bytes());
  EXPECT_GT(Q.bytes(), L.bytes());
  EXPECT_TRUE(throws([&] { Lamina::diagonal(exec, Q, x); }, "overwritten by an operation in place"));
  EXPECT_TRUE(throws([&] { Lamina::cholesky(exec, Q); }, "overwritten by an operation in place"));
  EXPECT_TRUE(throws([&] { Lamina::selected_inverse(exec, L, other); },
                     "S has 3 blocks of 4 and an arrow of 1, but needs 4 blocks of 3"));
  EXPECT_TRUE(throws([&] { Lamina::cholesky(exec, other, L); }, "L has 4 blocks of 3"));
  EXPECT_TRUE(throws([&] { Lamina::solve(exec, L, Vector("b", 12), x); }, "b is 12 x 1, but must be 13 x 1"));
  const Vector both("both", 14);
  EXPECT_TRUE(throws(
      [&] { Lamina::solve(exec, L, Kokkos::subview(both, std::pair(0, 13)), Kokkos::subview(both, std::pair(1, 14))); },
      "shares elements with b"));
  EXPECT_TRUE(throws([&] { Q.update_values(exec, x); }, "values has 13 elements"));
  EXPECT_TRUE(throws([&] { other.update_values(exec, x); }, "not made from a sparse matrix"));
  EXPECT_GT(Lamina::log_determinant(exec, L), 0);
  Q.update_values(exec, csr.values());
  EXPECT_TRUE(throws([&] { Lamina::selected_inverse(exec, L); }, "L holds no factor"));
  const auto S = Lamina::selected_inverse_in_place(exec, Lamina::cholesky_in_place(exec, Q));
  EXPECT_TRUE(throws([&] { Lamina::cholesky(exec, Q); }, "overwritten"));
  Q.update_values(exec, csr.values());
  EXPECT_TRUE(throws([&] { Lamina::diagonal(exec, S, x); }, "overwritten"));
  Lamina::cholesky_in_place(exec, Q);
  EXPECT_TRUE(throws([&] { Lamina::log_determinant(exec, L); }, "L holds no factor"));
  Q.zero_values(exec);
  EXPECT_THROW(Lamina::cholesky(exec, Q), Lamina::NotPositiveDefinite);
  EXPECT_EQ(Lamina::log_determinant(exec, Lamina::cholesky(exec, Lamina::BtaMatrix<double>())), 0);
  EXPECT_TRUE(throws([&] { Lamina::BtaMatrix<double>(exec, {1000000, 2000, 0}); }, "cannot allocate"));
}

TEST(BtaHandles, ARealFactorSolvesComplexVectors) {
  const Lamina::BtaShape shape{6, 3, 2};
  const auto csr = matrix_of(shape);
  const Lamina::MultiVector<Kokkos::complex<double>> b(Exec(), "b", 20, 2), x(Exec(), "x", 20, 2);
  Lamina::set_random(Exec(), b, 1);
  Lamina::solve(Exec(), Lamina::cholesky(Exec(), Lamina::BtaMatrix<double>(Exec(), csr, shape)), b, x);
  Lamina::spmv(Exec(), 1, csr, x, -1, b);
  EXPECT_LT(Lamina::norm(Exec(), b, Lamina::Norm::infinity), 1e-14);
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(BtaCuda, AStepCanBeCapturedAndRunsBesideAnother) {
  const Step direct{Exec()};
  direct.queue();
  const Numbers expected = direct.read();
  const Stream streams[2]{};
  const Step steps[2] = {{streams[0].exec}, {streams[1].exec}};
  Kokkos::fence();
  // No warm-up, so the second stream and the handles are made during the capture.
  const Graph graph(streams[0], [&] { steps[0].queue(); });
  for (int i = 0; i < 5; ++i) {
    steps[1].queue();
    graph.run();
  }
  // Only the caller's own stream is waited for.
  ASSERT_EQ(cudaStreamSynchronize(streams[1].stream), cudaSuccess);
  for (const Step& step : steps) EXPECT_TRUE(same(step.read(), expected));
}
#endif

}  // namespace
}  // namespace Testing
