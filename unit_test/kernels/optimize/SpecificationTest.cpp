// What optimize and its options do, on matrices small enough to check by eye.
#include "WrittenOut.hpp"

namespace Specification {

TEST(OptimizeSpecification, EveryFormatGivesTheSameProduct) {
  using Lamina::Format;
  const auto csr = sparse({{2, -1, 0},  //
                           {-1, 2, -1},
                           {0, -1, 2}});
  for (const Format format : {Format::automatic, Format::csr, Format::sell, Format::dia, Format::packed}) {
    const auto A = Lamina::optimize(Exec(), csr, {format});
    const auto y = vector({0, 0, 0});

    Lamina::spmv(Exec(), 1, A, vector({1, 10, 100}), 0, y);
    EXPECT_EQ(list(y), (List<>{-8, -81, 190})) << A.describe();
    EXPECT_EQ(A.format() == format, format != Format::automatic);
  }
}

TEST(OptimizeSpecification, KeepsItsOwnValuesUntilItIsUpdated) {
  const auto csr = sparse({{1, 2},  //
                           {0, 3}});
  const auto A = Lamina::optimize(Exec(), csr);

  csr.update_values(Exec(), vector({10, 20, 30}));
  EXPECT_EQ(list(Lamina::to_csr(Exec(), A).values()), (List<>{1, 2, 3}));

  A.update_values(Exec(), csr);
  EXPECT_EQ(list(Lamina::to_csr(Exec(), A).values()), (List<>{10, 20, 30}));
}

TEST(OptimizeSpecification, FloatStorageRoundsTheValuesButNotTheArithmetic) {
  Lamina::Options options;
  options.float_storage = true;
  const auto A = Lamina::optimize(Exec(), sparse({{0.1, 0}, {0, 1}}), options);
  const auto y = vector({0, 0});

  Lamina::spmv(Exec(), 1, A, vector({1, 0.1}), 0, y);
  EXPECT_EQ(list(y), (List<>{0.1F, 0.1}));
}

TEST(OptimizeSpecification, CompressedValuesTakeAnyUpdate) {
  Lamina::Options options;
  options.compress_values = true;
  const auto A = Lamina::optimize(Exec(), sparse({{1, 1}, {0, 1}}), options);
  const auto y = vector({0, 0});

  A.update_values(Exec(), vector({0.1, 0.2, 0.3}));
  Lamina::spmv(Exec(), 1, A, vector({0, 1}), 0, y);
  EXPECT_EQ(list(y), (List<>{0.2, 0.3}));
}

TEST(OptimizeSpecification, AClaimOfSymmetryIsChecked) {
  Lamina::Options options;
  options.symmetry = Lamina::Symmetry::symmetric;

  EXPECT_NO_THROW(Lamina::optimize(Exec(), sparse({{1, 2}, {2, 1}}), options));
  EXPECT_THROW(Lamina::optimize(Exec(), sparse({{1, 2}, {3, 1}}), options), Lamina::Error);
}

}  // namespace Specification
