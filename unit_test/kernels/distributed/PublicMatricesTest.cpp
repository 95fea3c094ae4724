// Public matrices, against the products and eigenvalues that SciPy computed.
#include "ReferenceTable.hpp"
#include "Shares.hpp"

namespace Testing {
namespace {

template <class Scalar>
double norm_of_product(const Lamina::DistributedMatrix<Scalar>& A, Lamina::Op op) {
  const bool is_plain = op == Lamina::Op::none;
  const Dense x = is_plain ? reference_x(A.cols(), A.first_col()) : reference_x(A.rows(), A.first_row());
  const Lamina::MultiVector<Scalar> y(Exec(), "y", is_plain ? A.rows() : A.cols(), 1);
  Lamina::spmv(Exec(), op, 1, A, view_of<Scalar>(x.values), 0, y.column(0));
  return Lamina::norm(Exec(), y.with_communicator(A.communicator()), Lamina::Norm::two);
}

template <class Scalar>
void check_public_matrix(const std::string& folder, const ReferenceRow& listed) {
  const Exec exec;
  Lamina::ReadOptions options;
  options.petsc_single_precision = listed.is_petsc_single_precision();
  const Lamina::DistributedMatrix<Scalar> A(
      exec, world(), Lamina::read_rows<Scalar>(world(), folder + "/" + listed.file, {}, options));
  EXPECT_EQ((std::vector<Index>{A.global_rows(), A.global_cols(), A.global_nnz()}),
            (std::vector<Index>{listed.rows, listed.cols, listed.nnz}));
  EXPECT_NEAR(norm_of_product(A, Lamina::Op::none), listed.norm_Ax, 1e-12 * listed.norm_Ax);
  EXPECT_NEAR(norm_of_product(A, Lamina::Op::adjoint), listed.norm_AHx, 1e-12 * listed.norm_AHx);
  if (listed.eigenvalues.empty()) return;

  const auto count = static_cast<Index>(listed.eigenvalues.size());
  const std::vector<double> found = Lamina::eigs(exec, A, count, Lamina::End::largest, {1e-10}).values;
  const double size = std::max(std::abs(listed.eigenvalues.front()), std::abs(listed.eigenvalues.back()));
  for (Index i = 0; i < count; ++i) EXPECT_NEAR(found[i], listed.eigenvalues[i], 1e-9 * size);
}

TEST(PublicMatrices, GiveTheirProductsAndEigenvalues) {
  const std::string folder = matrices_folder();
  if (folder.empty()) GTEST_SKIP() << no_matrices;
  int with_eigenvalues = 0;
  for (const ReferenceRow& listed : reference_rows(folder, ".")) {
    SCOPED_TRACE(listed.file);
    listed.field == "complex" ? check_public_matrix<Kokkos::complex<double>>(folder, listed)
                              : check_public_matrix<double>(folder, listed);
    with_eigenvalues += listed.eigenvalues.empty() ? 0 : 1;
  }
  EXPECT_GT(with_eigenvalues, 0);
}

}  // namespace
}  // namespace Testing
