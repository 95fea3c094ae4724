#include "core/impl/Lamina_Arena.hpp"

#include <algorithm>

#include "core/impl/Lamina_Messages.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace Lamina::Impl {

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(memory) % page;
  if (bytes >= before + page)
    madvise(static_cast<char*>(memory) + before, (bytes - before) / page * page, MADV_HUGEPAGE);
#endif
}

std::size_t Arena::bytes() const {
  std::size_t total = 0;
  for (const Block& block : blocks_) total += block.bytes;
  return total;
}

void Arena::release(const void* array) {
  const auto is_it = [&](const Block& block) { return block.memory.get() == array; };
  blocks_.erase(std::remove_if(blocks_.begin(), blocks_.end(), is_it), blocks_.end());
}

void* Arena::translate(const Arena& original, const void* pointer) const {
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    const Block& block = original.blocks_[b];
    const auto offset =
        reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(block.memory.get());
    if (offset < block.bytes) return static_cast<char*>(blocks_[b].memory.get()) + offset;
  }
  return nullptr;
}

void* Arena::allocate_bytes(const char* label, Index count, std::size_t size) {
  if (count == 0) return nullptr;
  const auto refuse = [&](const char* why) {
    return Error(text(label, ": cannot allocate ", count, " items of ", size, " bytes: ", why));
  };
  if (count < 0 || count > INT64_MAX / static_cast<Index>(size)) throw refuse("the size overflows");
  const std::size_t bytes = static_cast<std::size_t>(count) * size;
  try {
    blocks_.push_back({label, allocator_.allocate(allocator_.device, label, bytes), bytes});
  } catch (const std::exception& error) {
    throw refuse(error.what());
  }
  return blocks_.back().memory.get();
}

}  // namespace Lamina::Impl
