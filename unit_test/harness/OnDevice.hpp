// Between the plain reference's arrays and Views.
#pragma once

#include <Lamina.hpp>

#include "Plain.hpp"

namespace Testing {

using Exec = Kokkos::DefaultExecutionSpace;

template <class T, class From>
T converted(const From& from) {
  if constexpr (std::is_same_v<From, Number> && std::is_arithmetic_v<T>) {
    return static_cast<T>(from.real());
  } else if constexpr (std::is_same_v<From, Number> || (std::is_same_v<T, Number> && !std::is_arithmetic_v<From>)) {
    return T(static_cast<typename T::value_type>(from.real()), static_cast<typename T::value_type>(from.imag()));
  } else {
    return static_cast<T>(from);
  }
}

template <class T, class Space = Exec, class From>
Kokkos::View<T*, Space> view_of(const std::vector<From>& from) {
  std::vector<T> own;
  own.reserve(from.size());
  for (const From& item : from) own.push_back(converted<T>(item));
  Kokkos::View<T*, Space> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("test")), own.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(own.data(), own.size()));
  return view;
}

template <class T = Number, class View>
std::vector<T> vector_of(const View& view) {
  std::vector<typename View::non_const_value_type> own(view.extent(0));
  Kokkos::deep_copy(Kokkos::View<typename View::non_const_value_type*, Kokkos::HostSpace>(own.data(), own.size()),
                    view);
  std::vector<T> result;
  result.reserve(own.size());
  for (const auto& item : own) result.push_back(converted<T>(item));
  return result;
}

template <class Scalar = double, class Space = Exec, class Ordinal = int, class Offset = std::int64_t>
Lamina::CsrMatrix<Scalar, Space, Ordinal, Offset> csr_of(const Sparse& A) {
  return {A.rows, A.cols, view_of<Offset, Space>(A.row_map), view_of<Ordinal, Space>(A.columns),
          view_of<Scalar, Space>(A.values)};
}

template <class Csr>
Sparse sparse_of(const Csr& csr) {
  return {"",
          csr.rows(),
          csr.cols(),
          vector_of<Index>(csr.row_map()),
          vector_of<Index>(csr.entries()),
          vector_of(csr.values())};
}

}  // namespace Testing
