// A finalize hook that is added before the program can add any of its own.
//
// It cannot wait for Lamina's first call, which may come from another hook: Kokkos would then drop the new hook and
// run the other one twice. Nor can a static initialiser add it, since Kokkos' list of hooks may not exist yet. But
// Kokkos lets back ends register at that time, and starts them in Kokkos::initialize, so the hook poses as one.
#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <string>

#if KOKKOS_VERSION >= 30700
#define KOKKOS_IMPL_PUBLIC_INCLUDE  // lets this header include the others that it needs
#include <impl/Kokkos_ExecSpaceManager.hpp>
#undef KOKKOS_IMPL_PUBLIC_INCLUDE
#endif

namespace Lamina::Impl {

#if KOKKOS_VERSION >= 30700
struct IdleBackEnd : Kokkos::Impl::ExecSpaceBase {
  using Settings = Kokkos::InitializationSettings;

  void finalize() override {}
  void static_fence(const std::string& /*label*/) override {}
  void print_configuration(std::ostream& /*stream*/, bool /*verbose*/) override {}
};
#else
struct IdleBackEnd : Kokkos::Impl::ExecSpaceInitializerBase {
  using Settings = Kokkos::InitArguments;

  void finalize(bool /*all_spaces*/) override {}
  void fence() override {}
#if KOKKOS_VERSION >= 30500
  void fence(const std::string& /*label*/) override {}
#endif
  void print_configuration(std::ostream& /*stream*/, bool /*verbose*/) override {}
};
#endif

struct HookAtStart : IdleBackEnd {
  void (*hook)();

  explicit HookAtStart(void (*own_hook)()) : hook(own_hook) {}

  void initialize(const Settings& /*settings*/) override { Kokkos::push_finalize_hook(hook); }
};

// For a static initialiser, which is why it returns a value. Kokkos is already running if Lamina is in a plug-in.
inline bool add_last_finalize_hook(void (*hook)()) {
  if (Kokkos::is_initialized()) {
    Kokkos::push_finalize_hook(hook);
  } else {
    // Each copy of Lamina in a process needs a name of its own.
    Kokkos::Impl::ExecSpaceManager::get_instance().register_space_factory(
        "Lamina_" + std::to_string(reinterpret_cast<std::uintptr_t>(hook)), std::make_unique<HookAtStart>(hook));
  }
  return true;
}

}  // namespace Lamina::Impl
