// A scalar type and an execution space for which nothing is compiled into the library.
#include <thread>

#include "OnDevice.hpp"
#include "Patterns.hpp"

namespace Testing {
namespace {

#ifdef KOKKOS_ENABLE_SERIAL
using Host = Kokkos::Serial;
#else
using Host = Kokkos::DefaultHostExecutionSpace;
#endif

TEST(OtherTypes, IntegersMultiplyOnAnotherSpace) {
  const Host exec;
  Random random(6);
  Sparse plain = scattered(random, 90, 40, 0, 9);
  plain.values = random_numbers(random, plain.nnz(), false);
  const Dense x = random_dense(random, 40, 1, false);
  const Kokkos::View<long*, Host> y("y", 90);
  Lamina::spmv(exec, 2, Lamina::SellMatrix<long, Host>(exec, csr_of<long, Host>(plain)), view_of<long, Host>(x.values),
               0, y);
  EXPECT_TRUE(same(vector_of(y), product(Lamina::Op::none, 2, plain, x, 0, Dense(90, 1)).values));
}

TEST(OtherTypes, TwoHostThreadsApplyOneMatrixAtOnce) {
  Random random(7);
  const Sparse plain = scattered(random, 2000, 2000, 0, 9);
  const auto A = csr_of<long, Host>(plain);
  Lamina::Impl::force_gpu_schedule = true;  // lanes then share rows, through the memory of their team
  const auto apply = [&](const Dense& x) {
    const auto in = view_of<long, Host>(x.values);
    const Kokkos::View<long*, Host> y("y", 2000);
    return std::pair(y, [&A, in, y] {
      for (int i = 0; i < 50; ++i) Lamina::spmv(Host(), 1, A, in, 1, y);
    });
  };
  const Dense x[2] = {random_dense(random, 2000, 1, false), random_dense(random, 2000, 1, false)};
  const auto first = apply(x[0]);
  const auto second = apply(x[1]);
  std::thread other(second.second);
  first.second();
  other.join();
  EXPECT_TRUE(same(vector_of(first.first), product(Lamina::Op::none, 50, plain, x[0], 0, x[0]).values));
  EXPECT_TRUE(same(vector_of(second.first), product(Lamina::Op::none, 50, plain, x[1], 0, x[1]).values));
}

}  // namespace
}  // namespace Testing
