// A scalar type and an execution space for which nothing is compiled into the library.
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

}  // namespace
}  // namespace Testing
