// Public matrices, against norms that SciPy computed.
#include "ReferenceTable.hpp"
#include "Subject.hpp"

namespace Testing {
namespace {

double norm_of_product(const Subject& subject, Lamina::Op op, Index length, Index result_length) {
  const Dense x = reference_x(length);
  long double squares = 0;
  for (const Number& value : subject.multiply({op}, x, Dense(result_length, 1)).values) squares += std::norm(value);
  return static_cast<double>(std::sqrt(squares));
}

void check_file(const std::string& folder, const ReferenceRow& listed) {
  const Sparse A = read_sparse(folder + "/" + listed.file);
  ASSERT_EQ((std::vector<Index>{A.rows, A.cols, A.nnz()}), (std::vector<Index>{listed.rows, listed.cols, listed.nnz}));
  for (const Variant& variant : variants()) {
    if (variant.options.float_storage || (variant.is_dia() && listed.diagonals * A.rows > 5000000)) continue;
    const auto subject =
        listed.field == "complex" ? make_subject<ComplexDouble>(variant, A) : make_subject<Double>(variant, A);
    EXPECT_NEAR(norm_of_product(*subject, Lamina::Op::none, A.cols, A.rows), listed.norm_Ax, 1e-12 * listed.norm_Ax)
        << variant.name;
    EXPECT_NEAR(norm_of_product(*subject, Lamina::Op::adjoint, A.rows, A.cols), listed.norm_AHx,
                1e-12 * listed.norm_AHx)
        << variant.name;
  }
}

TEST(RealMatrices, GiveTheirReferenceNormsInEveryFormat) {
  const std::string folder = matrices_folder();
  if (folder.empty()) GTEST_SKIP() << no_matrices;
  const std::vector<ReferenceRow> table = reference_rows(folder, ".mtx");
  EXPECT_FALSE(table.empty());
  for (const ReferenceRow& listed : table) {
    SCOPED_TRACE(listed.file);
    check_file(folder, listed);
  }
}

}  // namespace
}  // namespace Testing
