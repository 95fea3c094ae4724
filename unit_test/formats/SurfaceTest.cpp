// What the matrix types show to a program.
#include "OnDevice.hpp"
#include "Patterns.hpp"

// A user's function, with the name and the parameters of an internal one.
namespace User {

template <class T>
T larger(T a, T b) {
  return a.rows() < b.rows() ? b : a;
}

template <class Matrix>
int rows_of_larger(const Matrix& A) {
  return larger(Matrix(), A).rows();
}

}  // namespace User

namespace Testing {
namespace {

static_assert(std::is_same_v<Lamina::CsrMatrix<const double>::value_type, const double>);
static_assert(std::is_same_v<Lamina::CsrMatrix<const double>::non_const_value_type, double>);

TEST(Surface, ArgumentsBringNoInternalFunctionIntoACall) {
  const auto csr = csr_of(banded(6, 6, {0}));
  EXPECT_EQ(User::rows_of_larger(csr), 6);
  EXPECT_EQ(User::rows_of_larger(Lamina::optimize(Exec(), csr)), 6);
  EXPECT_EQ(User::rows_of_larger(Lamina::BtaMatrix<double>(Exec(), {2, 3, 0})), 6);
}

template <template <class...> class Format>
void check_sharing_under_another_name() {
  const Format<double> A(Exec(), csr_of(banded(6, 6, {0})));
  const Format<double, Kokkos::Device<Exec, Exec::memory_space>> same_matrix = A;
  const Numbers values{1, 2, 3, 4, 5, 6};
  same_matrix.update_values(Exec(), view_of<double>(values));
  EXPECT_TRUE(same(vector_of(Lamina::to_csr(Exec(), A).values()), values));
}

TEST(Surface, ADeviceHasSeveralNames) {
  check_sharing_under_another_name<Lamina::SellMatrix>();
  check_sharing_under_another_name<Lamina::DiaMatrix>();
}

}  // namespace
}  // namespace Testing
