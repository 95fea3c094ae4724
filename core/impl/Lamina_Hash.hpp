#pragma once

#include <cstdint>

#include "core/impl/Lamina_Macros.hpp"

namespace Lamina::Impl {

// Element `count` of the SplitMix64 sequence that starts at `key`. It serves as a random number and as a hash.
LAMINA_INLINE constexpr std::uint64_t hash_of(std::uint64_t key, std::uint64_t count) {
  std::uint64_t bits = key + (count + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
  return bits ^ bits >> 31;
}

}  // namespace Lamina::Impl
