/// Utilities on dense Views and MultiVectors of any layout, real or complex. A View of rank 1 counts as one column.
/// Lamina.hpp does not include this header.
#pragma once

#include "Lamina_StrictArithmetic.hpp"

LAMINA_BEGIN_STRICT_ARITHMETIC
#include "Lamina_BtaShape.hpp"
#include "Lamina_CsrMatrix.hpp"
#include "Lamina_DenseValues.hpp"
#include "Lamina_MirrorTiles.hpp"
#include "Lamina_VectorArguments.hpp"

namespace Lamina {
namespace Impl {

template <class Exec, class Dense>
Strided<PlainValue<Dense>> changed(const char* operation, const Dense& A) {
  const auto elements = tall_output<Exec, PlainValue<Dense>>(A);
  check_distinct_elements(operation, "A", elements);
  return elements;
}

template <class Exec, class Dense>
Strided<PlainValue<Dense>> changed_square(const char* operation, const Dense& A) {
  const auto elements = changed<Exec>(operation, A);
  if (elements.rows != elements.cols) fail(operation, "A must be square, but is ", elements.rows, " x ", elements.cols);
  return elements;
}

template <class Exec, class Input, class Output>
void transpose_into(const char* operation, const Exec& exec, const Input& A, const Output& B, bool conjugates) {
  const auto from = tall_input<Exec, PlainValue<Output>>(A);
  const auto to = tall_output<Exec, PlainValue<Output>>(B);
  Checks(operation).input("A", from).output("B", to).shape(from.cols, from.rows, "the transpose of A");
  transpose_elements(exec, from, to, conjugates);
}

template <class Exec, class Csr, class Block>
auto window_source(const char* operation, const Csr& A, const Block& block) {
  require_reach<Exec, MemoryOf<Csr>>();
  const auto source = stored_csr(A);
  Checks(operation)
      .input("the matrix's values", source.all_values())
      .output("block", tall_output<Exec, Plain<ScalarOf<Csr>>>(block));
  return source;
}

}  // namespace Impl

/// B = A^T, out of place.
template <class Exec, class Input, class Output, std::enable_if_t<Impl::is_dense<Input>, int> = 0>
void transpose(const Exec& exec, const Input& A, const Output& B) {
  Impl::transpose_into("transpose", exec, A, B, false);
}

/// B = A^H, out of place.
template <class Exec, class Input, class Output>
void adjoint(const Exec& exec, const Input& A, const Output& B) {
  Impl::transpose_into("adjoint", exec, A, B, true);
}

/// Ones on the diagonal and zeros elsewhere. A need not be square.
template <class Exec, class Dense>
void set_identity(const Exec& exec, const Dense& A) {
  Impl::assign("Lamina::set_identity", exec, Impl::changed<Exec>("set_identity", A),
               Impl::IdentityValue<Impl::PlainValue<Dense>>{});
}

/// Zeros all above the diagonal.
template <class Exec, class Dense>
void zero_upper(const Exec& exec, const Dense& A) {
  using namespace Impl;
  zero_above_diagonal(exec, changed<Exec>("zero_upper", A));
}

/// A = (A + A^H) / 2.
template <class Exec, class Dense>
void make_hermitian(const Exec& exec, const Dense& A) {
  Impl::mirror_elements<Impl::HermitianPart>("Lamina::make_hermitian", exec,
                                             Impl::changed_square<Exec>("make_hermitian", A));
}

/// Makes A = -A^H from its upper triangle. The diagonal keeps only its imaginary part.
template <class Exec, class Dense>
void make_skew_hermitian(const Exec& exec, const Dense& A) {
  Impl::mirror_elements<Impl::SkewFromUpper>("Lamina::make_skew_hermitian", exec,
                                             Impl::changed_square<Exec>("make_skew_hermitian", A));
}

/// Drops the imaginary part of the diagonal.
template <class Exec, class Dense>
void make_diagonal_real(const Exec& exec, const Dense& A) {
  using namespace Impl;
  using T = PlainValue<Dense>;
  const auto all = changed<Exec>("make_diagonal_real", A);
  const Strided<T> diagonal{all.data, smaller(all.rows, all.cols), 1, all.row_stride + all.col_stride, 0};
  assign("Lamina::make_diagonal_real", exec, diagonal, RealPartValue<T, T>{diagonal.as_const()});
}

/// Z = A, from real numbers to complex ones of the same precision.
template <class Exec, class Input, class Output>
void to_complex(const Exec& exec, const Input& A, const Output& Z) {
  using namespace Impl;
  using T = PlainValue<Output>;
  static_assert(is_complex<T> && std::is_same_v<PlainValue<Input>, Real<T>>,
                "Lamina: to_complex takes a real input, and a complex output of the same precision.");
  const auto from = tall_input<Exec, Real<T>>(A);
  const auto to = tall_output<Exec, T>(Z);
  Checks("to_complex").input("A", from).output("Z", to).shape(from.rows, from.cols, "like A");
  assign("Lamina::to_complex", exec, to, RealPartValue<T, Real<T>>{from});
}

/// Replaces each element by its complex conjugate.
template <class Exec, class Dense>
void conjugate_in_place(const Exec& exec, const Dense& A) {
  const auto out = Impl::changed<Exec>("conjugate_in_place", A);
  if constexpr (Impl::is_complex<Impl::PlainValue<Dense>>) Impl::copy_elements(exec, out.as_const(), out, true);
}

/// Replaces each element by the natural logarithm of its real part, as for the diagonal of a Cholesky factor.
template <class Exec, class Dense>
void log_in_place(const Exec& exec, const Dense& A) {
  const auto out = Impl::changed<Exec>("log_in_place", A);
  Impl::assign("Lamina::log_in_place", exec, out, Impl::LogValue<Impl::PlainValue<Dense>>{out.as_const()});
}

/// Options of gather.
struct GatherOptions {
  /// The index of the source's first row.
  std::int64_t offset = 0;
  /// Whether to wait for a check of the indices, which throws. Without it, an index outside the source gives NaN.
  bool check = true;
};

/// destination(i) = source(index(i) - offset); for rank 2, whole rows.
template <class Exec, class Input, class Integers, class Output>
void gather(const Exec& exec, const Input& source, const Integers& index, const Output& destination,
            const GatherOptions& options = {}) {
  using namespace Impl;
  using T = PlainValue<Output>;
  using Integer = typename Integers::non_const_value_type;
  static_assert(rank_of<Integers> == 1 && std::is_integral_v<Integer>,
                "Lamina: gather takes its indices in a rank-1 View of integers.");
  require_reach<Exec, typename Integers::memory_space>();
  constexpr auto not_a_number = quiet_nan<Real<T>>;
  const GatheredValue<T, Integer> value{tall_input<Exec, T>(source), strided(index).as_const(), options.offset,
                                        from_parts<T>(not_a_number, not_a_number)};
  const auto out = tall_output<Exec, T>(destination);
  Checks checks("gather");
  checks.input("source", value.source).input("index", value.index);
  checks.output("destination", out).shape(value.index.rows, value.source.cols, "a row of the source for each index");
  if (options.check) {
    Scratch scratch = scratch_of(exec);
    auto* place = scratch.get<Index>(1);
    sum_rows("Lamina::gather::check", exec, scratch, out.rows, 1, FirstBadIndex<T, Integer>{{}, value, place});
    if (const Index i = out.rows - read_back(exec, place); i < out.rows) {
      fail("gather", "index(", i, ") is ", +read_back(exec, &value.index(i)), ", but the source has ",
           value.source.rows, " rows from ", options.offset);
    }
  }
  assign("Lamina::gather", exec, out, value);
}

/// Copies into a dense block the window of a CsrMatrix or a KokkosSparse::CrsMatrix that has the block's size and
/// begins at (first_row, first_col). Repeated entries add up, with atomics.
template <class Exec, class Csr, class Block>
void extract_block(const Exec& exec, const Csr& A, std::int64_t first_row, std::int64_t first_col, const Block& block) {
  using namespace Impl;
  const auto source = window_source<Exec>("extract_block", A, block);
  const auto out = strided(block);
  if (first_row < 0 || first_col < 0 || first_row > source.layout.rows - out.rows ||
      first_col > source.layout.cols - out.cols) {
    fail("extract_block", "a block of ", out.rows, " x ", out.cols, " at (", first_row, ", ", first_col,
         ") does not lie within the ", source.layout.rows, " x ", source.layout.cols, " matrix");
  }
  zero_elements(exec, out);
  add_window(exec, source, first_row, first_col, out);
}

/// Copies block column j into (2 block_size + arrow_size) x block_size elements: the diagonal block, the block below
/// it (zeros, for the last), and the arrow block. Nothing is mirrored, so A needs its lower triangle, or both.
template <class Exec, class Csr, class Block>
void extract_supernode(const Exec& exec, const Csr& A, const BtaShape& shape, std::int64_t j, const Block& block) {
  using namespace Impl;
  const auto source = window_source<Exec>("extract_supernode", A, block);
  const auto out = strided(block);
  const auto [size, count, arrow] = shape;
  check_shape("extract_supernode", shape, source.layout.rows, source.layout.cols);
  if (j < 0 || j >= count) fail("extract_supernode", "there is no block column ", j, " among ", count);
  Checks("extract_supernode").output("block", out).shape(2 * size + arrow, size, "two blocks and the arrow");
  zero_elements(exec, out);
  add_window(exec, source, j * size, j * size, out.block(0, 0, j + 1 < count ? 2 * size : size, size));
  add_window(exec, source, count * size, j * size, out.block(2 * size, 0, arrow, size));
}

/// Copies compressed rows from host arrays into a CsrMatrix on the execution space. Offsets and columns are counted
/// from `base`, which is 0 or 1; row_map has rows + 1 elements.
template <class Exec, class Offset, class Ordinal, class Scalar>
auto csr_from_host(const Exec& exec, std::int64_t rows, std::int64_t cols, const Offset* row_map,
                   const Ordinal* columns, const Scalar* values, int base = 0) {
  using namespace Impl;
  using Host = Kokkos::HostSpace;
  using Own = std::conditional_t<is_complex<Plain<Scalar>>, Kokkos::complex<Real<Plain<Scalar>>>, Scalar>;
  check_extents<Ordinal>("csr_from_host", rows, cols);
  if (base != 0 && base != 1) fail("csr_from_host", "base is ", base, ", but must be 0 or 1");
  if (row_map == nullptr) fail("csr_from_host", "row_map is null");
  // All offsets are checked first, as the last one says how much may be read.
  const auto offsets = allocate_view<Kokkos::View<std::int64_t*, Host>>("Lamina::csr::row_map", rows + 1);
  for (Index row = 0; row <= rows; ++row) {
    const auto offset = static_cast<Index>(row_map[row]);
    if (row == 0 ? offset != base : offset < offsets(row - 1) + base) {
      fail("csr_from_host", "row_map[", row, "] is ", offset, ", but the offsets must rise from ", base);
    }
    offsets(row) = offset - base;
  }
  const Index nnz = offsets(rows);
  if (nnz > 0 && (columns == nullptr || values == nullptr))
    fail("csr_from_host", "there are ", nnz, " entries, but columns or values is null");
  const auto own_columns = allocate_view<Kokkos::View<Ordinal*, Host>>("Lamina::csr::entries", nnz);
  const auto own_values = allocate_view<Kokkos::View<Own*, Host>>("Lamina::csr::values", nnz);
  for (Index entry = 0; entry < nnz; ++entry) {
    if (columns[entry] < base || columns[entry] - base >= cols) {
      fail("csr_from_host", "columns[", entry, "] is ", columns[entry], ", but the matrix has ", cols, " columns from ",
           base);
    }
    own_columns(entry) = columns[entry] - base;
    plain_pointer(own_values.data())[entry] = *plain_pointer(values + entry);
  }
  return CsrMatrix<Own, Exec, Ordinal>(
      exec, CsrMatrix<Own, Kokkos::DefaultHostExecutionSpace, Ordinal>(rows, cols, offsets, own_columns, own_values));
}

}  // namespace Lamina

LAMINA_END_STRICT_ARITHMETIC
