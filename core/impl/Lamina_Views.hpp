// From the caller's Views and scalars to the plain types that kernels take.
#pragma once

#include <complex>

#include "core/impl/Lamina_Coefficient.hpp"
#include "core/impl/Lamina_Overlap.hpp"
#include "core/impl/Lamina_Spaces.hpp"

namespace Lamina::Impl {

template <class T>
struct KernelScalarOf {
  using type = T;
};
template <class R>
struct KernelScalarOf<Kokkos::complex<R>> {
  using type = Complex<R>;
};
template <class R>
struct KernelScalarOf<std::complex<R>> {
  using type = Complex<R>;
};
template <class T>
struct KernelScalarOf<const T> {
  using type = const typename KernelScalarOf<T>::type;
};

template <class T>
using KernelScalar = typename KernelScalarOf<T>::type;

template <class View>
using KernelValue = KernelScalar<typename View::non_const_value_type>;

template <class T>
KernelScalar<T>* kernel_pointer(T* data) {
  return reinterpret_cast<KernelScalar<T>*>(data);
}

template <class T>
KernelScalar<T> kernel_value(const T& a) {
  if constexpr (is_complex<KernelScalar<T>>) {
    return {a.real(), a.imag()};
  } else {
    return a;
  }
}

template <class T, class = void>
inline constexpr bool is_multivector = false;
template <class T>
inline constexpr bool is_multivector<T, std::void_t<decltype(&T::without_inner_product)>> = true;

// A MultiVector has a View's rank and member types, so that the same checks serve both.
template <class T>
inline constexpr bool is_dense = is_view<T> || is_multivector<T>;

// A MultiVector goes with a View of rank 1 if it has one column, which only a check at run time can tell.
template <class A, class B>
inline constexpr bool ranks_agree = rank_of<A> == rank_of<B> || is_multivector<A> || is_multivector<B>;

template <class View, std::enable_if_t<!is_multivector<View>, int> = 0>
Strided<KernelScalar<typename View::value_type>> strided(const View& view) {
  static_assert(rank_of<View> <= 2, "Lamina: a View must have rank 2 or less.");
  Strided<KernelScalar<typename View::value_type>> result{kernel_pointer(view.data()), 1, 1, 0, 0};
  if constexpr (rank_of<View> >= 1) {
    result.rows = static_cast<Index>(view.extent(0));
    result.row_stride = static_cast<Index>(view.stride(0));
  }
  if constexpr (rank_of<View> == 2) {
    result.cols = static_cast<Index>(view.extent(1));
    result.col_stride = static_cast<Index>(view.stride(1));
  }
  return result;
}

template <class Vectors, std::enable_if_t<is_multivector<Vectors>, int> = 0>
Strided<KernelScalar<typename Vectors::value_type>> strided(const Vectors& vectors) {
  return strided(vectors.impl_elements());
}

template <class Exec, class V, class Given>
Coefficient<V> coefficient(const char* operation, const char* name, const Given& given,
                           [[maybe_unused]] const Strided<V>& output) {
  if constexpr (is_view<Given>) {
    static_assert(rank_of<Given> == 0, "Lamina: alpha and beta must be numbers or rank-0 Views.");
    if (given.data() == nullptr) fail(operation, name, " is a View that has not been allocated");
    if constexpr (reaches<Exec, typename Given::memory_space>) {
      using T = KernelValue<Given>;
      static_assert(std::is_same_v<T, V> || std::is_same_v<T, Real<V>>,
                    "Lamina: a View for alpha or beta must hold the vectors' scalar type, or its real type.");
      check_disjoint(operation, "vector", output, name, strided(given));
      return {V{}, reinterpret_cast<const Real<V>*>(given.data()), is_complex<T>};
    } else {
      require_reach<Kokkos::DefaultHostExecutionSpace, typename Given::memory_space>();
      return coefficient<Exec>(operation, name, given(), output);
    }
  } else {
    static_assert(
        std::is_arithmetic_v<Given> || (is_complex<KernelScalar<Given>> && is_complex<V>),
        "Lamina: alpha and beta must be numbers or rank-0 Views, and can be complex only with complex vectors.");
    return {convert<V>(kernel_value(given))};
  }
}

// Uninitialised, and on the instance's GPU.
template <class View, class Exec, class... Extents>
View uninitialized_view(const Exec& exec, const std::string& label, Extents... extents) {
  const auto memory = memory_on<typename View::memory_space>(device_of(exec));
  return View(Kokkos::view_alloc(memory, Kokkos::WithoutInitializing, label), static_cast<std::size_t>(extents)...);
}

template <class View, class Exec = typename View::execution_space>
View allocate_view(const char* label, Index size, const Exec& exec = {}) {
  try {
    return uninitialized_view<View>(exec, label, size);
  } catch (const std::exception& error) {
    throw Error(text(label, ": cannot allocate ", size, " items: ", error.what()));
  }
}

// One of the arrays that a CsrMatrix or CooMatrix wraps. An array of const indices is aliased, since Kokkos has no
// portable cast that removes const, and `owners` keeps it alive.
template <class Array, class View>
Array wrap_array(const char* operation, const char* name, const View& view,
                 std::vector<std::shared_ptr<void>>& owners) {
  static_assert(is_view<View> && rank_of<View> == 1, "Lamina: a matrix wraps rank-1 Views.");
  static_assert(std::is_same_v<typename View::non_const_value_type, typename Array::non_const_value_type>,
                "Lamina: the Views that a matrix wraps must hold its Scalar, Ordinal and Offset types; name those in "
                "the matrix's template arguments.");
  static_assert(std::is_assignable_v<typename Array::value_type*&, typename View::value_type*> ||
                    std::is_integral_v<typename View::value_type>,
                "Lamina: to wrap const values, give the matrix a const Scalar type.");
  static_assert(std::is_same_v<typename View::memory_space, typename Array::memory_space>,
                "Lamina: the Views that a matrix wraps must lie in the memory space of its Device.");
  if (view.extent(0) > 1 && view.stride(0) != 1) {
    fail(operation, name, " has stride ", view.stride(0), ", but a matrix can only wrap contiguous Views");
  }
  if constexpr (std::is_assignable_v<typename Array::value_type*&, typename View::value_type*>) {
    if (view.stride(0) == 1) return view;
  }
  owners.push_back(std::make_shared<View>(view));
  return Array(const_cast<typename Array::value_type*>(view.data()), view.extent(0));
}

}  // namespace Lamina::Impl
