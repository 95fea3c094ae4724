// What Kokkos Tools sees of a call.
#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <functional>
#include <map>
#include <mutex>

namespace Testing {

namespace Tools = Kokkos::Tools::Experimental;

struct Events {
  std::vector<std::string> kernels;
  std::vector<std::string> allocations;
  std::map<const void*, std::string> alive;
  std::vector<std::string> fences;
};

inline Events events;

// Kokkos' OpenMP threads allocate their own work arrays, all at once.
inline std::mutex allocation_turn;

inline Events record(const std::function<void()>& call) {
  events = {};
  const auto before = Tools::get_callbacks();
  const auto kernel = [](const char* label, std::uint32_t, std::uint64_t*) { events.kernels.emplace_back(label); };
  Tools::set_begin_parallel_for_callback(kernel);
  Tools::set_begin_parallel_reduce_callback(kernel);
  Tools::set_begin_parallel_scan_callback(kernel);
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
      });
  Tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void* data, std::uint64_t) {
    const std::lock_guard turn(allocation_turn);
    events.alive.erase(data);
  });
  call();
  Tools::set_callbacks(before);
  return events;
}

inline void expect_no_allocation_or_fence(const Events& seen) {
  EXPECT_EQ(seen.allocations, std::vector<std::string>{});
  EXPECT_EQ(seen.fences, std::vector<std::string>{});
}

inline void expect_labelled(const Events& seen) {
  for (const auto& label : seen.kernels) EXPECT_EQ(label.rfind("Lamina::", 0), 0U) << label;
  // Kokkos keeps work arrays of its own for reductions; those of its OpenMP threads have no label.
  for (const auto& label : seen.allocations)
    EXPECT_TRUE(label.rfind("Lamina::", 0) == 0 || label.rfind("Kokkos::", 0) == 0 || label == "[unlabeled]") << label;
}

}  // namespace Testing
