// A scalar type and an execution space for which nothing is compiled into the library.
#include <Lamina_Distributed.hpp>
#include <thread>

#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "PlainSystems.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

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

TEST(OtherTypes, ASolverOnAnotherSpace) {
  const Sparse plain = Grid{6, false, true, 0, 1}.matrix();
  const Dense b(36, 1, 1);
  const Kokkos::View<double*, Host> x("x", 36);
  Lamina::SolverOptions options;
  options.preconditioner = Lamina::Preconditioner::ilu;
  const Lamina::Solver solver(Host(), csr_of<double, Host>(plain), options);
  Lamina::solve(Host(), solver, view_of<double, Host>(b.values), x);
  EXPECT_LE(relative_residual(plain, column_of(vector_of(x)), b), 1e-8);
}

TEST(OtherTypes, TwoHostThreadsApplyOneMatrixAtOnce) {
  Random random(7);
  const Sparse plain = scattered(random, 2000, 2000, 0, 9);
  const auto A = csr_of<long, Host>(plain);
  Lamina::Impl::test_switches.gpu_schedule = true;  // lanes then share rows, through the memory of their team
  using HostVector = Kokkos::View<long*, Host>;
  constexpr int repeats = 50;
  const Dense x[2] = {random_dense(random, 2000, 1, false), random_dense(random, 2000, 1, false)};
  const HostVector in[2] = {view_of<long, Host>(x[0].values), view_of<long, Host>(x[1].values)};
  const HostVector out[2] = {HostVector("y", 2000), HostVector("y", 2000)};
  const auto apply = [&](int t) {
    for (int i = 0; i < repeats; ++i) Lamina::spmv(Host(), 1, A, in[t], 1, out[t]);
  };
  std::thread other(apply, 1);
  apply(0);
  other.join();
  for (const int t : {0, 1})
    EXPECT_TRUE(same(vector_of(out[t]), product(Lamina::Op::none, repeats, plain, x[t], 0, x[t]).values));
}

}  // namespace
}  // namespace Testing
