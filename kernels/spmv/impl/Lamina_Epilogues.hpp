// An epilogue is what happens to the sum of a row of A x. Every product kernel hands its sums to one, so a new fused
// operation is a struct here and a line in the list at the end. No Kokkos header is included. An epilogue has:
//
//   Total                                 what it adds up over the rows: a number, or a struct of Numbers with +=
//   z                                     the vector that it writes, with an element for each row
//   needs_sums()                          if not, kernels read neither A nor x, and pass zeros
//   is_contiguous()                       whether all its vectors have stride 1, so that a CPU can use SIMD
//   finish_row(row, vector, sum, total)   called once for each row; it may touch no other row of what it writes
//
// Only Axpby takes several vectors at once.
#pragma once

#include "core/impl/Lamina_Coefficient.hpp"
#include "core/impl/Lamina_Squares.hpp"
#include "core/impl/Lamina_Strided.hpp"

namespace Lamina::Impl {

// z = beta y + alpha A x. Given a vector w, the total is the dot product w^H z.
template <class V>
struct Axpby {
  using Total = V;

  Coefficient<V> alpha;
  Coefficient<V> beta;
  Strided<const V> y;
  Strided<V> z;
  Strided<const V> w = Strided<const V>::contiguous(nullptr, 0);

  LAMINA_INLINE bool needs_sums() const { return !is_zero(alpha.get()); }
  LAMINA_INLINE bool is_contiguous() const { return y.row_stride == 1 && z.row_stride == 1 && w.row_stride == 1; }

  LAMINA_INLINE V value(Index row, Index vector, const V& sum) const {
    const V own = scaled(alpha.get(), sum);
    const V keep = beta.get();
    return is_zero(keep) ? own : own + scaled(keep, y(row, vector));
  }

  LAMINA_INLINE void finish_row(Index row, Index vector, const V& sum, Total& total) const {
    const V result = value(row, vector, sum);
    z(row, vector) = result;
    if (w.data != nullptr) total += conjugate(w(row)) * result;
  }
};

// z = b - A x. The total is the squared length of z.
template <class V>
struct Residual {
  using Total = Squares<Real<V>>;

  Strided<const V> b;
  Strided<V> z;

  LAMINA_INLINE static bool needs_sums() { return true; }
  LAMINA_INLINE bool is_contiguous() const { return b.row_stride == 1 && z.row_stride == 1; }

  LAMINA_INLINE void finish_row(Index row, Index /*vector*/, const V& sum, Total& total) const {
    const V result = b(row) - sum;
    z(row) = result;
    total.add(result, result);
  }
};

template <class Epilogue>
inline constexpr bool is_axpby = false;
template <class V>
inline constexpr bool is_axpby<Axpby<V>> = true;

}  // namespace Lamina::Impl

// The epilogues besides Axpby, as X(epilogue, ...). They are compiled into the kernels of the formats that the list of
// formats marks as fused, where the values have the vectors' type. Anywhere else they take a pass of their own.
#define LAMINA_FOR_FUSED_EPILOGUES(X, ...) X(Residual, __VA_ARGS__)
#define LAMINA_FOR_EPILOGUES(X, ...) X(Axpby, __VA_ARGS__) LAMINA_FOR_FUSED_EPILOGUES(X, __VA_ARGS__)
