// Public matrices, against log-determinants that SciPy computed.
#include <fstream>

#include "BtaSubject.hpp"

namespace Testing {
namespace {

TEST(RealMatrices, GiveTheirLogDeterminantsInBlocksAsWideAsTheirBand) {
  const std::string folder = matrices_folder();
  if (folder.empty()) GTEST_SKIP() << "there is no folder of public matrices";
  std::ifstream table(folder + "/reference.tsv");
  int count = 0;
  for (std::string line; std::getline(table, line);) {
    const std::string file = line.substr(0, line.find('\t')), last = line.substr(line.rfind('\t') + 1);
    if (file.find(".mtx") == std::string::npos || last == "-") continue;
    const Sparse A = with_narrow_band(read_sparse((folder + "/").append(file)));
    const std::vector<Index> rows = A.row_indices();
    Index band = 1;
    for (Index e = 0; e < A.nnz(); ++e) band = std::max(band, rows[e] - A.columns[e]);
    const Lamina::BtaShape shape{band, A.rows / band, A.rows % band};
    const VectorSubject& like = *vector_subjects()[line.find("complex") == std::string::npos ? 1 : 3];
    const double expected = std::stod(last);
    const auto bta = make_bta(like, A, shape);
    bta->factor(Room::in_place);
    EXPECT_NEAR(bta->log_determinant(), expected, 1e-11 * std::abs(expected)) << file;
    EXPECT_NEAR(streaming_log_determinant(like, A, shape), expected, 1e-11 * std::abs(expected)) << file;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace Testing
