// Kokkos has no hook for its start. But it lets back ends register during static initialisation, and starts them in
// Kokkos::initialize in the order of their names. So the hooks pose as a back end, whose name comes after the real
// ones.
#include <memory>
#include <string>
#include <vector>

#include "core/impl/Lamina_Compat.hpp"

#if KOKKOS_VERSION >= 30700
#define KOKKOS_IMPL_PUBLIC_INCLUDE  // lets this header include the others that it needs
#include <impl/Kokkos_ExecSpaceManager.hpp>
#undef KOKKOS_IMPL_PUBLIC_INCLUDE
#endif

namespace Lamina::Impl {
namespace {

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

struct StartHooks : IdleBackEnd {
  std::vector<void (*)()> hooks;

  void initialize(const Settings& /*settings*/) override {
    for (const auto hook : hooks) hook();
  }
};

}  // namespace

bool run_when_kokkos_starts(void (*hook)()) {
  if (Kokkos::is_initialized()) return false;
  static StartHooks* const registered = [] {
    auto hooks = std::make_unique<StartHooks>();
    StartHooks* const address = hooks.get();
    // Each copy of Lamina in a process needs a name of its own.
    Kokkos::Impl::ExecSpaceManager::get_instance().register_space_factory(
        "Lamina_" + std::to_string(reinterpret_cast<std::uintptr_t>(address)), std::move(hooks));
    return address;
  }();
  registered->hooks.push_back(hook);
  return true;
}

}  // namespace Lamina::Impl
