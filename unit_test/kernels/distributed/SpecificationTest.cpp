// What a DistributedMatrix does on one process, which needs no MPI, on matrices small enough to check by eye.
#include <Lamina_Distributed.hpp>

#include "WrittenOut.hpp"

namespace Specification {

TEST(DistributedSpecification, OneProcessOwnsTheWholeMatrix) {
  const auto my_rows = sparse({{1, 0, 2},  //
                               {0, 3, 0}});
  const Lamina::DistributedMatrix<double> A(Exec(), Lamina::Communicator(), my_rows);

  EXPECT_EQ(A.communicator().size(), 1);
  EXPECT_EQ(A.first_row(), 0);
  EXPECT_EQ((List<int>{A.rows(), A.cols()}), (List<int>{2, 3}));
  EXPECT_EQ((List<std::int64_t>{A.global_rows(), A.global_cols(), A.global_nnz()}), (List<std::int64_t>{2, 3, 3}));
}

TEST(DistributedSpecification, ProductsAreThoseOfAnyMatrix) {
  const auto my_rows = sparse({{1, 2},  //
                               {0, 3}});
  const Lamina::DistributedMatrix<double> A(Exec(), Lamina::Communicator(), my_rows);
  const auto x = vector({1, 10}), y = vector({0, 0});
  double x_A_x = 0;

  Lamina::spmv_dot(Exec(), A, x, y, x_A_x);
  EXPECT_EQ(list(y), (List<>{21, 30}));
  EXPECT_EQ(x_A_x, 321);

  Lamina::spmv(Exec(), Lamina::Op::transpose, 1, A, x, 0, y);
  EXPECT_EQ(list(y), (List<>{1, 32}));
}

TEST(DistributedSpecification, NewValuesComeFromTheRanksOwnRows) {
  const auto my_rows = sparse({{1, 2},  //
                               {0, 3}});
  const Lamina::DistributedMatrix<double> A(Exec(), Lamina::Communicator(), my_rows);
  const auto d = vector({0, 0});

  my_rows.update_values(Exec(), vector({10, 20, 30}));
  A.update_values(Exec(), my_rows);
  Lamina::diagonal(Exec(), A, d);
  EXPECT_EQ(list(d), (List<>{10, 30}));
}

TEST(DistributedSpecification, LocalDotsAndAllReduceMakeADot) {
  const auto V = dense({{1, 2}, {3, 4}}).with_communicator(Lamina::Communicator());
  const auto h = vector({0, 0});

  Lamina::dot_local(Exec(), V, vector({1, 10}), h);
  Lamina::all_reduce(Exec(), V.communicator(), h);
  EXPECT_EQ(list(h), (List<>{31, 42}));
}

}  // namespace Specification
