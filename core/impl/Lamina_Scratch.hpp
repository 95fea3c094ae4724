// Temporary arrays and library handles for the operations on an execution space instance.
#pragma once

#include <array>
#include <functional>
#include <typeindex>

#include "core/impl/Lamina_Arena.hpp"

namespace Lamina::Impl {

// Where a temporary array lies. Both the host and the instance's kernels reach pinned memory.
enum class Place { device, pinned, pageable };
inline constexpr int place_count = 3;

// Tells instances apart. Those whose kernels have ended when a launch returns need not be, and all have zeros here.
struct InstanceIdentity {
  std::uintptr_t address = 0;
  std::uint64_t serial = 0;  // differs between instances that have had the same address

  bool operator==(const InstanceIdentity& other) const { return address == other.address && serial == other.serial; }
};

// What a Scratch needs to know of an instance.
struct InstanceInfo {
  std::array<Allocator, place_count> allocators;
  InstanceIdentity identity = {};
  bool is_capturing = false;  // its work is being recorded into a graph

  // Whether another instance of this kind has been destroyed, and all its work is done. Null if that cannot be known.
  bool (*has_ended)(const InstanceIdentity&) = nullptr;
  void (*zero)(void* data, std::size_t bytes) = nullptr;  // at once, and not in the instance's order
};

struct Workspace;
void return_workspace(Workspace* workspace) noexcept;

// A frame on a stack of temporary arrays. An array lasts as long as the frame that it came from; kernels that were
// queued meanwhile may use it for longer, since whatever reuses it is queued after them.
//
// A public operation opens the outermost frame with scratch_of. That borrows a workspace, at the first request, and
// holds no lock: another thread, or a callback that calls Lamina, borrows another one. A function that needs arrays
// only while it runs takes a `const Scratch&`, and opens a nested frame. One that returns arrays takes a `Scratch&`.
class Scratch {
 public:
  using Describe = InstanceInfo (*)(const void* exec);

  // The instance must outlive the frame.
  Scratch(const void* exec, Describe describe) : exec_(exec), describe_(describe) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  ~Scratch() {
    outermost_->used_ = used_before_;
    if (workspace_ != nullptr) return_workspace(workspace_);
  }

  // A frame on top of the stack. Until it ends, all new arrays are its own.
  Scratch nested() const { return Scratch(outermost_); }

  // Uninitialised. Null for a count of zero, which costs nothing.
  template <class T>
  T* get(Index count, Place place = Place::device) {
    return count == 0 ? nullptr : static_cast<T*>(push(place, count * static_cast<Index>(sizeof(T))));
  }

  // Zeros for one CUDA kernel, which must leave them zero again.
  unsigned* counters(Index count) const;

  // The workspace's one object of this type, such as a library's handle. It is made from the workspace's arena and
  // these arguments when it is first asked for. It may pass to another instance, so it must not keep this one's stream.
  template <class T, class... Arguments>
  T& keep(const Arguments&... arguments) const {
    return *static_cast<T*>(kept(typeid(T), [&](Arena& arena) { return std::make_shared<T>(arena, arguments...); }));
  }

 private:
  using Offsets = std::array<Index, place_count>;

  explicit Scratch(Scratch* outermost) : outermost_(outermost), used_before_(outermost->used_) {}

  Workspace& workspace() const;
  void* push(Place place, Index bytes);
  void* kept(std::type_index type, const std::function<std::shared_ptr<void>(Arena&)>& make) const;

  Scratch* outermost_ = this;
  Offsets used_before_ = {};

  // Only the outermost frame has these.
  Offsets used_ = {};  // the bytes on each stack
  const void* exec_ = nullptr;
  Describe describe_ = nullptr;
  Workspace* workspace_ = nullptr;
};

}  // namespace Lamina::Impl
