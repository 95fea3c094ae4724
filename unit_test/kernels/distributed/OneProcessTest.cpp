// The distributed names on a default Communicator: all that a build without MPI has. A build with MPI must not call it
// here, as this program never starts it.
#include <unistd.h>

#include <Lamina_Distributed.hpp>

#include "PlacedVectors.hpp"
#include "PlainDense.hpp"

namespace Testing {
namespace {

struct OneProcess : testing::Test {
  static constexpr Index n = 20;
  Exec exec;
  Lamina::Communicator alone;
  Random random{1};
  Sparse plain = inner_product_matrix(n, false);
  Dense v = random_dense(random, n, 1, false);
  PlacedVectors<double> x{v, Placement::left}, y{Dense(n, 1), Placement::left};
};

TEST_F(OneProcess, IsTheOnlyRank) {
  EXPECT_EQ(std::pair(alone.rank(), alone.size()), std::pair(0, 1));
  double sum = 3;
  Lamina::all_reduce(exec, alone, sum);
  Lamina::all_reduce(exec, alone, x.rank_2());
  EXPECT_EQ(sum, 3);
  EXPECT_TRUE(same(x.read(), v));
  const auto fail = [] { throw std::out_of_range("its own exception"); };
  EXPECT_THROW(Lamina::all_or_none(alone, fail), std::out_of_range);
}

TEST_F(OneProcess, LocalReductionsAreTheWholeOnes) {
  const auto V = Lamina::MultiVector<double>(x.rank_2()).with_communicator(alone);
  const PlacedVectors<double> whole(Dense(1, 1), Placement::left), local(Dense(1, 1), Placement::left);
  EXPECT_EQ(V.communicator().size(), 1);
  Lamina::dot(exec, V, x.rank_2(), whole.rank_2());
  Lamina::dot_local(exec, V, x.rank_2(), local.rank_2());
  EXPECT_TRUE(same(whole.read(), inner(v, nullptr, v)));
  EXPECT_TRUE(same(local.read(), inner(v, nullptr, v)));
  EXPECT_DOUBLE_EQ(Lamina::norm(exec, V, Lamina::Norm::two), length_of(v, nullptr));
  EXPECT_DOUBLE_EQ(Lamina::norm_local(exec, V, Lamina::Norm::two), length_of(v, nullptr));
}

TEST_F(OneProcess, ReadsAndMultipliesTheWholeMatrix) {
  const std::string path = testing::TempDir() + "lamina_alone_" + std::to_string(getpid()) + ".mtx";
  Lamina::write_matrix(path, csr_of(plain));
  const auto my_rows = Lamina::read_rows<double>(alone, path);
  std::remove(path.c_str());
  const Lamina::DistributedMatrix<double> A(exec, alone, my_rows);
  EXPECT_EQ(
      (std::vector<Index>{A.rows(), A.global_rows(), A.global_cols(), A.global_nnz(), A.first_row(), A.first_col()}),
      (std::vector<Index>{n, n, n, plain.nnz(), 0, 0}));

  double dot = 0;
  Lamina::spmv_dot(exec, A, x.rank_1(), y.rank_1(), dot);
  EXPECT_EQ(dot, inner(v, &plain, v)(0).real());
  const auto V = Lamina::MultiVector<double>(x.rank_2()).with_inner_product(A);
  EXPECT_DOUBLE_EQ(Lamina::norm(exec, V, Lamina::Norm::two), std::sqrt(dot));

  plain.values = random_numbers(random, plain.nnz(), false);
  A.update_values(exec, view_of<double>(plain.values));
  Lamina::spmv(exec, Lamina::Op::transpose, 2, A, x.rank_1(), 0, y.rank_1());
  EXPECT_TRUE(same(y.read(), product(Lamina::Op::transpose, 2, plain, v, 0, v)));
  Lamina::diagonal(exec, A, y.rank_1());
  EXPECT_TRUE(same(y.read().values, diagonal_of(plain)));
}

}  // namespace
}  // namespace Testing
