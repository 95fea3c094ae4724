// From the arguments of the operations on multivectors to plain operands, with the checks of their types.
#pragma once

#include "Lamina_MultiVector.hpp"
#include "Lamina_Tall.hpp"

namespace Lamina::Impl {

template <class T, class Given>
constexpr void require_dense_of() {
  static_assert(is_dense<Given>, "Lamina: vectors and their coefficients must be MultiVectors or Kokkos Views.");
  static_assert(rank_of<Given> == 1 || rank_of<Given> == 2,
                "Lamina: vectors and their coefficients must have rank 1 or 2.");
  static_assert(std::is_same_v<PlainValue<Given>, T>,
                "Lamina: vectors and their coefficients must have one scalar type; lengths have its real type.");
  static_assert(std::is_floating_point_v<Real<T>>, "Lamina: vectors hold real or complex floating-point numbers.");
}

template <class Exec, class T, class Given>
Strided<const T> tall_input(const Given& given) {
  require_dense_of<T, Given>();
  require_reach<Exec, typename Given::memory_space>();
  return strided(given).as_const();
}

template <class Exec, class T, class Given>
Strided<T> tall_output(const Given& given) {
  static_assert(!std::is_const_v<typename Given::value_type>, "Lamina: an output must not be const.");
  tall_input<Exec, T>(given);
  return strided(given);
}

template <class Exec, class T, class Given>
Small<const T> coefficients_input(const Given& given) {
  require_dense_of<T, Given>();
  return small_input<Exec>(given);
}

template <class Exec, class T, class Given>
Small<T> coefficients_output(const Given& given) {
  require_dense_of<T, Given>();
  return small_output<Exec>(given);
}

// A rank-1 output with an element for each column.
template <class Exec, class T, class Given>
Small<T> list_output(const Given& given) {
  static_assert(rank_of<Given> == 1, "Lamina: a result for each column goes into a View of rank 1.");
  return coefficients_output<Exec, T>(given);
}

template <class Exec, class Given>
Basis<PlainValue<Given>> basis_of(const Given& given) {
  static_assert(is_multivector<Given> || (is_view<Given> && rank_of<Given> == 1),
                "Lamina: the first operand of a reduction must be a MultiVector, which holds the inner product, or a "
                "single vector; `Lamina::MultiVector V(view)` wraps a View.");
  const auto V = tall_input<Exec, PlainValue<Given>>(given);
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
    return CollectiveCall(basis.ranks, basis.B != nullptr ? basis.B->ranks : nullptr);
  } else {
    return CollectiveCall(nullptr);
  }
}

// alpha or beta of an axpby, as given: one of the lists, or else the single one.
template <class T>
struct ColumnFactors {
  Coefficient<T> single;
  Small<const T> list = {};
  Small<const Real<T>> real_list = {};  // for complex vectors
};

template <class Exec, class T, class Given>
ColumnFactors<T> column_factors(const char* operation, const char* name, const Given& given, const Strided<T>& output) {
  if constexpr (is_view<Given>) {
    if constexpr (rank_of<Given> == 1) {
      ColumnFactors<T> factors;
      if constexpr (std::is_same_v<PlainValue<Given>, T>) {
        factors.list = small_input<Exec>(given);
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

}  // namespace Lamina::Impl
