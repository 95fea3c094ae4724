// Any epilogue on 32 rows at once. It is a plain loop, which the compiler turns into vector instructions.
#include "kernels/spmv/impl/simd/Lamina_SimdOutput.hpp"

#include <utility>

#if defined(LAMINA_HAS_AVX) || defined(LAMINA_HAS_NEON)

namespace Lamina::Impl::Simd {
namespace {

constexpr Index calls_per_level = 64;

// A copy in which the compiler can see that no store changes a coefficient. It is made member by member, and so stays
// in registers; a copy of the whole struct would go through the stack, and stall there.
template <class Epilogue>
LAMINA_INLINE Epilogue with_coefficients_read(const Epilogue& given) {
  if constexpr (is_axpby<Epilogue>) {
    const auto copy = [](const auto& v) -> std::decay_t<decltype(v)> {
      return {v.data, v.rows, v.cols, v.row_stride, v.col_stride};
    };
    return {{given.alpha.get()}, {given.beta.get()}, copy(given.y), copy(given.z), copy(given.w)};
  } else {
    return given;
  }
}

template <class V>
LAMINA_INLINE bool may_hold_any(const HeldRows<V>& held, Index first_of_32) {
  return held.words != nullptr && (held.words[first_of_32 >> 5].bits | held.words[(first_of_32 + 31) >> 5].bits) != 0;
}

}  // namespace

template <class V, class Epilogue>
template <int Bytes, class Offset>
LAMINA_INLINE void EpilogueOutput<V, Epilogue>::run(EpilogueOutput* self, const V* sums, const Rows<Offset>& rows,
                                                    Index vector) {
  const Epilogue epilogue = with_coefficients_read(self->product_.epilogue);
  const HeldRows<V>& held = self->product_.held;
  const auto [first, order, count] = rows;
  Total* totals = self->of_lane_;
  if (order == nullptr && count == lanes_per_slice && epilogue.is_contiguous() && !may_hold_any(held, first)) {
    LAMINA_INDEPENDENT_ROWS
    for (Index r = 0; r < lanes_per_slice; ++r) epilogue.finish_row(first + r, vector, sums[r], totals[r]);
  } else if (order != nullptr && held.words == nullptr) {
    for (int r = 0; r < count; ++r) epilogue.finish_row(first + order[r], vector, sums[r], totals[r]);
  } else {
    for (int r = 0; r < count; ++r) self->product_.finish_row(rows[r], vector, sums[r], totals[r]);
  }
  if (++self->calls_ % calls_per_level != 0) return;
  fold_lanes<lanes_per_slice>(totals, 1);
  self->recent_ += totals[0];
  for (Total& total : self->of_lane_) total = {};
  if (self->calls_ % (calls_per_level * calls_per_level) == 0) self->earlier_ += std::exchange(self->recent_, {});
}

template <class V, class Epilogue>
void EpilogueOutput<V, Epilogue>::run_epilogue(const V* sums, const Rows<std::uint16_t>& rows, Index vector) {
  run_with<EpilogueOutput>(instructions_, this, sums, rows, vector);
}

template <class V, class Epilogue>
void EpilogueOutput<V, Epilogue>::run_epilogue(const V* sums, const Rows<std::int32_t>& rows, Index vector) {
  run_with<EpilogueOutput>(instructions_, this, sums, rows, vector);
}

template <class V, class Epilogue>
auto EpilogueOutput<V, Epilogue>::subtotal() -> Total {
  fold_lanes<lanes_per_slice>(of_lane_, 1);
  recent_ += of_lane_[0];
  return earlier_ += recent_;
}

#define LAMINA_COMPILE_ONE(Epilogue, V) template class EpilogueOutput<V, Epilogue<V>>;
#define LAMINA_COMPILE(V) LAMINA_FOR_EPILOGUES(LAMINA_COMPILE_ONE, V)
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Simd

#endif
