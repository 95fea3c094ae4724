// Frames of scratch, the pool of workspaces behind them, and calls from places where other code is running.
#include <future>

#include "OnDevice.hpp"
#include "ToolsEvents.hpp"

namespace Testing {
namespace {

using Lamina::Impl::InstanceIdentity;
using Lamina::Impl::InstanceInfo;
using Lamina::Impl::Scratch;

// Stands for a GPU's instance, so that any machine can test who gets which workspace. Each test has its own device.
struct MockInstance {
  static inline std::vector<std::uint64_t> ended;
  static inline std::vector<int> devices_of_allocations;

  int device;
  InstanceIdentity identity;
  bool is_capturing = false;

  static std::shared_ptr<void> allocate(int on_device, const char* /*label*/, std::size_t bytes) {
    devices_of_allocations.push_back(on_device);
    return {std::malloc(bytes), std::free};
  }

  static InstanceInfo describe(const void* instance) {
    const auto& own = *static_cast<const MockInstance*>(instance);
    const Lamina::Impl::Allocator allocator{allocate, own.device};
    return {{allocator, allocator, allocator}, own.identity, own.is_capturing, [](const InstanceIdentity& other) {
              return std::count(ended.begin(), ended.end(), other.serial) > 0;
            }};
  }

  Scratch scratch() const { return {this, describe}; }
  void* first_array() const { return scratch().get<char>(100); }
  void end() const { ended.push_back(identity.serial); }
};

TEST(Scratch, ANestedFrameLiesAboveItsParentAndGivesItsArraysBack) {
  const MockInstance instance{1, {1, 1}};
  Scratch outer = instance.scratch();
  char* const kept = outer.get<char>(1000);
  char* const first = outer.nested().get<char>(1000);
  EXPECT_GE(first, kept + 1000);
  EXPECT_EQ(outer.nested().get<char>(10), first);
  EXPECT_EQ(outer.get<char>(0), nullptr);
  EXPECT_EQ(outer.get<char>(1), first);
}

TEST(Scratch, ArraysSurviveGrowthAndTheSameCallNeverAllocatesAgain) {
  const MockInstance instance{2, {1, 2}};
  const auto call = [&](Index scale) {
    Scratch scratch = instance.scratch();
    std::vector<std::pair<char*, Index>> arrays;
    for (const Index size : {10 * scale, 3000 * scale, scale, 70000 * scale}) {
      arrays.emplace_back(scratch.get<char>(size), size);
      std::fill_n(arrays.back().first, size, static_cast<char>(arrays.size()));
    }
    for (std::size_t i = 0; i < arrays.size(); ++i)
      EXPECT_EQ(std::count(arrays[i].first, arrays[i].first + arrays[i].second, i + 1), arrays[i].second);
  };
  MockInstance::devices_of_allocations.clear();
  call(9);
  EXPECT_EQ(MockInstance::devices_of_allocations, (std::vector{2, 2, 2}));
  call(9);
  call(4);
  EXPECT_EQ(MockInstance::devices_of_allocations.size(), 3U);
}

TEST(Scratch, AWorkspacePassesOnOnlyWhenItsInstanceHasEnded) {
  const MockInstance first{3, {1, 3}}, second{3, {2, 4}}, at_same_address{3, {1, 5}}, on_other_device{4, {3, 6}};
  void* const array = first.first_array();
  EXPECT_NE(second.first_array(), array);
  EXPECT_EQ(first.first_array(), array);
  first.end();
  EXPECT_NE(on_other_device.first_array(), array);
  EXPECT_EQ(at_same_address.first_array(), array);
}

TEST(Scratch, AWorkspaceThatAGraphUsesNeverPassesOn) {
  MockInstance captured{5, {1, 7}};
  void* const array = captured.first_array();
  captured.is_capturing = true;
  EXPECT_EQ(captured.first_array(), array);
  captured.is_capturing = false;
  EXPECT_EQ(captured.first_array(), array);
  captured.end();
  EXPECT_NE((MockInstance{5, {1, 8}}.first_array()), array);
}

TEST(Scratch, AnOpenFrameNeitherBlocksNorSharesWithOtherCalls) {
  const MockInstance instance{6, {1, 9}};
  Scratch open = instance.scratch();
  void* const array = open.get<char>(100);
  EXPECT_NE(instance.first_array(), array);
  EXPECT_NE(std::async(std::launch::async, [&] { return instance.first_array(); }).get(), array);
}

// Long enough to need scratch, and teams.
double norm_of_constant(double value) {
  const Kokkos::View<double*> x("x", 90000);
  Kokkos::deep_copy(x, value);
  return Lamina::norm(Exec(), x, Lamina::Norm::two);
}

TEST(Scratch, AToolMayCallLaminaWhileItIsToldOfAKernel) {
  static std::vector<double> inner;
  static bool is_inside = false;
  double outer = 0;
  record([&] {
    Tools::set_begin_parallel_for_callback([](const char* label, std::uint32_t, std::uint64_t*) {
      if (is_inside || std::string(label).rfind("Lamina::", 0) != 0) return;
      is_inside = true;
      inner.push_back(norm_of_constant(2));
      is_inside = false;
    });
    outer = norm_of_constant(1);
  });
  EXPECT_EQ(outer, 300);
  EXPECT_GE(inner.size(), 3U);
  EXPECT_EQ(inner, std::vector(inner.size(), 600.0));
}

// Exits with 0 if the hook runs once, gets the right number, and leaves nothing allocated.
[[noreturn]] void call_from_finalize_hook(bool calls_before) {
  static std::vector<double> results;
  Kokkos::push_finalize_hook([] { results.push_back(norm_of_constant(1)); });
  record([&] {
    if (calls_before) norm_of_constant(3);
    Kokkos::finalize();
    const auto is_scratch = [](const auto& item) { return item.second == "Lamina::scratch"; };
    const bool had_scratch = std::count(events.allocations.begin(), events.allocations.end(), "Lamina::scratch") > 0;
    const bool is_freed = std::none_of(events.alive.begin(), events.alive.end(), is_scratch);
    std::_Exit(results == std::vector{300.0} && had_scratch && is_freed ? 0 : 1);
  });
  std::abort();
}

TEST(ScratchDeathTest, AFinalizeHookMayCallLamina) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  EXPECT_EXIT(call_from_finalize_hook(false), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(call_from_finalize_hook(true), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace Testing
