// The SIMD kernels hand their sums to this, up to 32 rows at a time. The epilogue is behind a virtual call, so that
// the kernels, which are large, are compiled once for all epilogues.
#pragma once

#include <cstring>

#include "core/impl/Lamina_InstructionSet.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl::Simd {

// Adds up the sums of the lanes that share a row: lane l belongs to row l % rows.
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

  LAMINA_INLINE Index operator[](int r) const { return first + (order == nullptr ? r : order[r]); }
};

template <class V>
class Output {
 public:
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  template <int Bytes, class Offset>
  LAMINA_INLINE void finish(const V* sums, const Rows<Offset>& rows, Index vector) {
    if (!only_stores_) return run_epilogue(sums, rows, vector);
    V* z = z_.data + vector * z_.col_stride + rows.first;
    const Offset* order = rows.order;
    if (rows.count < lanes_per_slice) {
      for (int r = 0; r < rows.count; ++r) z[order == nullptr ? r : order[r]] = sums[r];
    } else if (order == nullptr) {
      LAMINA_UNROLL_TILE
      for (int r = 0; r < lanes_per_slice; r += Bytes / sizeof(V)) std::memcpy(z + r, sums + r, Bytes);
    } else {
      LAMINA_UNROLL_TILE
      for (int r = 0; r < lanes_per_slice; ++r) z[order[r]] = sums[r];
    }
  }

  // For prefetches.
  LAMINA_INLINE const Strided<V>& z() const { return z_; }

  virtual void keep_part(Index part, Index vector, const V& sum) const = 0;

 protected:
  Output(const Strided<V>& z, bool only_stores) : z_(z), only_stores_(only_stores && z.row_stride == 1) {}
  ~Output() = default;

 private:
  virtual void run_epilogue(const V* sums, const Rows<std::uint16_t>& rows, Index vector) = 0;
  virtual void run_epilogue(const V* sums, const Rows<std::int32_t>& rows, Index vector) = 0;

  Strided<V> z_;
  bool only_stores_;
};

// The output of one thread.
template <class V, class Epilogue>
class EpilogueOutput final : public Output<V> {
 public:
  using Total = typename Epilogue::Total;

  explicit EpilogueOutput(const Product<V, Epilogue>& product)
      : Output<V>(product.epilogue.z, product.only_stores()), product_(product) {}

  void keep_part(Index part, Index vector, const V& sum) const override { product_.keep_part(part, vector, sum); }

  // Of all its rows. It is asked once, at the end.
  Total subtotal();

  template <int Bytes, class Offset>
  static LAMINA_INLINE void run(EpilogueOutput* self, const V* sums, const Rows<Offset>& rows, Index vector);

 private:
  void run_epilogue(const V* sums, const Rows<std::uint16_t>& rows, Index vector) override;
  void run_epilogue(const V* sums, const Rows<std::int32_t>& rows, Index vector) override;

  const Product<V, Epilogue>& product_;
  InstructionSet instructions_ = instruction_set();

  // The total is added in three levels, because one long chain of additions would lose a float's digits.
  alignas(64) Total of_lane_[lanes_per_slice] = {};
  Total recent_{};
  Total earlier_{};
  Index calls_ = 0;
};

}  // namespace Lamina::Impl::Simd
