// The numbers that were tuned for a CPU architecture, apart from the kernels that use them. Each has its reason.
//
// They were measured on AMD's Zen, and every CPU takes them. To tune another architecture, derive a table from this
// one, override what differs, and choose it in the last line.
#pragma once

#include "core/impl/Lamina_Indices.hpp"

namespace Lamina::Impl {

struct ZenTuning {
  // A core's usual share of the caches. Values that fit stay there from one product to the next.
  static constexpr Index cache_bytes_per_thread = 2 << 20;

  // How threads share a matrix. Work is counted in entries.
  struct Shares {
    static constexpr Index row_work = 2;                     // finishing a row
    static constexpr Index shared_row_work = 8;              // the same, in a window that two threads write to
    static constexpr Index least_work_per_doubling = 10240;  // of the threads; less does not pay for waking them
  };

  // The shape of the packed layout.
  struct PackedLayout {
    static constexpr Index least_window = 256;
    static constexpr Index most_window = 1024;      // a window of y stays in the L1 cache
    static constexpr Index windows_per_thread = 4;  // two threads in one window write to the same cache lines
    static constexpr int width = 128;               // sharing a row among lanes gains nothing on a CPU
    static constexpr int part_width = 32;           // short parts read a stretch of x that stays in the cache
    static constexpr Index gather_bytes = 3;  // in the cache, gathering an element takes as long as reading this much
  };

  // How far ahead a product prefetches.
  struct Prefetch {
    static constexpr int value_bytes = 4096;     // what a fast core reads while it waits for busy memory once
    static constexpr int index_bytes = 2048;     // they are read in bursts, a slice at a time
    static constexpr int diagonal_bytes = 1024;  // in each diagonal of a pass
    static constexpr int slices = 8;
    static constexpr Index band_columns = 768;  // of x, beyond the last column of the rows at hand

    // Values of this many times the caches' size go past them, so that they do not push x out. That is for AMD only:
    // the hint means something else on each maker's processors.
    static constexpr Index caches_to_bypass = 16;
  };

  // Memory is a third faster in a few long streams than in many. So a block of rows, whose sums stay in the L1 cache,
  // takes its diagonals in several passes.
  struct DiaProduct {
    static constexpr Index diagonals_per_pass = 7;
    static constexpr int block_sum_bytes = 16 << 10;
  };
};

using CpuTuning = ZenTuning;

}  // namespace Lamina::Impl
