// Waiting, allocation, labels and reproducibility of the multivector operations, and their accuracy at length.
#include "NewProcess.hpp"
#include "OnDevice.hpp"
#include "PlainDense.hpp"
#include "Subject.hpp"
#include "ToolsEvents.hpp"
#include "VectorCalls.hpp"

namespace Testing {
namespace {

TEST(VectorPromises, OperationsRepeatTheirBitsAndDoNotAllocateAgain) {
  for (const Path path : paths()) {
    take_path(path);
    const VectorCalls calls{Exec()};
    const Events first = record([&] { calls.queue_all(); });
    const Numbers results = calls.results();
    const Events again = record([&] { calls.queue_all(); });
    EXPECT_TRUE(same(calls.results(), results));
    expect_no_allocation(again);
    expect_labelled(first);
    LAMINA_SKIP_UNLESS(tools_see_kernels());
    const auto is_tuned = [](const std::string& label) {
      return label == "Lamina::orthogonalize::simd" || label == "Lamina::orthogonalize::cuda";
    };
    EXPECT_EQ(std::any_of(again.kernels.begin(), again.kernels.end(), is_tuned), path < Path::portable);
  }
}

TEST(VectorPromises, OperationsDoNotWait) {
  LAMINA_SKIP_UNLESS(tools_see_fences());
  for (const Path path : paths()) {
    take_path(path);
    const VectorCalls calls{Exec()};
    calls.queue_all();
    expect_no_fence(record([&] { calls.queue_all(); }));
  }
}

TEST(VectorPromises, OrthonormalizeDoesNotAllocateAgainAndIsFastWhereItCanBe) {
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  const Lamina::MultiVector<double> W(Exec(), "W", 1000, 6);
  const Kokkos::View<double**, Kokkos::HostSpace> R("R", 6, 6);
  for (const bool is_deficient : {false, true}) {
    const auto run = [&] {
      Lamina::set_random(Exec(), W, 1);
      if (is_deficient) Lamina::copy(Exec(), W.column(0), W.column(4));
      EXPECT_EQ(Lamina::orthonormalize(Exec(), W, R), is_deficient ? 5 : 6);
    };
    run();
    const Events seen = record(run);
    expect_no_allocation(seen);
    EXPECT_EQ(std::count(seen.kernels.begin(), seen.kernels.end(), "Lamina::orthonormalize::factor"),
              is_deficient ? 1 : 2);
  }
}

// Long enough for several chunks of rows, and for every block of threads to take several tiles.
Index rows_of_several_chunks() { return default_space_is_host() ? 8000 : 500000; }

TEST(VectorPromises, MultInPlaceIsRightOverSeveralChunks) {
  const Lamina::MultiVector<double> V(Exec(), "V", 2 * rows_of_several_chunks() + 77, 40), W(Exec(), "W", V.rows(), 40);
  const Kokkos::View<double**> Q("Q", 40, 40);
  Lamina::set_random(Exec(), Q, 2);
  for (const Path path : paths()) {
    take_path(path);
    Lamina::set_random(Exec(), V, 1);
    Lamina::mult(Exec(), 1, V, Q, 0, W);
    Lamina::mult_in_place(Exec(), V, Q);
    Lamina::axpby(Exec(), 1, V, -1, W);
    EXPECT_LT(Lamina::norm(Exec(), W, Lamina::Norm::infinity), 1e-12);
  }
}

TEST(VectorPromisesDeathTest, MultInPlaceNeedsNoMoreScratchForLongerVectors) {
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  for (const Path path : paths()) {
    check_in_new_process([&] {
      take_path(path);
      const Index rows = rows_of_several_chunks();
      const Lamina::MultiVector<double> V(Exec(), "V", 2 * rows + 77, 40);
      const Kokkos::View<double**> Q("Q", 40, 40);
      Lamina::mult_in_place(Exec(), V.row_range(0, rows), Q);
      expect_no_allocation(record([&] { Lamina::mult_in_place(Exec(), V, Q); }));
    });
  }
}

// Equal entries are the worst case for a long sum: its rounding errors all have one sign.
TEST(VectorPromises, LongVectorsComeOutOrthonormal) {
  const Index rows = default_space_is_cuda() ? 4000003 : 1000003;
  for (const int cols : default_space_is_cuda() ? std::vector{3, 32, 64} : std::vector{3}) {
    const Lamina::MultiVector<double> W(Exec(), "W", rows, cols);
    const Kokkos::View<double**> R("R", cols, cols);
    for (const Path path : {Path::tuned, Path::portable}) {
      take_path(path);
      for (const bool is_deficient : {false, true}) {
        Lamina::set_random(Exec(), W, 1);
        Kokkos::deep_copy(W.column(0), 0.1);
        if (is_deficient) Kokkos::deep_copy(W.column(1), 0.7);
        EXPECT_EQ(Lamina::orthonormalize(Exec(), W, R), is_deficient ? cols - 1 : cols);
        const auto Q = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), W.columns(0, 2).view());
        long double square = 0, product = 0;
        for (Index start = 0; start < rows; start += 1000) {
          long double own[2] = {};
          for (const double *q = Q.data() + start, *end = Q.data() + std::min(rows, start + 1000); q < end; ++q)
            own[0] += *q * *q, own[1] += *q * q[rows];
          square += own[0], product += own[1];
        }
        EXPECT_LT(std::abs(square - 1) + std::abs(product), 1e-13) << cols;
      }
    }
  }
}

}  // namespace
}  // namespace Testing
