// What a rank keeps to exchange elements of vectors with its neighbours.
#pragma once

#include "Lamina_Communicator.hpp"
#include "Lamina_Ownership.hpp"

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
  std::vector<Neighbour> users;   // get the elements in `demanded`
  Index ghosts = 0;
  RowList demanded;
  RowList boundary;
  Arena arrays;

  bool has_neighbours() const { return !owners.empty() || !users.empty(); }

  // Whether messages pass through pinned host memory.
  template <class Exec>
  bool stages() const {
    if (device_buffers) return !*device_buffers;
    return !on_host<Exec> && (device_memory_is_pooled || !communicator.impl_ranks().takes_memory_of(Exec::name()));
  }
};

}  // namespace Lamina::Impl
