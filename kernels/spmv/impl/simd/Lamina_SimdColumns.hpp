// Decodes the compressed indices of a packed slice. AVX2 serves AVX-512 too: this is a small part of a product.
#pragma once

#include "kernels/spmv/impl/simd/Lamina_SimdSums.hpp"

#ifdef LAMINA_HAS_AVX
#include <immintrin.h>
#define LAMINA_DECODER __attribute__((target("avx2,popcnt")))
#define LAMINA_DECODED_LANES 8
#else
#include <arm_neon.h>
#define LAMINA_DECODER
#define LAMINA_DECODED_LANES 4
#endif

namespace Lamina::Impl::Simd {

// A register with the columns of neighbouring lanes.
inline constexpr int decoded_lanes = LAMINA_DECODED_LANES;
using Columns = std::uint32_t __attribute__((vector_size(4 * decoded_lanes), may_alias));

// For the leader bits of all of a register's lanes but the first: which 16-bit distance each lane takes, as the
// operand of a byte shuffle that also widens it.
struct GroupShuffles {
  static constexpr std::uint32_t all_lead = (1U << (decoded_lanes - 1)) - 1;

  alignas(sizeof(Columns)) std::uint32_t of[all_lead + 1][decoded_lanes] = {};

  constexpr GroupShuffles() {
    for (std::uint32_t leaders = 0; leaders <= all_lead; ++leaders) {
      for (std::uint32_t lane = 0, group = 0; lane < decoded_lanes; group += (leaders >> lane++) & 1U)
        of[leaders][lane] = 0x80800100U + 0x0202U * group;
    }
  }
};

inline constexpr GroupShuffles group_shuffles;

// Gives each lane the distance of its group.
template <class Distance>
LAMINA_DECODER LAMINA_INLINE Columns spread(const Distance* distances, Columns shuffle) {
#ifdef LAMINA_HAS_AVX
  if constexpr (sizeof(Distance) == 2) {
    const __m128i eight = _mm_loadu_si128(reinterpret_cast<const __m128i*>(distances));
    return Columns(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(eight), __m256i(shuffle)));
  } else {
    const __m256i eight = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(distances));
    return Columns(_mm256_permutevar8x32_epi32(eight, __m256i(shuffle >> 1)));
  }
#else
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(distances);
  if constexpr (sizeof(Distance) == 2) {
    return Columns(vqtbl1q_u8(vcombine_u8(vld1_u8(bytes), vdup_n_u8(0)), uint8x16_t(shuffle)));
  } else {
    const Columns group = (shuffle >> 1) & 3U;
    return Columns(vqtbl1q_u8(vld1q_u8(bytes), uint8x16_t(0x03020100U + 0x04040404U * group)));
  }
#endif
}

// Writes 32 columns for each step, of which there must be one.
template <class Distance>
LAMINA_DECODER __attribute__((noinline)) void decode_columns(const PackedSlice& slice, const Distance* distances,
                                                             std::uint32_t* columns) {
  constexpr int registers = lanes_per_slice / decoded_lanes;
  const auto* shuffles = reinterpret_cast<const Columns*>(group_shuffles.of);
  const Columns every_lane_leads = shuffles[GroupShuffles::all_lead];
  const Columns lane_numbers = (every_lane_leads >> 1) & 7U;
  auto* out = reinterpret_cast<Columns*>(columns);
  Columns current[registers];
  Columns shuffle[registers];
  int first_group[registers];
  const int width = slice.width;
  const int groups = slice.groups();
  const std::uint32_t leaders = slice.leaders;
  const auto base = static_cast<std::uint32_t>(slice.base);
  const bool counts_up = slice.has(PackedSlice::counts_up);
  LAMINA_UNROLL_TILE
  for (int r = 0; r < registers; ++r) {
    const std::uint32_t first = decoded_lanes * r;
    current[r] = base + (counts_up ? first + lane_numbers : spread(distances + first, every_lane_leads));
    shuffle[r] = shuffles[(leaders >> (first + 1)) & GroupShuffles::all_lead];
    first_group[r] = count_bits(leaders << (31 - first)) - 1;
  }
  distances += counts_up ? 0 : lanes_per_slice;
  for (int k = 1;; ++k, distances += groups) {
    LAMINA_UNROLL_TILE
    for (int r = 0; r < registers; ++r) *out++ = current[r];
    if (k == width) return;
    prefetch<lanes_per_slice>(distances, Ahead::index_bytes);
    LAMINA_UNROLL_TILE
    for (int r = 0; r < registers; ++r) current[r] += spread(distances + first_group[r], shuffle[r]);
  }
}

}  // namespace Lamina::Impl::Simd
