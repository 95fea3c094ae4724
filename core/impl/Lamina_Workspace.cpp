#include "core/impl/Lamina_Workspace.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "core/impl/Lamina_Compat.hpp"

namespace Lamina::Impl {
namespace {

// Nothing is allocated or freed under the lock, as either may call a Kokkos tool, and that may call Lamina.
struct Pool {
  std::mutex mutex;
  std::list<Workspace> workspaces;
  bool is_closed = false;
};

// It is never destroyed, because Kokkos may be finalised by the destructor of an older static object.
Pool& pool() {
  static Pool& only = *new Pool;
  return only;
}

void free_idle_workspaces() {
  std::list<Workspace> idle;
  const std::lock_guard lock(pool().mutex);
  pool().is_closed = true;
  std::list<Workspace>& all = pool().workspaces;
  for (auto next = all.begin(); next != all.end();) {
    const auto current = next++;
    if (!current->is_lent) idle.splice(idle.end(), all, current);
  }
}

// The hook cannot wait for Lamina's first call, which may come from another hook: Kokkos would then drop the new hook
// and run the other one twice. Nor can it be added before Kokkos starts, since the list of hooks may not exist yet.
[[maybe_unused]] const bool frees_at_finalize = [] {
  const auto add_hook = [] { Kokkos::push_finalize_hook(free_idle_workspaces); };
  if (!run_when_kokkos_starts(add_hook)) add_hook();
  return true;
}();

}  // namespace

Workspace* borrow_workspace(const InstanceInfo& instance) {
  const std::lock_guard lock(pool().mutex);
  std::list<Workspace>& all = pool().workspaces;
  const auto first_idle = [&](const auto& suits) {
    return std::find_if(all.begin(), all.end(), [&](const Workspace& workspace) {
      return !workspace.is_lent && workspace.instance.allocators == instance.allocators && suits(workspace);
    });
  };
  auto found = first_idle([&](const Workspace& other) { return other.instance.identity == instance.identity; });
  if (found == all.end() && instance.has_ended != nullptr) {
    found = first_idle(
        [&](const Workspace& other) { return !other.is_in_graph && instance.has_ended(other.instance.identity); });
  }
  if (found == all.end()) {
    found = all.emplace(all.end());
    for (int place = 0; place < place_count; ++place) found->arenas[place] = Arena(instance.allocators[place]);
  }
  found->instance = instance;
  found->is_lent = true;
  found->is_in_graph = found->is_in_graph || instance.is_capturing;
  return &*found;
}

void return_workspace(Workspace* workspace) noexcept {
  std::unique_lock lock(pool().mutex);
  workspace->is_lent = false;
  const bool is_closed = pool().is_closed;
  lock.unlock();
  // A call can still come after the hook, from a tool or from a hook that was added before Lamina was loaded.
  if (is_closed) free_idle_workspaces();
}

}  // namespace Lamina::Impl
