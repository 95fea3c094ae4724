// Decodes the compressed indices of a packed slice. AVX2 serves AVX-512 too: this is a small part of a product.
#pragma once

#include <immintrin.h>

#include "kernels/spmv/impl/simd/Lamina_SimdSums.hpp"

namespace Lamina::Impl::Simd {

// For the leader bits of lanes 1 to 7 of eight: which 16-bit distance each lane takes, as the operand of a byte
// shuffle that also widens it.
struct GroupShuffles {
  alignas(32) std::uint32_t of[128][8] = {};

  constexpr GroupShuffles() {
    for (std::uint32_t leaders = 0; leaders < 128; ++leaders) {
      for (std::uint32_t lane = 0, group = 0; lane < 8; group += (leaders >> lane++) & 1U)
        of[leaders][lane] = 0x80800100U + 0x0202U * group;
    }
  }
};

inline constexpr GroupShuffles group_shuffles;

template <class Distance>
__attribute__((target("avx2,popcnt"))) LAMINA_INLINE __m256i spread(const Distance* distances, __m256i shuffle) {
  if constexpr (sizeof(Distance) == 2) {
    const __m128i eight = _mm_loadu_si128(reinterpret_cast<const __m128i*>(distances));
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(eight), shuffle);
  } else {
    const __m256i eight = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(distances));
    return _mm256_permutevar8x32_epi32(eight, _mm256_srli_epi32(shuffle, 1));
  }
}

// Writes 32 columns for each step, of which there must be one.
template <class Distance>
__attribute__((target("avx2,popcnt"), noinline)) void decode_columns(const PackedSlice& slice,
                                                                     const Distance* distances,
                                                                     std::uint32_t* columns) {
  constexpr int eights = lanes_per_slice / 8;
  const auto* shuffles = reinterpret_cast<const __m256i*>(group_shuffles.of);
  auto* out = reinterpret_cast<__m256i*>(columns);
  __m256i current[eights];
  __m256i shuffle[eights];
  int first_group[eights];
  const int width = slice.width;
  const int groups = slice.groups();
  const std::uint32_t leaders = slice.leaders;
  const __m256i base = _mm256_set1_epi32(slice.base);
  const bool counts_up = slice.has(PackedSlice::counts_up);
  LAMINA_UNROLL_TILE
  for (int e = 0; e < eights; ++e) {
    const __m256i counting = _mm256_add_epi32(_mm256_set1_epi32(8 * e), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    current[e] = _mm256_add_epi32(base, counts_up ? counting : spread(distances + 8 * e, shuffles[127]));
    shuffle[e] = shuffles[(leaders >> (8 * e + 1)) & 127U];
    first_group[e] = count_bits(leaders << (31 - 8 * e)) - 1;
  }
  distances += counts_up ? 0 : lanes_per_slice;
  for (int k = 1;; ++k, distances += groups) {
    LAMINA_UNROLL_TILE
    for (int e = 0; e < eights; ++e) _mm256_store_si256(out++, current[e]);
    if (k == width) return;
    prefetch<lanes_per_slice>(distances, Ahead::index_bytes);
    LAMINA_UNROLL_TILE
    for (int e = 0; e < eights; ++e)
      current[e] = _mm256_add_epi32(current[e], spread(distances + first_group[e], shuffle[e]));
  }
}

}  // namespace Lamina::Impl::Simd
