// Public matrices, against log-determinants that SciPy computed.
#include "BtaSubject.hpp"
#include "ReferenceTable.hpp"

namespace Testing {
namespace {

TEST(RealMatrices, GiveTheirLogDeterminantsInBlocksAsWideAsTheirBand) {
  const std::string folder = matrices_folder();
  if (folder.empty()) GTEST_SKIP() << no_matrices;
  int count = 0;
  for (const ReferenceRow& listed : reference_rows(folder, ".mtx")) {
    if (!listed.log_determinant) continue;
    SCOPED_TRACE(listed.file);
    const Sparse A = with_narrow_band(read_sparse(folder + "/" + listed.file));
    const std::vector<Index> rows = A.row_indices();
    Index band = 1;
    for (Index e = 0; e < A.nnz(); ++e) band = std::max(band, rows[e] - A.columns[e]);
    const Lamina::BtaShape shape{band, A.rows / band, A.rows % band};
    const VectorSubject& like = subject_in_double(listed.field == "complex");
    const double expected = *listed.log_determinant;
    const auto bta = make_bta(like, A, shape);
    bta->factor(Room::in_place);
    EXPECT_NEAR(bta->log_determinant(), expected, 1e-11 * std::abs(expected));
    EXPECT_NEAR(streaming_log_determinant(like, A, shape), expected, 1e-11 * std::abs(expected));
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace Testing
