/// \file
/// One type for everything that can be applied to a vector, and the calls that take it.
#pragma once

#include "kernels/spmv/Lamina_Spmv.hpp"

namespace Lamina {

/// What is known of an Operator that a function defines.
struct OperatorOptions {
  /// The ranks over which its vectors are distributed. Calls that apply it are then collective.
  Communicator communicator = {};

  /// A claim, which is not checked.
  Symmetry symmetry = Symmetry::general;
};

/// A linear map on vectors of the type Scalar: a sparse matrix, a factor, or a function. It runs on instances of its
/// Device's execution space. It is a handle, which shares what it was made from.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace>
class Operator {
  using V = Impl::KernelScalar<Scalar>;
  static_assert(std::is_floating_point_v<Impl::Real<V>> && !std::is_const_v<Scalar>,
                "Lamina: an Operator acts on real or complex floating-point numbers, not const.");

 public:
  using value_type = Scalar;                                                            ///< of the vectors
  using execution_space = typename Device::execution_space;                             ///< that of the Device
  using memory_space = typename Device::memory_space;                                   ///< that of the Device
  using device_type = Kokkos::Device<execution_space, memory_space>;                    ///< both spaces
  using input = Kokkos::View<const Scalar*, execution_space, Kokkos::MemoryUnmanaged>;  ///< a function's x
  using output = Kokkos::View<Scalar*, execution_space, Kokkos::MemoryUnmanaged>;       ///< a function's y
  using function_type = std::function<void(const execution_space&, input, output)>;     ///< sets y = op x
  using impl_is_operator = void;

  /// A 0 x 0 operator.
  Operator() = default;

  /// Shares `source`, and sees updates of its values. A sparse matrix or a KokkosSparse::CrsMatrix multiplies, and a
  /// BtaFactor solves.
  template <class Source, std::enable_if_t<Impl::is_matrix<Source> || Impl::is_operator<Source>, int> = 0>
  Operator(const Source& source) : any_(Impl::operator_of<execution_space, V>("Operator", source)) {}

  /// Wraps `function(exec, x, y)`, which must set y = op x with work on `exec`. It gets one vector at a time, as
  /// contiguous Views of `cols` and `rows` elements that it must not keep. It may call Lamina. Throws Error for a
  /// negative size, an empty function, or a claim of symmetry where `rows` is not `cols`.
  Operator(std::int64_t rows, std::int64_t cols, function_type function, const OperatorOptions& options = {}) {
    using namespace Impl;
    if (rows < 0 || cols < 0) fail("Operator", "the size ", rows, " x ", cols, " is negative");
    if (!function) fail("Operator", "the function is empty");
    if (options.symmetry != Symmetry::general && rows != cols)
      fail("Operator", "a claim of symmetry needs a square operator, but this one is ", rows, " x ", cols);
    const auto write = [function = std::move(function)](const execution_space& exec, const Scratch& scratch,
                                                        const Strided<const V>& x, const Strided<V>& y) {
      for_contiguous_columns<execution_space, V>(exec, scratch, x, y, [&](const V* from, V* to) {
        function(exec, input(reinterpret_cast<const Scalar*>(from), x.rows),
                 output(reinterpret_cast<Scalar*>(to), y.rows));
      });
    };
    any_ = operator_of_function<execution_space, V>({{rows, cols}, {}, options.symmetry, options.communicator, true},
                                                    write);
  }

  /// The length of y = op x on this rank.
  std::int64_t rows() const { return any_.info.shape.rows; }
  /// The length of x on this rank.
  std::int64_t cols() const { return any_.info.shape.cols; }

  /// The ranks over which its vectors are distributed; by default, this process alone.
  const Communicator& communicator() const { return any_.info.communicator; }

  /// The symmetry that is known without a test: that of a matrix in half storage, of a factor, or of a function's
  /// options. It is Symmetry::general for anything else. That includes a DistributedMatrix, whose claim is checked
  /// only on each rank's own block.
  Symmetry symmetry() const { return any_.info.symmetry; }

  template <class Exec, class Value>
  const Impl::AnyOperator<V>& impl_operator() const {
    static_assert(std::is_same_v<Value, V>, "Lamina: an Operator takes vectors of its own Scalar type.");
    static_assert(std::is_same_v<Exec, execution_space>,
                  "Lamina: an Operator needs an instance of its Device's execution space.");
    return any_;
  }

 private:
  Impl::EmptiedByMove<Impl::AnyOperator<V>> any_;
};

// Many programs have an apply or a residual of their own that takes Lamina's types. Argument-dependent lookup ignores
// the using-directive below, so such a call cannot end up here.
/// \cond
namespace QualifiedOnly {
/// \endcond

/// y = op x, where `op` is an Operator or anything that converts to one. x and y are Views of rank 1, or MultiVectors
/// or Views of rank 2 with a vector in each column. Throws Error if their shapes do not fit, or if they overlap.
///
/// It only queues work, unless `op` is a matrix on several ranks or a function that synchronises.
template <class Exec, class Linear, class X, class Y>
void apply(const Exec& exec, const Linear& op, const X& x, const Y& y) {
  using namespace Impl;
  using V = KernelValue<Y>;
  require_vector_types<Exec, X, Y, Y>();
  const auto& A = as_applicable<Exec, V>(op);
  const OperatorInfo& info = info_of("apply", A);
  const CollectiveCall call(info.ranks());
  const auto product = plain_product(strided(x).as_const(), strided(y));
  check_product("apply", Op::none, info, product.x, "y", product.epilogue.y, "y", product.epilogue.z);
  apply_operator(exec, Op::none, A, product, scratch_of(exec));
}

/// r = b - A x and norm = |r|, in one pass where the format of A allows. A is an Operator or anything that converts to
/// one. The vectors are Views of rank 1, such as `V.column(j)`, and r may be b. The 2-norm spans the ranks of A, and is
/// safe from overflow and underflow. It goes to a variable or a rank-0 View of the vectors' real type.
///
/// On one rank, it does not synchronise if `norm` is a View that `exec` can access. Throws Error if the shapes do not
/// fit, or if an output overlaps another operand.
template <class Exec, class Linear, class X, class B, class R, class Result>
void residual(const Exec& exec, const Linear& A, const X& x, const B& b, const R& r, Result&& norm) {
  using namespace Impl;
  using V = KernelValue<R>;
  require_vector_types<Exec, X, B, R>();
  static_assert(rank_of<X> == 1 && rank_of<B> == 1 && rank_of<R> == 1,
                "Lamina: residual takes rank-1 Views; V.column(j) gives one of a MultiVector.");
  const auto& linear = as_applicable<Exec, V>(A);
  const OperatorInfo& info = info_of("residual", linear);
  const CollectiveCall call(info.ranks());
  const auto target = staged_result<Exec, Real<V>>("residual", norm);
  const NamedOperand named = named_operand("norm", target);
  Product<V, Residual<V>> product{strided(x).as_const(), {strided(b).as_const(), strided(r)}};
  check_product("residual", Op::none, info, product.x, "b", product.epilogue.b, "r", product.epilogue.z, &named);
  Scratch scratch = scratch_of(exec);
  product.total = scratch.get<Squares<Real<V>>>(1);
  apply_operator(exec, Op::none, linear, product, scratch);
  add_total_over_ranks("residual", exec, scratch, info.ranks(), product.total);
  store_norm(exec, scratch, product.total, target);
}

/// \cond
}  // namespace QualifiedOnly
using namespace QualifiedOnly;
/// \endcond

}  // namespace Lamina
