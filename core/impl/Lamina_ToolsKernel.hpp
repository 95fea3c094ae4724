#pragma once

#include "core/impl/Lamina_Compat.hpp"

namespace Lamina::Impl {

// Shows Kokkos Tools a kernel that Kokkos does not launch.
class ToolsKernel {
 public:
  template <class Exec>
  ToolsKernel(const char* label, const Exec& exec) : active_(Kokkos::Tools::profileLibraryLoaded()) {
    if (active_) Kokkos::Tools::beginParallelFor(label, instance_id(exec), &id_);
  }
  ~ToolsKernel() {
    if (active_) Kokkos::Tools::endParallelFor(id_);
  }
  ToolsKernel(const ToolsKernel&) = delete;
  ToolsKernel& operator=(const ToolsKernel&) = delete;

 private:
  bool active_;
  std::uint64_t id_ = 0;
};

}  // namespace Lamina::Impl
