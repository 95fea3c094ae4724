#include "core/impl/Lamina_Scratch.hpp"

#include <Kokkos_Macros.hpp>

#include "core/impl/Lamina_Workspace.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "core/impl/cuda/Lamina_CudaQueue.hpp"
#endif

namespace Lamina::Impl {
namespace {

#ifdef KOKKOS_ENABLE_CUDA
using Cuda::AllowAllocationInCapture;
#else
struct AllowAllocationInCapture {};
#endif

constexpr Index array_alignment = 256;

Arena& arena_of(Workspace& workspace, Place place) { return workspace.arenas[static_cast<int>(place)]; }

// Growing by half keeps all outgrown arrays together under twice the current one. The spare room takes the small
// arrays that follow a large one.
GrowingArray grown(Arena& arena, const GrowingArray& old, Index least_bytes) {
  const Index bytes = larger(least_bytes + least_bytes / 16 + 16 * array_alignment, old.bytes + old.bytes / 2);
  return {arena.allocate<char>("Lamina::scratch", bytes), bytes};
}

}  // namespace

Workspace& Scratch::workspace() const {
  Scratch& outermost = *outermost_;
  if (outermost.workspace_ == nullptr) outermost.workspace_ = borrow_workspace(outermost.describe_(outermost.exec_));
  return *outermost.workspace_;
}

void* Scratch::push(Place place, Index bytes) {
  Workspace& own = workspace();
  // A graph copies from host memory at each replay, so no later call may overwrite that.
  if (place == Place::pageable && own.instance.is_capturing)
    return arena_of(own, place).allocate<char>("Lamina::scratch", bytes);
  GrowingArray& stack = own.stacks[static_cast<int>(place)];
  Index& used = outermost_->used_[static_cast<int>(place)];
  const Index offset = round_up(used, array_alignment);
  // The earlier arrays stay in the old stack, but the new one has room for them, so that the next call fits.
  if (offset + bytes > stack.bytes) {
    [[maybe_unused]] const AllowAllocationInCapture allow{};
    stack = grown(arena_of(own, place), stack, offset + bytes);
  }
  used = offset + bytes;
  return stack.data + offset;
}

unsigned* Scratch::counters(Index count) const {
  if (count == 0) return nullptr;
  Workspace& own = workspace();
  const Index bytes = count * static_cast<Index>(sizeof(unsigned));
  if (bytes > own.counters.bytes) {
    [[maybe_unused]] const AllowAllocationInCapture allow{};
    const GrowingArray zeros = grown(arena_of(own, Place::device), own.counters, bytes);
    own.instance.zero(zeros.data, zeros.bytes);
    own.counters = zeros;
  }
  return reinterpret_cast<unsigned*>(own.counters.data);
}

void* Scratch::kept(std::type_index type, const std::function<std::shared_ptr<void>(Arena&)>& make) const {
  Workspace& own = workspace();
  std::shared_ptr<void>& object = own.objects[type];
  if (object == nullptr) {
    [[maybe_unused]] const AllowAllocationInCapture allow{};
    object = make(arena_of(own, Place::device));
  }
  return object.get();
}

}  // namespace Lamina::Impl
