// Whatever can be applied to a vector, with its type erased: what an Operator holds.
#pragma once

#include <typeindex>

#include "core/Lamina_Communicator.hpp"
#include "core/impl/Lamina_Elementwise.hpp"
#include "core/impl/Lamina_Staging.hpp"
#include "formats/impl/Lamina_Source.hpp"
#include "kernels/spmv/impl/Lamina_Multiply.hpp"

namespace Lamina::Impl {

// What the checks of a call need to know of its matrix or operator.
struct OperatorInfo {
  Shape shape;
  Footprint values = {};  // which no output may overlap
  Symmetry symmetry = Symmetry::general;
  Communicator communicator = {};
  bool calls_user_code = false;  // which may throw or synchronise

  // Null unless several ranks share it.
  const Ranks* ranks() const { return communicator.impl_others(); }
};

// The product with vectors of V, once for each epilogue, so that an Operator fuses whatever its matrix does.
template <class V>
struct OperatorProducts {
  virtual ~OperatorProducts() = default;

#define LAMINA_PRODUCT(Epilogue, V) \
  virtual void run(const void* exec, const Product<V, Epilogue<V>>& product, const Scratch& scratch) const = 0;
  LAMINA_FOR_EPILOGUES(LAMINA_PRODUCT, V)
#undef LAMINA_PRODUCT
};

template <class Exec, class V, class Multiply>
struct ProductsBy final : OperatorProducts<V> {
  explicit ProductsBy(Multiply multiply) : multiply_(std::move(multiply)) {}

#define LAMINA_PRODUCT(Epilogue, V)                                                                           \
  void run(const void* exec, const Product<V, Epilogue<V>>& product, const Scratch& scratch) const override { \
    multiply_(*static_cast<const Exec*>(exec), product, scratch);                                             \
  }
  LAMINA_FOR_EPILOGUES(LAMINA_PRODUCT, V)
#undef LAMINA_PRODUCT

 private:
  Multiply multiply_;
};

template <class V>
struct AnyOperator {
  OperatorInfo info = {};
  std::type_index space = typeid(void);                      // the type of the instances that it takes
  std::shared_ptr<const OperatorProducts<V>> products = {};  // null if it is 0 x 0

  // Only for a sparse matrix of V. A solver builds its preconditioner from this.
  std::function<void(const void* exec, const Strided<V>& d)> write_diagonal = {};
};

// An Operator, or a factor. Its impl_operator<Exec, V>() gives an AnyOperator<V>.
template <class T, class = void>
inline constexpr bool is_operator = false;
template <class T>
inline constexpr bool is_operator<T, std::void_t<typename T::impl_is_operator>> = true;

// info_of and apply_operator take a matrix of any kind, or an AnyOperator.
template <class Matrix>
OperatorInfo info_of([[maybe_unused]] const char* operation, const Matrix& A) {
  if constexpr (is_distributed<Matrix>) {
    return {{A.rows(), A.cols(), A.nnz()}, {}, Symmetry::general, A.communicator()};
  } else {
    OperatorInfo info;
    visit_matrix(operation, A, [&](const auto& stored) {
      info.shape = stored.layout;
      // An Operator keeps this for longer than the rest would hold.
      if (stored.may_be_rebuilt) return;
      info.values = footprint(stored.all_values());
      if constexpr (decltype(stored.values)::is_half) info.symmetry = stored.values.symmetry;
    });
    return info;
  }
}

template <class V>
const OperatorInfo& info_of(const char* /*operation*/, const AnyOperator<V>& A) {
  return A.info;
}

// Over several ranks, the epilogue's total is only this rank's share.
template <class Exec, class Matrix, class V, class Epilogue>
void apply_operator(const Exec& exec, Op op, const Matrix& A, const Product<V, Epilogue>& product,
                    const Scratch& scratch) {
  if constexpr (is_distributed<Matrix>) {
    A.impl_multiply(exec, op, product, scratch);
  } else {
    visit_matrix("spmv", A, [&](const auto& stored) { multiply(exec, op, stored, product, scratch); });
  }
}

template <class Exec, class V, class Epilogue>
void apply_operator(const Exec& exec, Op /*none*/, const AnyOperator<V>& A, const Product<V, Epilogue>& product,
                    const Scratch& scratch) {
  if (A.products == nullptr) return finish_rows(exec, scratch, product.x, {}, product);
  A.products->run(&exec, product, scratch);
}

template <class Exec, class Matrix, class V>
constexpr auto require_matrix_for() {
  static_assert(is_matrix<Matrix>,
                "Lamina: the matrix must be one of Lamina's sparse ones, or a KokkosSparse::CrsMatrix; optimize "
                "converts a BsrMatrix, and apply takes an Operator.");
  using A = KernelScalar<ScalarOf<Matrix>>;
  static_assert(is_complex<V> || !is_complex<A>, "Lamina: a complex matrix needs complex vectors.");
  static_assert(std::is_same_v<std::common_type_t<Real<A>, Real<V>>, Real<V>>,
                "Lamina: the vectors must have at least the precision of the matrix.");
  require_reach<Exec, MemoryOf<Matrix>>();
}

// A matrix stays as it is, so that a call on it allocates nothing. An operator checks its types itself.
template <class Exec, class V, class Linear>
decltype(auto) as_applicable(const Linear& A) {
  if constexpr (is_operator<Linear>) {
    return A.template impl_operator<Exec, V>();
  } else {
    require_matrix_for<Exec, Linear, V>();
    return (A);
  }
}

// multiply(exec, product, scratch) takes a Product with any epilogue.
template <class Exec, class V, class Multiply>
AnyOperator<V> make_operator(const OperatorInfo& info, Multiply multiply) {
  return {info, typeid(Exec), std::make_shared<ProductsBy<Exec, V, Multiply>>(std::move(multiply))};
}

template <class Exec, class V, class Linear>
AnyOperator<V> operator_of(const char* operation, const Linear& A) {
  if constexpr (is_operator<Linear>) {
    return A.template impl_operator<Exec, V>();
  } else {
    require_matrix_for<Exec, Linear, V>();
    AnyOperator<V> result = make_operator<Exec, V>(info_of(operation, A),
                                                   [A](const Exec& exec, const auto& product, const Scratch& scratch) {
                                                     apply_operator(exec, Op::none, A, product, scratch);
                                                   });
    if constexpr (std::is_same_v<KernelScalar<ScalarOf<Linear>>, V>) {
      result.write_diagonal = [A](const void* exec, const Strided<V>& d) {
        visit_diagonal_block(A, [&](const auto& stored) {
          ValueKernels<Exec, std::decay_t<decltype(stored)>, V>::diagonal(*static_cast<const Exec*>(exec), stored, d);
        });
      };
    }
    return result;
  }
}

// write(exec, scratch, x, y) sets y = op x, for any number of vectors. Epilogues take a pass of their own.
template <class Exec, class V, class Write>
AnyOperator<V> operator_of_function(const OperatorInfo& info, Write write) {
  return make_operator<Exec, V>(info, [write](const Exec& exec, const auto& product, const Scratch& scratch) {
    in_two_passes(exec, scratch, product, [&](const Strided<V>& y) { write(exec, scratch, product.x, y); });
  });
}

// Calls write(x, y) with one contiguous column of each at a time.
template <class Exec, class V>
void for_contiguous_columns(const Exec& exec, const Scratch& scratch, const Strided<const V>& x, const Strided<V>& y,
                            const std::function<void(const V*, V*)>& write) {
  Scratch frame = scratch.nested();
  const bool copies_x = !x.has_contiguous_columns(), copies_y = !y.has_contiguous_columns();
  const auto x_copy = scratch_matrix<V>(frame, copies_x ? x.rows : 0, 1);
  const auto y_copy = scratch_matrix<V>(frame, copies_y ? y.rows : 0, 1);
  for (Index j = 0; j < x.cols; ++j) {
    if (copies_x) copy_elements(exec, x.columns(j, 1), x_copy);
    write(copies_x ? x_copy.data : x.columns(j, 1).data, copies_y ? y_copy.data : y.columns(j, 1).data);
    if (copies_y) copy_elements(exec, y_copy.as_const(), y.columns(j, 1));
  }
}

#define LAMINA_CONTIGUOUS_COLUMNS(V)                                                                                   \
  template void for_contiguous_columns(const DefaultExec&, const Scratch&, const Strided<const V>&, const Strided<V>&, \
                                       const std::function<void(const V*, V*)>&);
LAMINA_FOR_SCALAR_TYPES(extern LAMINA_CONTIGUOUS_COLUMNS)

}  // namespace Lamina::Impl
