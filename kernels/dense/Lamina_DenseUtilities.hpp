#pragma once

#include "kernels/dense/impl/Lamina_DenseArguments.hpp"

namespace Lamina {

/// Sets B = A^T, for dense `A` and `B` that share no elements.
template <class Exec, class Input, class Output, std::enable_if_t<Impl::is_dense<Input>, int> = 0>
void transpose(const Exec& exec, const Input& A, const Output& B) {
  Impl::transpose_into("transpose", exec, A, B, false);
}

/// Sets B = A^H, the conjugate transpose, for dense `A` and `B` that share no elements.
template <class Exec, class Input, class Output>
void adjoint(const Exec& exec, const Input& A, const Output& B) {
  Impl::transpose_into("adjoint", exec, A, B, true);
}

/// Sets the diagonal of the dense matrix `A` to one, and the rest to zero. `A` need not be square.
template <class Exec, class Dense>
void set_identity(const Exec& exec, const Dense& A) {
  Impl::assign("Lamina::set_identity", exec, Impl::in_place_operand<Exec>("set_identity", A),
               Impl::IdentityValue<Impl::KernelValue<Dense>>{});
}

/// Sets the elements above the diagonal of the dense matrix `A` to zero.
template <class Exec, class Dense>
void zero_upper(const Exec& exec, const Dense& A) {
  using namespace Impl;
  zero_above_diagonal(exec, in_place_operand<Exec>("zero_upper", A));
}

/// Replaces the dense matrix `A` by its Hermitian part, (A + A^H) / 2. Throws Error if `A` is not square.
template <class Exec, class Dense>
void make_hermitian(const Exec& exec, const Dense& A) {
  Impl::mirror_elements<Impl::HermitianPart>("Lamina::make_hermitian", exec,
                                             Impl::square_in_place_operand<Exec>("make_hermitian", A));
}

/// Overwrites the lower triangle of the dense matrix `A` from the upper one, so that A = -A^H. The diagonal keeps only
/// its imaginary part. Throws Error if `A` is not square.
template <class Exec, class Dense>
void make_skew_hermitian(const Exec& exec, const Dense& A) {
  Impl::mirror_elements<Impl::SkewFromUpper>("Lamina::make_skew_hermitian", exec,
                                             Impl::square_in_place_operand<Exec>("make_skew_hermitian", A));
}

/// Sets the imaginary part of the diagonal of the dense matrix `A` to zero.
template <class Exec, class Dense>
void make_diagonal_real(const Exec& exec, const Dense& A) {
  using namespace Impl;
  using T = KernelValue<Dense>;
  const auto all = in_place_operand<Exec>("make_diagonal_real", A);
  const Strided<T> diagonal{all.data, smaller(all.rows, all.cols), 1, all.row_stride + all.col_stride, 0};
  assign("Lamina::make_diagonal_real", exec, diagonal, RealPartValue<T, T>{diagonal.as_const()});
}

/// Copies the real numbers of `A` into the complex `Z`, which has the same shape and precision.
template <class Exec, class Input, class Output>
void to_complex(const Exec& exec, const Input& A, const Output& Z) {
  using namespace Impl;
  using T = KernelValue<Output>;
  static_assert(is_complex<T> && std::is_same_v<KernelValue<Input>, Real<T>>,
                "Lamina: to_complex takes a real input, and a complex output of the same precision.");
  const auto from = vectors_input<Exec, Real<T>>(A);
  const auto to = vectors_output<Exec, T>(Z);
  Checks("to_complex").input("A", from).output("Z", to).shape(from.rows, from.cols, "like A");
  assign("Lamina::to_complex", exec, to, RealPartValue<T, Real<T>>{from});
}

/// Replaces each element of `A` by its complex conjugate. A real `A` stays as it is.
template <class Exec, class Dense>
void conjugate_in_place(const Exec& exec, const Dense& A) {
  const auto out = Impl::in_place_operand<Exec>("conjugate_in_place", A);
  if constexpr (Impl::is_complex<Impl::KernelValue<Dense>>) Impl::copy_elements(exec, out.as_const(), out, true);
}

/// Replaces each element of `A` by the natural logarithm of its real part.
template <class Exec, class Dense>
void log_in_place(const Exec& exec, const Dense& A) {
  const auto out = Impl::in_place_operand<Exec>("log_in_place", A);
  Impl::assign("Lamina::log_in_place", exec, out, Impl::LogValue<Impl::KernelValue<Dense>>{out.as_const()});
}

/// Options of gather().
struct GatherOptions {
  /// The index that names the first row of the source, such as 1 for indices from Fortran.
  std::int64_t offset = 0;
  /// Whether to check the indices, which synchronises. Without the check, an index outside the source gives NaN.
  bool check = true;
};

/// Sets destination(i) = source(index(i) - options.offset). For operands of rank 2, it copies whole rows. `index` is a
/// rank-1 View of integers.
///
/// Unless GatherOptions::check is off, it synchronises, and throws Error for an index outside the source.
template <class Exec, class Input, class Integers, class Output>
void gather(const Exec& exec, const Input& source, const Integers& index, const Output& destination,
            const GatherOptions& options = {}) {
  using namespace Impl;
  using T = KernelValue<Output>;
  using Integer = typename Integers::non_const_value_type;
  static_assert(rank_of<Integers> == 1 && std::is_integral_v<Integer>,
                "Lamina: gather takes its indices in a rank-1 View of integers.");
  require_reach<Exec, typename Integers::memory_space>();
  constexpr auto not_a_number = quiet_nan<Real<T>>;
  const GatheredValue<T, Integer> value{vectors_input<Exec, T>(source), strided(index).as_const(), options.offset,
                                        from_parts<T>(not_a_number, not_a_number)};
  const auto out = vectors_output<Exec, T>(destination);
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

/// Copies a rectangle of the sparse matrix `A` into the dense `block`. The rectangle has the size of `block`, and
/// begins at (`first_row`, `first_col`). `A` is a CsrMatrix or a KokkosSparse::CrsMatrix. Repeated entries are added
/// with atomics, so the last bits can vary where a position is stored three times or more.
///
/// Throws Error if the rectangle does not lie within `A`.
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

}  // namespace Lamina
