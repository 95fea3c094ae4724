// The matrix argument of a solver or a preconditioner, with its type erased.
#pragma once

#include "formats/Lamina_Conversions.hpp"
#include "kernels/algebra/impl/Lamina_AlgebraArguments.hpp"
#include "kernels/distributed/impl/Lamina_Halo.hpp"
#include "kernels/spmv/impl/Lamina_AnyOperator.hpp"

namespace Lamina::Impl {

// Keeps argument-dependent lookup from taking a call of a user's own function that has a solver's common name.
template <class Exec, class Linear>
inline constexpr bool is_solvable = Kokkos::is_execution_space<Exec>::value &&
                                    (is_matrix<Linear> || is_bsr<Linear> || is_operator<Linear>);

// Sorted rows without repeats, and what keeps their arrays alive.
template <class T>
struct OwnBlock {
  Sparse<const T> matrix;
  std::shared_ptr<const void> owner;
};

// The same, with columns for the rank's ghosts too.
template <class T>
struct OwnRows : OwnBlock<T> {
  Halo halo = Halo();         // braces would draw a false warning from GCC 13
  Arena pattern_arrays = {};  // these keep the indices alive without the values

  static OwnRows of(const LocalRows<T>& rows) {
    Arena pattern_arrays = rows.arrays;
    pattern_arrays.release(rows.matrix.values);
    return {{rows.matrix.as_const(), std::make_shared<Arena>(rows.arrays)}, rows.halo, pattern_arrays};
  }
};

template <class Exec, class T>
struct GivenMatrix {
  AnyOperator<T> op;

  // Returns this rank's diagonal block. It is empty for an Operator, which has no entries to give.
  std::function<OwnBlock<T>(const Exec&)> own_block = {};

  // Returns this rank's whole rows, with their messages on the ranks of `op`.
  std::function<OwnRows<T>(const Exec&)> own_rows = {};

  // Only for a matrix in CSR, of which a solver makes a faster copy. `op` keeps the arrays alive.
  std::optional<Sparse<const T>> csr = {};
  PatternKey pattern = {};
  bool is_distributed = false;

  Index rows() const { return op.info.shape.rows; }
  const Ranks& ranks() const { return op.info.communicator.impl_ranks(); }

  // Whether require_pattern_of can tell another pattern.
  bool vouches_for_pattern() const { return csr || is_distributed; }

  // Collective.
  void require_square(const char* operation) const {
    ranks().all_or_none(operation, [&] {
      const Shape &own = op.info.shape, whole{ranks().total(operation, own.rows), ranks().total(operation, own.cols)};
      if (whole.rows != whole.cols) fail(operation, "the matrix must be square, but is ", size_text(whole));
      if (own.rows != own.cols)
        fail(operation, "the matrix must have its columns split like its rows, but this rank's part is ",
             size_text(own));
    });
  }

  // For new values. Collective.
  void require_pattern_of(const char* operation, const GivenMatrix& earlier) const {
    ranks().all_or_none(operation, [&] {
      const Shape &now = op.info.shape, &before = earlier.op.info.shape;
      if (now.rows != before.rows || now.cols != before.cols)
        fail(operation, "the matrix is ", size_text(now), ", but was ", size_text(before));
      if (pattern.fingerprint != earlier.pattern.fingerprint)
        fail(operation, "the matrix has another format or pattern than before, or its entries are in another order");
    });
  }
};

template <class T, class Exec, class Matrix>
OwnBlock<T> own_block_of(const Exec& exec, const Matrix& A) {
  if constexpr (is_distributed<Matrix>) {
    return own_block_of<T>(exec, A.impl_own_block("Solver", "a preconditioner"));
  } else {
    if constexpr (is_csr<Matrix>) {
      if (has_sorted_rows("Solver", exec, A)) return {sparse_of(A).as_const(), std::make_shared<Matrix>(A)};
    }
    const auto copy = std::make_shared<CsrOf<Matrix>>(Lamina::to_csr(exec, A));
    return {sparse_of(*copy).as_const(), copy};
  }
}

template <class T, class Exec, class Matrix>
OwnRows<T> own_rows_of(const Exec& exec, const Matrix& A) {
  if constexpr (is_distributed<Matrix>) {
    return OwnRows<T>::of(A.impl_local_rows(exec));
  } else {
    OwnRows<T> rows{own_block_of<T>(exec, A)};
    rows.pattern_arrays.hold(rows.owner);
    return rows;
  }
}

template <class T, class Exec, class Linear>
GivenMatrix<Exec, T> given_matrix(const char* operation, const Exec& exec, const Linear& A) {
  // Products with blocks do not exist, and those with triplets are slow and not reproducible.
  if constexpr (has_value_array<Linear> && !is_csr<Linear>) {
    return given_matrix<T>(operation, exec, Lamina::to_csr(exec, A));
  } else {
    GivenMatrix<Exec, T> given{operator_of<Exec, T>(operation, A)};
    if constexpr (!is_operator<Linear>) {
      static_assert(std::is_same_v<ValueOf<Linear>, T>,
                    "Lamina: a solver takes a matrix of its own Scalar type; make an Operator of any other.");
      given.own_block = [A](const Exec& instance) { return own_block_of<T>(instance, A); };
      given.own_rows = [A](const Exec& instance) { return own_rows_of<T>(instance, A); };
    }
    if constexpr (is_distributed<Linear>) {
      given.pattern.fingerprint = A.impl_state().fingerprint();
      given.is_distributed = true;
    }
    if constexpr (is_csr<Linear>) {
      given.csr = sparse_of(A).as_const();
      if (is_crs<Linear>) check_csr(operation, exec, given.csr->csr);
      given.pattern = key_of(exec, A);
    }
    return given;
  }
}

}  // namespace Lamina::Impl
