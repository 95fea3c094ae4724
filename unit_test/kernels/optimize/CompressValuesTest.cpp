// What Options::compress_values saves, and what the handles of a matrix see when an update rebuilds it.
#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "Subject.hpp"

namespace Testing {
namespace {

using Lamina::Format;

Lamina::Options compressing(Format format = Format::automatic) {
  Lamina::Options options;
  options.format = format;
  options.compress_values = true;
  return options;
}

Sparse stencil_of_ones() { return banded(20000, 20000, {-900, -30, -1, 0, 1, 30, 900}); }

Sparse with_distinct_values(Sparse A) {
  for (Index e = 0; e < A.nnz(); ++e) A.values[e] = static_cast<double>(e);
  return A;
}

TEST(CompressValues, LeavesTwoBytesOfARowOfAStencil) {
  const auto A = Lamina::optimize(Exec(), csr_of(stencil_of_ones()), compressing());
  EXPECT_GE(A.bytes_read(), 2U * 20000);
  EXPECT_LT(A.bytes_read(), 2.1 * 20000);
  EXPECT_LT(A.bytes(), Lamina::optimize(Exec(), csr_of(stencil_of_ones())).bytes() / 4);
}

TEST(CompressValues, LeavesABitOfAConstant) {
  take_path(Path::gpu_schedule);
  Random random(1);
  const auto csr = csr_of(with_lengths(random, 5000, std::vector<Index>(3200, 6)));
  const auto saved = static_cast<double>(Lamina::optimize(Exec(), csr, {Format::packed}).bytes_read() -
                                         Lamina::optimize(Exec(), csr, compressing(Format::packed)).bytes_read());
  EXPECT_NEAR(saved / (3200 * 6), 8 - 1.0 / 8, 0.01);
}

TEST(CompressValues, ChangesNothingWhereNoValueRepeats) {
  const auto csr = csr_of(with_distinct_values(stencil_of_ones()));
  for (const Format format : {Format::dia, Format::packed, Format::sell, Format::csr})
    EXPECT_EQ(Lamina::optimize(Exec(), csr, compressing(format)).describe(),
              Lamina::optimize(Exec(), csr, {format}).describe());
}

TEST(CompressValues, ChangesNoChoiceOfFormatWhereNoValueRepeats) {
  Random random(3);
  const auto csr = csr_of(with_distinct_values(with_lengths(random, 500, std::vector<Index>(500, 20))));
  EXPECT_EQ(Lamina::optimize(Exec(), csr, compressing()).describe(), Lamina::optimize(Exec(), csr).describe());
}

TEST(CompressValues, GivesTheSameBitsAsAnArray) {
  Random random(2);
  Sparse plain = stencil_of_ones();
  const std::vector<Index> rows = plain.row_indices();
  for (Index e = 0; e < plain.nnz(); ++e) plain.values[e] = 1 / static_cast<double>(1000 + plain.columns[e] - rows[e]);
  const auto x = view_of<double>(random_numbers(random, plain.cols, false));
  const auto product_with = [&](const Lamina::Options& options) {
    const Kokkos::View<double*> y("y", plain.rows);
    Lamina::spmv(Exec(), 1, Lamina::optimize(Exec(), csr_of(plain), options), x, 0, y);
    return vector_of(y);
  };
  take_path(Path::gpu_schedule);
  for (const Format format : {Format::dia, Format::packed})
    EXPECT_TRUE(same(product_with(compressing(format)), product_with({format})));
}

TEST(CompressValues, AnUpdateReachesOperatorsCopiesAndTransposes) {
  const Exec exec;
  const Sparse ones = stencil_of_ones(), distinct = with_distinct_values(ones);
  const auto csr = csr_of(ones);
  const auto A = Lamina::optimize(exec, csr, compressing());
  const Lamina::Matrix<double, Kokkos::Device<Exec, Exec::memory_space>> other_name = A;
  const Lamina::Operator<double> op(A);
  const Lamina::Matrix<double, Kokkos::HostSpace> on_host(exec, A);
  const auto At = Lamina::transpose(exec, A);
  const std::size_t bytes = A.bytes();
  const Dense x(ones.cols, 1, 1);
  const Kokkos::View<double*> y("y", ones.rows);
  for (const Sparse& plain : {distinct, ones}) {
    csr.update_values(exec, view_of<double>(plain.values));
    other_name.update_values(exec, csr);
    on_host.update_values(Kokkos::DefaultHostExecutionSpace(), A);
    At.update_values(exec, A);
    Lamina::apply(exec, op, view_of<double>(x.values), y);
    EXPECT_TRUE(same(vector_of(y), product(Lamina::Op::none, 1, plain, x, 0, x).values));
    EXPECT_TRUE(same(sparse_of(Lamina::to_csr(exec, Lamina::Matrix<double>(exec, on_host))), plain));
    EXPECT_TRUE(same(sparse_of(Lamina::to_csr(exec, At)), transposed(plain, Lamina::Op::transpose)));
  }
  EXPECT_EQ(A.bytes(), bytes);
}

TEST(CompressValues, ARefusedUpdateKeepsTheTable) {
  const auto A = Lamina::optimize(Exec(), csr_of(stencil_of_ones()), compressing());
  EXPECT_TRUE(throws([&] { A.update_values(Exec(), view_of<double>(Numbers(5))); }, "values has 5 elements"));
  EXPECT_TRUE(same(sparse_of(Lamina::to_csr(Exec(), A)), stencil_of_ones()));
}

}  // namespace
}  // namespace Testing
