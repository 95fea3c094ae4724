// What MPI's profiling interface sees of a call.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

namespace Testing {

struct Traffic {
  std::map<int, std::vector<std::int64_t>> sent;  // the bytes of each message, by the rank that it goes to
  std::vector<std::int64_t> reductions;           // the bytes of each
  int other_collectives = 0;
  int duplicates = 0;
  int frees = 0;
  const void* last_buffer = nullptr;

  bool empty() const { return sent.empty() && reductions.empty() && other_collectives + duplicates + frees == 0; }
};

// `listener` hears the name of each MPI_Isend and MPI_Wait.
Traffic traffic_of(const std::function<void()>& call, const std::function<void(const char*)>& listener = {});

// A control for LAMINA_SKIP_UNLESS. It involves no other rank, and may not be called within traffic_of.
testing::AssertionResult mpi_traffic_is_seen();

inline bool reductions_fail = false;

}  // namespace Testing
