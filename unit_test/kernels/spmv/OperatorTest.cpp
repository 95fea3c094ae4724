// Operators that are not plain matrices: functions, factors and empty ones. ProductTest.cpp covers every format.
#include "Patterns.hpp"
#include "PlacedVectors.hpp"
#include "PlainDense.hpp"
#include "ToolsEvents.hpp"

namespace Testing {
namespace {

template <class Scalar>
struct Operators : testing::Test {
  using Linear = Lamina::Operator<Scalar>;
  using Real = Lamina::Impl::Real<Lamina::Impl::KernelScalar<Scalar>>;
  static constexpr bool complex = !std::is_arithmetic_v<Scalar>;

  Exec exec;
  Random random{3};

  // A function that calls Lamina. The adjoint needs scratch of its own, beside that of the call around it.
  static Linear function_for(const Sparse& A) {
    const auto adjoint = csr_of<Scalar>(transposed(A, Lamina::Op::adjoint));
    return {A.rows, A.cols, [=](const Exec& instance, typename Linear::input x, typename Linear::output y) {
              Lamina::spmv(instance, Lamina::Op::adjoint, 2, adjoint, x, 0, y);
              Lamina::scale(instance, 0.5, y);
            }};
  }

  Sparse matrix(Index rows, Index cols) {
    Sparse A = scattered(random, rows, cols, 0, 5);
    A.values = random_numbers(random, A.nnz(), complex);
    return A;
  }
};

using OperatorScalars = testing::Types<double, Kokkos::complex<float>>;
TYPED_TEST_SUITE(Operators, OperatorScalars, );

TYPED_TEST(Operators, AFunctionTakesVectorsInAnyPlacement) {
  const Sparse A = this->matrix(70, 45);
  const auto op = this->function_for(A);
  EXPECT_EQ(std::pair(op.rows(), op.cols()), std::pair(A.rows, A.cols));
  for (const auto placement : {Placement::left, Placement::right, Placement::padded_left, Placement::strided}) {
    for (const Index count : {0, 1, 3}) {
      const Dense x = random_dense(this->random, A.cols, count, this->complex), unread(A.rows, count, NAN);
      const PlacedVectors<TypeParam> in(x, placement), out(unread, placement);
      Lamina::apply(this->exec, op, in.rank_2(), out.rank_2());
      EXPECT_TRUE(same(out.read(), product(Lamina::Op::none, 1, A, x, 0, unread)));
    }
    const Dense x = random_dense(this->random, A.cols, 1, this->complex);
    const Dense b = random_dense(this->random, A.rows, 1, this->complex);
    const Dense expected = product(Lamina::Op::none, -1, A, x, 1, b);
    const PlacedVectors<TypeParam> in(x, placement), out(b, placement);
    typename TestFixture::Real norm = -1;
    Lamina::residual(this->exec, op, in.rank_1(), out.rank_1(), out.rank_1(), norm);
    EXPECT_TRUE(same(out.read(), expected));
    EXPECT_FLOAT_EQ(norm, std::sqrt(inner(expected, nullptr, expected)(0).real()));
  }
}

TYPED_TEST(Operators, AFunctionServesAsAnInnerProduct) {
  const Sparse B = inner_product_matrix(50, this->complex);
  const Dense V = random_dense(this->random, 50, 3, this->complex);
  const PlacedVectors<TypeParam> placed(V, Placement::right), gram(Dense(3, 3), Placement::left);
  const auto with_B = Lamina::MultiVector<TypeParam>(placed.rank_2()).with_inner_product(this->function_for(B));
  Lamina::dot(this->exec, with_B, with_B, gram.rank_2());
  EXPECT_TRUE(same(gram.read(), inner(V, &B, V)));
}

TYPED_TEST(Operators, AFunctionGoesIntoSpmvDot) {
  const Sparse A = this->matrix(50, 50);
  const Dense x = random_dense(this->random, 50, 1, this->complex);
  const PlacedVectors<TypeParam> in(x, Placement::strided), out(Dense(50, 1, NAN), Placement::left);
  TypeParam dot = 99;
  Lamina::spmv_dot(this->exec, this->function_for(A), in.rank_1(), out.rank_1(), dot);
  EXPECT_TRUE(same(out.read(), product(Lamina::Op::none, 1, A, x, 0, x)));
  EXPECT_EQ(converted<Number>(dot), inner(x, &A, x)(0));
}

TYPED_TEST(Operators, AFactorSolvesWithItsLatestValues) {
  using R = typename TestFixture::Real;
  Sparse A = banded(6, 6, {0});
  A.values = {1, 4, 16, 4, 1, 64};
  const auto csr = csr_of<R>(A);
  const Lamina::BtaMatrix<R> Q(this->exec, csr, {2, 3, 0});
  const Lamina::BtaFactor<R> L(this->exec, Q.shape());
  const typename TestFixture::Linear inverse = L;
  EXPECT_EQ(inverse.symmetry(), Lamina::Symmetry::hermitian);
  const Dense x = random_dense(this->random, 6, 2, this->complex);
  const PlacedVectors<TypeParam> b(product(Lamina::Op::none, 1, A, x, 0, x), Placement::left);
  const PlacedVectors<TypeParam> found(Dense(6, 2, NAN), Placement::right);
  EXPECT_THROW(Lamina::apply(this->exec, inverse, b.rank_2(), found.rank_2()), Lamina::Error);
  Lamina::cholesky(this->exec, Q, L);
  Lamina::apply(this->exec, inverse, b.rank_2(), found.rank_2());
  EXPECT_TRUE(same(found.read(), x));
  R norm = -1;
  Lamina::residual(this->exec, L, b.rank_1(), found.rank_1(), found.rank_1(), norm);
  EXPECT_EQ(norm, 0);
}

using OperatorInDouble = Operators<double>;
static_assert(!std::is_constructible_v<Lamina::Operator<double>, Lamina::MultiVector<double>>);

TEST_F(OperatorInDouble, SharesItsMatrixAndKnowsOnlyCheckedSymmetry) {
  Lamina::Options options;
  options.format = Lamina::Format::dia;
  options.symmetry = Lamina::Symmetry::symmetric;
  const auto csr = csr_of(inner_product_matrix(40, false));
  const auto half = Lamina::optimize(exec, csr, options);
  const Linear op = half;
  EXPECT_EQ(op.symmetry(), Lamina::Symmetry::symmetric);
  EXPECT_EQ(Linear(csr).symmetry(), Lamina::Symmetry::general);
  half.zero_values(exec);
  const auto x = view_of<double>(Numbers(40, 1)), y = view_of<double>(Numbers(40, 7));
  Lamina::apply(exec, op, x, y);
  EXPECT_TRUE(same(vector_of(y), Numbers(40, 0)));
}

TEST_F(OperatorInDouble, IsEmptyByDefaultAndAfterAMove) {
  std::vector<Linear> operators{Linear(), function_for(matrix(5, 5))};
  const Linear taken = std::move(operators[1]);
  EXPECT_EQ(taken.rows(), 5);
  const Kokkos::View<double*> none, five("five", 5), more("more", 5);
  for (const Linear& op : operators) {
    double norm = -1;
    Lamina::residual(exec, op, none, none, none, norm);
    EXPECT_EQ(norm, 0);
    EXPECT_TRUE(throws([&] { Lamina::apply(exec, op, five, more); }, "0 x 0"));
  }
}

TEST_F(OperatorInDouble, RefusesBadArgumentsBeforeItWrites) {
  const auto csr = csr_of(banded(4, 4, {0}));
  const Linear op = csr;
  const auto x = view_of<double>(Numbers(4, 1)), y = view_of<double>(Numbers(4, 7)),
             longer = view_of<double>(Numbers(5));
  const auto nothing = [](const Exec&, const Linear::input&, const Linear::output&) {};
  double norm = 0;
  EXPECT_TRUE(throws([&] { Lamina::apply(exec, op, longer, y); }, "apply: x has 5 rows, but needs 4"));
  EXPECT_TRUE(throws([&] { Lamina::apply(exec, op, y, y); }, "apply: the output y"));
  EXPECT_TRUE(throws([&] { Lamina::apply(exec, op, x, csr.values()); }, "the matrix's values"));
  EXPECT_TRUE(throws([&] { Lamina::residual(exec, op, x, longer, y, norm); }, "residual: b has 5 rows"));
  EXPECT_TRUE(throws([&] { Lamina::residual(exec, op, y, x, y, norm); }, "residual: the output r"));
  EXPECT_TRUE(throws([&] { Lamina::residual(exec, op, x, y, y, Kokkos::subview(x, 1)); }, "the output norm"));
  EXPECT_TRUE(throws([&] { Linear(-1, 4, nothing); }, "-1 x 4 is negative"));
  EXPECT_TRUE(throws([&] { Linear(4, 4, nullptr); }, "the function is empty"));
  EXPECT_TRUE(throws([&] { Linear(4, 5, nothing, {{}, Lamina::Symmetry::symmetric}); }, "square"));
  EXPECT_TRUE(same(vector_of(y), Numbers(4, 7)));
}

TEST_F(OperatorInDouble, AFunctionNeitherAllocatesAgainNorWaits) {
  const Linear op = function_for(matrix(3000, 3000));
  const PlacedVectors<double> x(Dense(3000, 1, 1), Placement::strided), r(Dense(3000, 1, 1), Placement::strided);
  const Kokkos::View<double> norm("norm");
  const auto call = [&] { Lamina::residual(exec, op, x.rank_1(), r.rank_1(), r.rank_1(), norm); };
  call();
  const Events seen = record(call);
  expect_no_allocation(seen);
  expect_no_fence(seen);
}

TEST_F(OperatorInDouble, AResidualIsFusedOnTheFormatsThatOptimizePicks) {
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  const auto csr = csr_of(banded(3000, 3000, {-1, 0, 1}));
  const Kokkos::View<double*> x("x", 3000), r("r", 3000);
  for (const auto format : {Lamina::Format::dia, Lamina::Format::packed, Lamina::Format::csr, Lamina::Format::sell}) {
    Lamina::Options options;
    options.format = format;
    const Linear op = Lamina::optimize(exec, csr, options);
    double norm = 0;
    const Events seen = record([&] { Lamina::residual(exec, op, x, r, r, norm); });
    EXPECT_EQ(std::count(seen.kernels.begin(), seen.kernels.end(), "Lamina::spmv::epilogue"),
              format == Lamina::Format::sell ? 1 : 0);
  }
}

// A program's own functions, which Lamina's would equal or beat in overload resolution.
template <class Space, class Matrix, class X, class Y>
int apply(const Space& /*exec*/, const Matrix& /*A*/, const X& /*x*/, const Y& /*y*/) {
  return 1;
}
using ConstVector = Kokkos::View<const double*>;
int residual(const Exec& /*exec*/, const Lamina::CsrMatrix<double>& /*A*/, const ConstVector& /*x*/,
             const ConstVector& /*b*/, const ConstVector& /*r*/, double& /*norm*/) {
  return 2;
}

TEST(OperatorNames, LeaveAProgramItsOwnApplyAndResidual) {
  const Lamina::CsrMatrix<double> A;
  const Kokkos::View<double*> x;
  double norm = 0;
  EXPECT_EQ(apply(Exec(), A, x, x), 1);
  EXPECT_EQ(residual(Exec(), A, x, x, x, norm), 2);
}

}  // namespace
}  // namespace Testing
