// What Kokkos Tools sees of a call, and controls that tell whether it can see anything.
#pragma once

#include <Lamina.hpp>
#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "Plain.hpp"

namespace Testing {

namespace Tools = Kokkos::Tools::Experimental;

struct Events {
  std::vector<std::string> kernels;
  std::vector<std::string> allocations;
  std::map<const void*, std::string> alive;
  std::vector<std::string> fences;
  std::uint64_t lamina_bytes = 0;  // of all allocations with Lamina's labels
  int unlabelled_allocations = 0;  // outside kernels, since Kokkos' OpenMP threads make their own within them
};

inline Events events;

// Kokkos' OpenMP threads allocate their own work arrays, all at once.
inline std::mutex allocation_turn;

inline int kernels_under_way = 0;

inline bool is_lamina_label(const std::string& label) { return label.rfind("Lamina::", 0) == 0; }

inline Events record(const std::function<void()>& call) {
  events = {};
  kernels_under_way = 0;
  struct Restore {
    Tools::EventSet before = Tools::get_callbacks();
    ~Restore() { Tools::set_callbacks(before); }
  } const restore{};
  const auto begin_kernel = [](const char* label, std::uint32_t, std::uint64_t*) {
    events.kernels.emplace_back(label);
    ++kernels_under_way;
  };
  const auto end_kernel = [](std::uint64_t) { --kernels_under_way; };
  Tools::set_begin_parallel_for_callback(begin_kernel);
  Tools::set_begin_parallel_reduce_callback(begin_kernel);
  Tools::set_begin_parallel_scan_callback(begin_kernel);
  Tools::set_end_parallel_for_callback(end_kernel);
  Tools::set_end_parallel_reduce_callback(end_kernel);
  Tools::set_end_parallel_scan_callback(end_kernel);
  Tools::set_begin_fence_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    // Kokkos fences around each call of a tool.
    if (std::string(label).find("Tool Fence") == std::string::npos) events.fences.emplace_back(label);
  });
  Tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void* data, std::uint64_t size) {
        if (size == 0) return;  // as Kokkos reports at each launch of teams on CUDA
        const std::lock_guard turn(allocation_turn);
        events.allocations.emplace_back(label);
        events.alive[data] = label;
        if (is_lamina_label(label)) events.lamina_bytes += size;
        if (kernels_under_way == 0 && events.allocations.back() == "[unlabeled]") ++events.unlabelled_allocations;
      });
  Tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void* data, std::uint64_t) {
    const std::lock_guard turn(allocation_turn);
    events.alive.erase(data);
  });
  call();
  return events;
}

// A control leaves `events` as they were.
inline Events record_control(const std::function<void()>& call) {
  Events earlier = events;
  record(call);
  return std::exchange(events, std::move(earlier));
}

// The three tools_see functions are controls for LAMINA_SKIP_UNLESS. Before Kokkos 3.5 a tool sees only the fences that
// Lamina itself asks for.
inline testing::AssertionResult tools_see_fences() {
  const Events seen = record_control([] { Lamina::Impl::fence(Kokkos::DefaultExecutionSpace()); });
  if (!seen.fences.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "Kokkos Tools sees no fences with KOKKOS_VERSION " << KOKKOS_VERSION;
}

inline testing::AssertionResult tools_see_allocations() {
  const Kokkos::DefaultExecutionSpace::memory_space memory{};
  const Events seen = record_control([&] { memory.deallocate("control", memory.allocate("control", 64), 64); });
  if (seen.allocations == std::vector<std::string>{"control"} && seen.alive.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "Kokkos Tools does not see memory being allocated and freed";
}

struct IdleKernel {
  KOKKOS_FUNCTION void operator()(int /*index*/) const {}
};

inline Events record_idle_kernel() {
  return record_control([] { Kokkos::parallel_for("control", Kokkos::RangePolicy<>(0, 1), IdleKernel()); });
}

inline testing::AssertionResult tools_see_kernels() {
  if (record_idle_kernel().kernels == std::vector<std::string>{"control"}) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "Kokkos Tools sees no kernels";
}

// Each of the next three marks the test as skipped if its control fails, so each belongs in a test of its own.

inline void expect_no_fence(const Events& seen) {
  LAMINA_SKIP_UNLESS(tools_see_fences());
  // Kokkos' Threads back end ends every launch with a fence, under a label of its own.
  std::vector<std::string> fences = seen.fences;
  for (const std::string& of_any_launch : record_idle_kernel().fences)
    fences.erase(std::remove(fences.begin(), fences.end(), of_any_launch), fences.end());
  EXPECT_EQ(fences, std::vector<std::string>{});
}

inline void expect_no_allocation(const Events& seen) {
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  EXPECT_EQ(seen.allocations, std::vector<std::string>{});
}

inline void expect_labelled(const Events& seen) {
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  LAMINA_SKIP_UNLESS(tools_see_allocations());
  EXPECT_FALSE(seen.kernels.empty()) << "there is no kernel whose label could be wrong";
  for (const auto& label : seen.kernels) EXPECT_TRUE(is_lamina_label(label)) << label;
  // Kokkos keeps work arrays of its own for reductions and teams.
  for (const auto& label : seen.allocations)
    EXPECT_TRUE(is_lamina_label(label) || label.rfind("Kokkos::", 0) == 0 || label == "[unlabeled]") << label;
  EXPECT_EQ(seen.unlabelled_allocations, 0);
}

}  // namespace Testing
