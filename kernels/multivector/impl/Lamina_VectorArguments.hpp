// From the arguments of the operations on multivectors to plain operands, with the checks of their types.
#pragma once

#include "kernels/multivector/Lamina_MultiVector.hpp"
#include "kernels/multivector/impl/Lamina_TallSkinnyKernels.hpp"

namespace Lamina::Impl {

template <class T, class Given>
constexpr auto require_dense_of() {
  static_assert(is_dense<Given>, "Lamina: vectors and their coefficients must be MultiVectors or Kokkos Views.");
  static_assert(rank_of<Given> == 1 || rank_of<Given> == 2,
                "Lamina: vectors and their coefficients must have rank 1 or 2.");
  static_assert(std::is_same_v<KernelValue<Given>, T>,
                "Lamina: vectors and their coefficients must have one scalar type; lengths have its real type.");
  static_assert(std::is_floating_point_v<Real<T>>, "Lamina: vectors hold real or complex floating-point numbers.");
}

template <class Exec, class T, class Given>
Strided<const T> vectors_input(const Given& given) {
  require_dense_of<T, Given>();
  require_reach<Exec, typename Given::memory_space>();
  return strided(given).as_const();
}

template <class Exec, class T, class Given>
Strided<T> vectors_output(const Given& given) {
  static_assert(!std::is_const_v<typename Given::value_type>, "Lamina: an output must not be const.");
  vectors_input<Exec, T>(given);
  return strided(given);
}

template <class Exec, class T, class Given>
StagedOperand<const T> coefficients_input(const Given& given) {
  require_dense_of<T, Given>();
  return staged_operand<Exec, typename Given::memory_space>(strided(given).as_const());
}

template <class Exec, class T, class Given>
StagedOperand<T> coefficients_output(const Given& given) {
  require_dense_of<T, Given>();
  static_assert(!std::is_const_v<typename Given::value_type>, "Lamina: an output must not be const.");
  return staged_operand<Exec, typename Given::memory_space>(strided(given));
}

// A rank-1 output with an element for each column.
template <class Exec, class T, class Given>
StagedOperand<T> list_output(const Given& given) {
  static_assert(rank_of<Given> == 1, "Lamina: a result for each column goes into a View of rank 1.");
  return coefficients_output<Exec, T>(given);
}

template <class Exec, class Given>
Basis<KernelValue<Given>> basis_of(const Given& given) {
  static_assert(is_multivector<Given> || (is_view<Given> && rank_of<Given> == 1),
                "Lamina: the first operand of a reduction must be a MultiVector, which holds the inner product, or a "
                "single vector; `Lamina::MultiVector V(view)` wraps a View.");
  const auto V = vectors_input<Exec, KernelValue<Given>>(given);
  if constexpr (is_multivector<Given>) {
    return given.impl_basis();
  } else {
    return {V};
  }
}

template <class Given>
Given on_this_rank(const Given& given) {
  if constexpr (is_multivector<Given>) {
    return given.with_communicator({});
  } else {
    return given;
  }
}

// For an operation whose first operand is V. It spans V's ranks, and those of a distributed inner product.
template <class Given>
CollectiveCall collective_call([[maybe_unused]] const Given& V) {
  if constexpr (is_multivector<Given>) {
    const auto basis = V.impl_basis();
    return CollectiveCall(basis.ranks, basis.B != nullptr ? basis.B->info.ranks() : nullptr);
  } else {
    return CollectiveCall(nullptr);
  }
}

// alpha or beta of an axpby, as given: one of the lists, or else the single one.
template <class T>
struct ColumnFactors {
  Coefficient<T> single;
  StagedOperand<const T> list = {};
  StagedOperand<const Real<T>> real_list = {};  // for complex vectors
};

template <class Exec, class T, class Given>
ColumnFactors<T> column_factors(const char* operation, const char* name, const Given& given, const Strided<T>& output) {
  if constexpr (is_view<Given>) {
    if constexpr (rank_of<Given> == 1) {
      ColumnFactors<T> factors;
      if constexpr (std::is_same_v<KernelValue<Given>, T>) {
        factors.list = coefficients_input<Exec, T>(given);
      } else {
        factors.real_list = coefficients_input<Exec, Real<T>>(given);
      }
      Checks(operation)
          .output("vector", output)
          .input(name, strided(given))
          .shape(output.cols, 1, "one for each column");
      return factors;
    } else {
      return {coefficient<Exec>(operation, name, given, output)};
    }
  } else {
    return {coefficient<Exec>(operation, name, given, output)};
  }
}

template <class Exec, class T, class Given>
Strided<T> single_vector(const Given& w) {
  static_assert(rank_of<Given> == 1, "Lamina: orthogonalize takes a vector w of rank 1; orthonormalize takes a block.");
  return vectors_output<Exec, T>(w);
}

// A communicator on the second operand alone would go unnoticed, and leave each rank with its own share.
template <class Exec, class Vectors, class Other>
Basis<KernelValue<Vectors>> basis_against(const char* operation, const Vectors& V, [[maybe_unused]] const Other& W) {
  const auto basis = basis_of<Exec>(V);
  if constexpr (is_multivector<Other>) {
    if (W.impl_basis().ranks != nullptr && basis.ranks == nullptr)
      fail(operation, "W has a communicator but V, whose communicator counts, has none");
  }
  return basis;
}

}  // namespace Lamina::Impl
