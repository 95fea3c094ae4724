// What only a GPU can show of multivectors: streams, graphs, long loops over tiles, and sizes past 2^31.
#include <thread>

#include "CudaStream.hpp"
#include "Subject.hpp"
#include "ToolsEvents.hpp"
#include "VectorCalls.hpp"

namespace Testing {
namespace {

TEST(VectorCuda, GraphsAndOtherStreamsGiveTheSameBits) {
  const VectorCalls direct{Exec()};
  direct.queue_all();
  const Numbers expected = direct.results();
  const Stream streams[2]{};
  const VectorCalls calls[2] = {{streams[0].exec}, {streams[1].exec}};
  Kokkos::fence();
  // No warm-up, so the scratch and the cuBLAS handle are made during the capture.
  const Graph graph(streams[0], [&] { calls[0].queue_all(); });
  graph.run();
  EXPECT_TRUE(same(calls[0].results(), expected));
  std::thread other([&] {
    for (int i = 0; i < 10; ++i) calls[1].queue_all();
  });
  for (int i = 0; i < 10; ++i) graph.run();
  other.join();
  for (const VectorCalls& own : calls) EXPECT_TRUE(same(own.results(), expected));
}

// The suite holds the portable kernels to the plain reference, which would be slow at this length.
template <class Scalar>
void compare_with_portable(Path path, double tolerance) {
  const Exec exec;
  for (const int k : {2, 3, 7, 12, 16, 23, 32, 50, 100}) {
    const Lamina::MultiVector<Scalar> all(exec, "all", 700001, 2 * k);
    const Lamina::MultiVector<Scalar> small[2] = {{exec, "tuned", k, 2 * k + 2}, {exec, "portable", k, 2 * k + 2}};
    const auto V = all.columns(0, k), W = all.columns(k, 2 * k);
    const Kokkos::View<Scalar**> R("R", k, k);
    for (const int which : {0, 1}) {
      take_path(which == 0 ? path : Path::portable);
      Lamina::set_random(exec, all, 5);
      ASSERT_EQ(Lamina::orthonormalize(exec, V, R), k);
      Lamina::set_random(exec, R, 6);
      Lamina::mult(exec, 100, V, R, 1, W);
      Lamina::dot(exec, V, W, small[which].columns(0, k));
      Lamina::orthogonalize(exec, V, W.column(0), small[which].column(2 * k));
      Lamina::dot(exec, V, W.column(0), small[which].column(2 * k + 1));
      Lamina::mult_in_place(exec, W, R);
      Lamina::dot(exec, V, W, small[which].columns(k, 2 * k));
    }
    Lamina::axpby(exec, -1, small[1], 1, small[0]);
    EXPECT_LT(Lamina::norm(exec, small[0], Lamina::Norm::one),
              tolerance * Lamina::norm(exec, small[1], Lamina::Norm::one))
        << k << " columns, path " << static_cast<int>(path);
  }
}

TEST(VectorCuda, LongVectorsAgreeWithThePortableKernels) {
  for (const Path path : {Path::tuned, Path::small_gpu}) {
    compare_with_portable<float>(path, 1e-4);
    compare_with_portable<double>(path, 1e-13);
    compare_with_portable<Kokkos::complex<float>>(path, 1e-4);
    compare_with_portable<Kokkos::complex<double>>(path, 1e-13);
  }
}

TEST(VectorCuda, ARefusedCooperativeLaunchFallsBackOnSeparatePasses) {
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  const Exec exec;
  for (const Path path : {Path::tuned, Path::shared_gpu}) {
    take_path(path);
    const Lamina::MultiVector<double> all(exec, "all", 1 << 18, 2);
    const Kokkos::View<double*> h("h", 1);
    Kokkos::deep_copy(all.column(0), 1.0 / 512);
    Kokkos::deep_copy(all.row_range(0, 1 << 17).column(1), 1.0);
    double length = 0;
    const Events seen =
        record([&] { length = Lamina::orthogonalize(exec, all.columns(0, 1), all.column(1), h).length; });
    EXPECT_EQ(std::count(seen.kernels.begin(), seen.kernels.end(), "Lamina::orthogonalize::cuda_on_chip"), 1);
    EXPECT_EQ(std::count(seen.kernels.begin(), seen.kernels.end(), "Lamina::orthogonalize::cuda") > 0,
              path == Path::shared_gpu);
    EXPECT_EQ(vector_of<double>(h)[0], 256);
    EXPECT_DOUBLE_EQ(length, 256);
  }
}

TEST(VectorCuda, VectorsMayPass2To31Rows) {
  constexpr Index rows = (Index{1} << 31) + 1000;
  std::size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  if (free < 45ULL << 30) GTEST_SKIP() << "this needs 45 GiB on the GPU";
  const Exec exec;
  const Lamina::MultiVector<float, Exec, std::int64_t> all(exec, "all", rows, 3);
  const auto V = all.columns(0, 2);
  const Kokkos::View<float**, Kokkos::LayoutLeft, Kokkos::HostSpace> H("H", 2, 2);
  const auto h = Kokkos::subview(H, Kokkos::ALL, 0);
  for (const Path path : paths()) {
    take_path(path);
    Lamina::scale(exec, 0, all);
    Kokkos::deep_copy(all.row_range(rows - 4, rows).column(0), 0.5F);
    Kokkos::deep_copy(all.row_range(rows - 8, rows - 4).column(1), 0.5F);
    Kokkos::deep_copy(all.row_range(rows - 17, rows).column(2), 1.0F);
    EXPECT_FLOAT_EQ(Lamina::orthogonalize(exec, V, all.column(2), h).length, 3);
    EXPECT_EQ(h(1), 2);
    Kokkos::deep_copy(H, 3.0F);
    Lamina::mult_in_place(exec, V, H);
    Lamina::dot(exec, V, V, H);
    EXPECT_EQ(H(0, 1), 18);
    EXPECT_EQ(Lamina::norm(exec, all, Lamina::Norm::one), 12);
  }
}

}  // namespace
}  // namespace Testing
