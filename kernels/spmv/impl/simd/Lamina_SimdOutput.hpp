// Product's epilogue for up to 32 rows at once, in passes that the compiler turns into vector instructions.
#pragma once

#include <cstring>

#include "core/impl/Lamina_InstructionSet.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl::Simd {

// Adds up those of the lanes that share a row: lane l belongs to row l % rows.
template <int Lanes, class V>
LAMINA_INLINE void fold_lanes(V* sums, int rows) {
  if constexpr (Lanes > 1) {
    if (Lanes <= rows) return;
    for (int lane = 0; lane < Lanes / 2; ++lane) sums[lane] += sums[lane + Lanes / 2];
    fold_lanes<Lanes / 2>(sums, rows);
  }
}

// Sum r belongs to row first + order[r], or with no order to row first + r.
template <class Offset>
struct Rows {
  Index first;
  const Offset* order;
  int count;
};

template <class V>
class Output {
 public:
  LAMINA_INLINE explicit Output(const Product<V>& product)
      : p_(product),
        alpha_(product.alpha.get()),
        beta_(product.beta.get()),
        scales_(real_part(alpha_) != 1 || imag_part(alpha_) != 0),
        contiguous_(product.y.row_stride == 1 && product.z.row_stride == 1),
        only_stores_(contiguous_ && !scales_ && is_zero(beta_) && product.dot == nullptr) {}

  template <int Bytes, class Offset>
  LAMINA_INLINE void finish(V* sums, const Rows<Offset>& rows, Index vector) {
    if (!only_stores_ || rows.count < lanes_per_slice) return run_apart<Bytes, Output>(this, sums, rows, vector);
    V* z = p_.z.data + vector * p_.z.col_stride + rows.first;
    const Offset* order = rows.order;
    if (order == nullptr) {
      LAMINA_UNROLL_TILE
      for (int r = 0; r < lanes_per_slice; r += Bytes / sizeof(V)) std::memcpy(z + r, sums + r, Bytes);
    } else {
      LAMINA_UNROLL_TILE
      for (int r = 0; r < lanes_per_slice; ++r) z[order[r]] = sums[r];
    }
  }

  template <int Bytes, class Offset>
  static LAMINA_INLINE void run(Output* self, V* sums, const Rows<Offset>& rows, Index vector) {
    const Offset* order = rows.order;
    if (self->contiguous_ && rows.count == lanes_per_slice && order == nullptr) {
      self->passes(sums, lanes_per_slice, rows.first, vector, [](int r, Index /*stride*/) { return r; });
    } else {
      if (order == nullptr) order = counting<Offset>;
      self->passes(sums, rows.count, rows.first, vector, [order](int r, Index stride) { return order[r] * stride; });
    }
  }

  LAMINA_INLINE const Product<V>& product() const { return p_; }

  // The term of the dot product of all rows so far.
  LAMINA_INLINE V dot() {
    fold_lanes<lanes_per_slice>(terms_, 1);
    dot_ += terms_[0];
    for (V& term : terms_) term = V{};
    return dot_;
  }

 private:
  template <class Offset>
  static constexpr Offset counting[lanes_per_slice] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                                       16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

  template <class Place>
  LAMINA_INLINE void passes(V* __restrict sums, int count, Index first, Index vector, const Place& place) {
    const V alpha = alpha_;
    const V beta = beta_;
    if (scales_) {
      for (int r = 0; r < count; ++r) sums[r] = scaled(alpha, sums[r]);
    }
    if (!is_zero(beta)) {
      const V* y = &p_.y(first, vector);
      for (int r = 0; r < count; ++r) sums[r] += scaled(beta, y[place(r, p_.y.row_stride)]);
    }
    V* z = &p_.z(first, vector);
    const Index stride = p_.z.row_stride;
    for (int r = 0; r < count; ++r) z[place(r, stride)] = sums[r];
    if (p_.dot == nullptr) return;
    const V* x = p_.x.data + first;
    for (int r = 0; r < count; ++r) terms_[r] += conjugate(x[place(r, 1)]) * sums[r];
    // Short chains of additions keep float accurate.
    if (++groups_ % 256 == 0) dot();
  }

  Product<V> p_;
  V alpha_;
  V beta_;
  bool scales_;
  bool contiguous_;
  bool only_stores_;
  Index groups_ = 0;
  V dot_{};
  V terms_[lanes_per_slice] = {};
};

}  // namespace Lamina::Impl::Simd
