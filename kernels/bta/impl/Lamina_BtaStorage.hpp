// The memory behind a block tridiagonal matrix or factor, and the record of whether its values are still valid.
#pragma once

#include "core/impl/Lamina_Arena.hpp"
#include "kernels/bta/Lamina_NotPositiveDefinite.hpp"
#include "kernels/bta/impl/Lamina_BtaLayout.hpp"

namespace Lamina::Impl {

enum class Content { matrix, factor };

// Shared by all copies of a handle. An operation in place makes a second BtaStorage on the same memory, which then
// becomes the owner, so that later use of the first one throws.
template <class T>
struct BtaStorage {
  BtaShape shape;
  Arena arena;
  BtaBlocks<T> blocks;
  std::shared_ptr<const BtaStorage*> owner = std::make_shared<const BtaStorage*>();  // null if no values are valid

  BtaStorage() = default;

  BtaStorage(const char* operation, Arena memory, const BtaShape& given, Index most_panels = max_int32)
      : shape(given), arena(std::move(memory)) {
    check_shape(operation, shape);
    blocks = {BtaLayout::of(shape)};
    blocks.panels = smaller(blocks.count, most_panels);
    if (blocks.pitch() > 1 << 28) fail(operation, describe(shape), " are too large to store");
    blocks.data = arena.allocate<T>("Lamina::bta::blocks", blocks.elements());
  }

  Strided<T> all() const { return Strided<T>::contiguous(blocks.data, blocks.elements()); }

  // `info` is zero, or one more than the block where a factorisation failed.
  void require_success(const char* operation, int info) const {
    if (info == 0) return;
    const Index block = info - 1 == blocks.count ? shape.num_blocks : info - 1;
    throw NotPositiveDefinite(
        text("Lamina::", operation, ": the matrix is not positive definite, or holds Inf or NaN: the factorisation ",
             "fails in block ", block, block == shape.num_blocks ? ", the arrow's tip" : "", " (of ", describe(shape),
             ")"),
        block);
  }

  void mark_valid() const { *owner = this; }
  void invalidate() const { *owner = nullptr; }

  void require(const char* operation, Content wanted) const {
    if (*owner == this || blocks.rows() == 0) return;
    fail(operation, wanted == Content::factor
                        ? "L holds no factor: none has been computed, the last factorisation failed, or its memory has "
                          "been reused in place"
                        : "the matrix has been overwritten by an operation in place");
  }

  void require_shape(const char* operation, const char* name, const BtaShape& wanted) const {
    if (shape.block_size != wanted.block_size || shape.num_blocks != wanted.num_blocks ||
        shape.arrow_size != wanted.arrow_size) {
      fail(operation, name, " has ", describe(shape), ", but needs ", describe(wanted),
           "; the constructor (exec, shape) allocates that");
    }
  }
};

}  // namespace Lamina::Impl
