// What kind of matrix an argument is. Kokkos Kernels' types are told by their members, so that classes derived from
// them count too, and so that their headers need not exist.
#pragma once

#include "core/impl/Lamina_Views.hpp"
#include "formats/csr/impl/Lamina_CsrLayout.hpp"
#include "formats/impl/Lamina_Values.hpp"

namespace Lamina::Impl {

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
template <class T>
inline constexpr bool is_bsr = has_crs_arrays<T>&& has_blocks<T>;

// A BsrMatrix stores block after block. The BlockCrsMatrix of Kokkos Kernels 3 stores whole rows across the blocks.
template <class T, class = void>
inline constexpr bool stores_whole_rows = false;
template <class T>
inline constexpr bool
    stores_whole_rows<T, std::void_t<decltype(std::declval<const T&>().block_row_Const(0).full_row_in_block_row(0))>> =
        true;

template <class T, class = void>
inline constexpr bool is_matrix = is_crs<T>;
template <class T>
inline constexpr bool is_matrix<T, std::void_t<decltype(&T::nnz), decltype(&T::bytes)>> = true;

template <class T, class = void>
inline constexpr bool is_csr = is_crs<T>;
template <class T>
inline constexpr bool is_csr<T, std::void_t<decltype(&T::row_map)>> = true;

// Whether its values lie in a View of its own, in the order of its index arrays: CSR, COO and BSR.
template <class T, class = void>
inline constexpr bool has_value_array = has_crs_arrays<T>;
template <class T>
inline constexpr bool has_value_array<T, std::void_t<decltype(&T::impl_key)>> = true;

template <class T, class = void>
inline constexpr bool is_distributed = false;
template <class T>
inline constexpr bool is_distributed<T, std::void_t<decltype(&T::global_rows)>> = true;

template <class Matrix>
using ScalarOf = std::remove_const_t<typename Matrix::value_type>;
template <class Matrix>
using OrdinalOf = std::remove_const_t<typename Matrix::ordinal_type>;
template <class Matrix>
using MemoryOf = typename Matrix::memory_space;

// A layout with a plain array of a user's scalar type.
template <class Layout, class Scalar>
using StoredArray = StoredMatrix<Layout, ValueArray<KernelScalar<std::remove_const_t<Scalar>>>>;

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

template <class Matrix>
Index block_size_of([[maybe_unused]] const Matrix& A) {
  if constexpr (is_bsr<Matrix>) {
    return A.blockDim();
  } else {
    return 1;
  }
}

// The shape of a matrix whose entries are square blocks, counted in single rows, columns and values.
inline Shape in_points(const Shape& blocks, Index size) {
  return {blocks.rows * size, blocks.cols * size, blocks.nnz * size * size};
}

inline bool same_shape(const Shape& a, const Shape& b) {
  return a.rows == b.rows && a.cols == b.cols && a.nnz == b.nnz;
}

// The index arrays of a CrsMatrix, or those of a BsrMatrix's blocks. Only their lengths are checked.
template <class Matrix>
CsrLayout graph_of(const Matrix& A) {
  const char* const name = is_bsr<Matrix> ? "BsrMatrix" : "CrsMatrix";
  const Index size = block_size_of(A);
  const std::size_t entries = A.graph.entries.extent(0);
  if (size < 1) fail(name, "the block size is ", size);
  if (is_bsr<Matrix> && A.values.extent(0) != entries * size * size)
    fail(name, "there are ", entries, " blocks of ", size, " x ", size, " but ", A.values.extent(0), " values");
  check_csr_lengths(name, A.numRows(), A.graph.row_map.extent(0), entries, A.values.extent(0) / (size * size));
  const Indices row_map = A.graph.row_map.extent(0) == 0 ? Indices{} : Indices::of(A.graph.row_map.data());
  return CsrLayout::of(A.numRows(), A.numCols(), static_cast<Index>(entries), row_map,
                       Indices::of(A.graph.entries.data()));
}

template <class Matrix>
auto value_array_of(const Matrix& A) {
  if constexpr (has_crs_arrays<Matrix>) {
    return A.values;
  } else {
    return A.values();
  }
}

}  // namespace Lamina::Impl
