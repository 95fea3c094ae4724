// Any matrix argument, Kokkos Kernels' CrsMatrix included, as the Stored form or as the source of a conversion.
#pragma once

#include "Lamina_MatrixBase.hpp"
#include "Lamina_Pattern.hpp"

namespace Lamina::Impl {

// Told by its members, so that classes derived from KokkosSparse::CrsMatrix count too. BsrMatrix has the same
// ones, and a block size.
template <class T, class = void>
inline constexpr bool has_crs_arrays = false;
template <class T>
inline constexpr bool has_crs_arrays<T, std::void_t<decltype(T::graph.row_map), decltype(T::values)>> = true;
template <class T, class = void>
inline constexpr bool has_blocks = false;
template <class T>
inline constexpr bool has_blocks<T, std::void_t<decltype(&T::blockDim)>> = true;
template <class T>
inline constexpr bool is_crs = has_crs_arrays<T> && !has_blocks<T>;

template <class T, class = void>
inline constexpr bool is_lamina_matrix = false;
template <class T>
inline constexpr bool is_lamina_matrix<T, std::void_t<decltype(&T::nnz), decltype(&T::bytes)>> = true;

template <class T>
inline constexpr bool is_matrix = is_crs<T> || is_lamina_matrix<T>;

template <class T, class = void>
inline constexpr bool is_csr = is_crs<T>;
template <class T>
inline constexpr bool is_csr<T, std::void_t<decltype(&T::row_map)>> = true;

template <class Matrix>
using ScalarOf = std::remove_const_t<typename Matrix::value_type>;
template <class Matrix>
using OrdinalOf = std::remove_const_t<typename Matrix::ordinal_type>;
template <class Matrix>
using MemoryOf = typename Matrix::memory_space;

// The Device of a result: the default's own name where it is the default, so that `Lamina::Matrix<double>` holds it.
template <class Matrix>
using DeviceOf = std::conditional_t<std::is_same_v<MemoryOf<Matrix>, typename Matrix::execution_space::memory_space>,
                                    typename Matrix::execution_space,
                                    Kokkos::Device<typename Matrix::execution_space, MemoryOf<Matrix>>>;

inline void check_csr_lengths(const char* operation, Index rows, std::size_t offsets, std::size_t entries,
                              std::size_t values) {
  if (static_cast<Index>(offsets) != rows + 1 && !(rows == 0 && offsets == 0)) {
    fail(operation, "row_map has ", offsets, " elements, but ", rows, " rows need ", rows + 1);
  }
  if (entries != values) fail(operation, "there are ", entries, " column indices but ", values, " values");
}

template <class Csr>
Stored<CsrLayout, const Plain<ScalarOf<Csr>>> stored_csr(const Csr& A) {
  static_assert(is_csr<Csr>,
                "Lamina: this takes a CsrMatrix or a KokkosSparse::CrsMatrix; to_csr makes one of any matrix.");
  if constexpr (is_crs<Csr>) {
    check_csr_lengths("CrsMatrix", A.numRows(), A.graph.row_map.extent(0), A.graph.entries.extent(0),
                      A.values.extent(0));
    const auto nnz = static_cast<Index>(A.values.extent(0));
    const Indices row_map = A.graph.row_map.extent(0) == 0 ? Indices{} : Indices::of(A.graph.row_map.data());
    return {CsrLayout::of(A.numRows(), A.numCols(), nnz, row_map, Indices::of(A.graph.entries.data())),
            plain_pointer(A.values.data()), ValueMap::identity(nnz)};
  } else {
    auto stored = A.impl_stored().as_const();
    // To a reader it is its own arrays, whatever it was assembled from.
    stored.map = ValueMap::identity(stored.layout.nnz);
    return stored;
  }
}

// Calls visit(Stored<Layout, const Value>).
template <class Matrix, class Visit>
void visit_matrix(const char* operation, const Matrix& A, const Visit& visit) {
  static_assert(is_matrix<Matrix>,
                "Lamina: the matrix must be one of Lamina's sparse ones, or a KokkosSparse::CrsMatrix.");
  if constexpr (is_csr<Matrix>) {
    visit(stored_csr(A));
  } else {
    A.impl_visit([&](const auto& stored) {
      if constexpr (std::is_same_v<decltype(stored.layout), CooLayout>) {
        if (stored.layout.has_negative) {
          fail(operation, "the triplets have negative indices; assemble them with AssemblyOptions::skip_negative");
        }
      }
      visit(stored.as_const());
    });
  }
}

// What a conversion starts from.
template <class Scalar>
struct Source {
  Pattern pattern;
  Strided<const Scalar> values;  // in the order that pattern.map expects
};

template <class Target, class Exec, class Csr>
Source<Plain<ScalarOf<Csr>>> source_of(const char* operation, const Exec& exec, const Csr& csr) {
  static_assert(std::is_same_v<ScalarOf<Target>, ScalarOf<Csr>> && sizeof(OrdinalOf<Target>) >= sizeof(OrdinalOf<Csr>),
                "Lamina: a conversion keeps the Scalar type, and cannot narrow the Ordinal type.");
  require_reach<Exec, MemoryOf<Csr>>();
  require_reach<Exec, MemoryOf<Target>>();
  const auto A = stored_csr(csr);
  return {canonical_pattern(operation, exec, arena_in<MemoryOf<Target>>(), A.layout), A.all_values()};
}

}  // namespace Lamina::Impl
