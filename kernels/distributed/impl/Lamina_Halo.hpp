// What a rank keeps to exchange elements of vectors with its neighbours.
#pragma once

#include "core/Lamina_Communicator.hpp"
#include "formats/impl/Lamina_Origin.hpp"
#include "kernels/distributed/impl/Lamina_Ownership.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl {

// Numbers of rows of a vector, in the matrix's memory.
struct RowList {
  Indices rows;
  Index count = 0;
};

struct Halo {
  Communicator communicator;
  Ownership own;
  std::optional<bool> device_buffers;
  std::vector<Neighbour> owners;  // send this rank its ghosts
  std::vector<Neighbour> users;   // get the elements in `sent`
  Index ghosts = 0;
  RowList sent;
  RowList boundary;                       // the rows that have entries in other ranks' columns
  const HeldWord* is_boundary = nullptr;  // the same rows as a bitmap; null if there are none
  Arena arrays;

  bool has_neighbours() const { return !owners.empty() || !users.empty(); }

  // Whether messages pass through pinned host memory.
  template <class Exec>
  bool stages() const {
    if (device_buffers) return !*device_buffers;
    return !on_host<Exec> && (device_memory_is_pooled || !communicator.impl_ranks().takes_memory_of(Exec::name()));
  }
};

// The check of a symmetry names an entry by its place in the rank's own block, so its error must say where that is.
template <class Check>
void check_block_at(Index first_row, const Check& check) {
  try {
    check();
  } catch (const Error& error) {
    if (first_row == 0) throw;
    throw Error(text(error.what(), ", in the block that begins at (", first_row, ", ", first_row, ")"));
  }
}

struct DistributedMembers {
  std::shared_ptr<const Halo> halo = std::make_shared<Halo>();
  Index global_nnz = 0;
  PatternKey source;
};

}  // namespace Lamina::Impl
