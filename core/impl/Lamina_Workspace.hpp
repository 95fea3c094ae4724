// The memory behind Scratch frames, and the pool that lends it.
#pragma once

#include <map>

#include "core/impl/Lamina_Scratch.hpp"

namespace Lamina::Impl {

// An array that is replaced by a larger one. The old one stays in its arena, because a queued kernel or a captured
// graph may still point into it.
struct GrowingArray {
  char* data = nullptr;
  Index bytes = 0;
};

// One operation at a time uses a workspace. It serves a single instance, whose order of work keeps the operations
// apart, and passes to another only when that one has ended.
struct Workspace {
  InstanceInfo instance;
  bool is_lent = false;
  bool is_in_graph = false;  // which may be replayed after the instance has ended, so the workspace never passes on

  std::array<Arena, place_count> arenas;
  std::array<GrowingArray, place_count> stacks;
  GrowingArray counters;
  std::map<std::type_index, std::shared_ptr<void>> objects;
};

// Prefers the instance's own workspaces, then those of instances that have ended, and makes a new one otherwise.
Workspace* borrow_workspace(const InstanceInfo& instance);

}  // namespace Lamina::Impl
