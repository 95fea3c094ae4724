// What BtaMatrix and BtaFactor share, and the way from their arguments to the compiled operations.
#pragma once

#include "kernels/bta/impl/Lamina_BtaSteps.hpp"
#include "kernels/multivector/impl/Lamina_VectorArguments.hpp"

namespace Lamina::Impl {

namespace Bases {

// What BtaMatrix and BtaFactor share.
template <class Scalar, class Device, class Ordinal>
class BtaHandle : public MemberTypes<Scalar, Device, Ordinal> {
  static_assert(std::is_floating_point_v<Real<KernelScalar<Scalar>>> && !std::is_const_v<Scalar>,
                "Lamina: a block tridiagonal matrix holds real or complex floating-point numbers, not const.");
  using Storage = BtaStorage<KernelScalar<Scalar>>;

 public:
  /// The block structure.
  BtaShape shape() const { return own_.storage->shape; }
  /// The number of rows.
  Ordinal rows() const { return static_cast<Ordinal>(own_.storage->blocks.rows()); }
  /// The number of columns.
  Ordinal cols() const { return rows(); }
  /// The memory of its dense blocks.
  std::size_t bytes() const { return own_.storage->arena.bytes(); }

  const std::shared_ptr<Storage>& impl_storage() const { return own_.storage; }
  auto impl_same_blocks() const { return std::make_shared<Storage>(*own_.storage); }

 protected:
  BtaHandle() = default;
  explicit BtaHandle(std::shared_ptr<Storage> storage) : own_(Members{std::move(storage)}) {}

  template <class Exec>
  static auto allocate(const char* operation, const Exec& exec, const BtaShape& shape) {
    return std::make_shared<Storage>(operation, arena_in<typename Device::memory_space>(exec), shape);
  }

 private:
  struct Members {
    std::shared_ptr<Storage> storage = std::make_shared<Storage>();
  };

  EmptiedByMove<Members> own_;
};

}  // namespace Bases

// The real and the imaginary parts; real numbers have none of the second.
template <class T>
auto parts_of(const Strided<T>& A) {
  using Value = std::remove_const_t<T>;
  using R = std::conditional_t<std::is_const_v<T>, const Real<Value>, Real<Value>>;
  constexpr int step = is_complex<Value> ? 2 : 1;
  const Strided<R> real{reinterpret_cast<R*>(A.data), A.rows, A.cols, step * A.row_stride, step * A.col_stride};
  Strided<R> imaginary = real.columns(0, is_complex<Value> ? A.cols : 0);
  if (imaginary.size() > 0) ++imaginary.data;
  return std::pair(real, imaginary);
}

template <class Exec, class Handle>
auto& storage_of(const Handle& handle) {
  require_reach<Exec, typename Handle::memory_space>();
  return *handle.impl_storage();
}

// A real factor also takes complex vectors.
template <class T, class V>
using SolveValue = std::conditional_t<!is_complex<T> && is_complex<V>, Complex<T>, T>;

template <class Exec, class T, class V>
void solve_vectors(const Exec& exec, const BtaStorage<T>& L, bool with_factor, const Strided<const V>& in,
                   const Strided<V>& out) {
  if constexpr (std::is_same_v<T, V>) {
    BtaSteps<Exec, T>::solve(exec, L, with_factor, in, out);
  } else {
    BtaSteps<Exec, T>::solve(exec, L, with_factor, parts_of(in).first, parts_of(out).first);
    BtaSteps<Exec, T>::solve(exec, L, with_factor, parts_of(in).second, parts_of(out).second);
  }
}

template <class Exec, class T, class Input, class Output>
void solve_with(const char* operation, const Exec& exec, const BtaStorage<T>& L, bool with_factor, const Input& b,
                const Output& x) {
  using V = SolveValue<T, KernelValue<Output>>;
  const auto in = vectors_input<Exec, V>(b);
  const auto out = vectors_output<Exec, V>(x);
  const char* name = with_factor ? "b" : "z";
  L.require(operation, Content::factor);
  Checks(operation).input(name, in).shape(L.blocks.rows(), in.cols, "a row for each of the matrix");
  Checks checks(operation);
  if (!same_elements(in, out)) checks.input(name, in);
  checks.output("x", out).shape(in.rows, in.cols, "like the input");
  solve_vectors(exec, L, with_factor, in, out);
}

// x = Q^-1 b, with whatever factor L holds at the time.
template <class Exec, class V, class T>
AnyOperator<V> solving_operator(const std::shared_ptr<BtaStorage<T>>& L) {
  static_assert(std::is_same_v<V, SolveValue<T, V>>,
                "Lamina: a factor solves for vectors of its Scalar type, and a real one also for its complex type.");
  const Index rows = L->blocks.rows();
  return operator_of_function<Exec, V>(
      {{rows, rows}, {}, Symmetry::hermitian},
      [L](const Exec& exec, const Scratch& /*scratch*/, const Strided<const V>& b, const Strided<V>& x) {
        L->require("Operator", Content::factor);
        solve_vectors(exec, *L, true, b, x);
      });
}

}  // namespace Lamina::Impl
