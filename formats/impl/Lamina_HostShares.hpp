// How the threads of a CPU share a matrix. Products and the first touch of its arrays use the same shares, so that a
// page lies in the memory nearest to the thread that reads it.
#pragma once

#include <array>

#include "core/impl/Lamina_CpuTuning.hpp"
#include "core/impl/Lamina_HostThreads.hpp"
#include "formats/impl/Lamina_Formats.hpp"

namespace Lamina::Impl {

struct Share {
  Index number;
  Index count;
};

struct Span {
  Index first = 0;
  Index last = 0;
};

// All threads, or one if waking the others would take longer than the work: `repeats` products in real arithmetic.
Index share_count(Index threads, Index rows, Index slots, Index repeats = 1);

// Whether the values stay in the caches from one product to the next.
inline bool stays_in_cache(Index value_bytes, Index threads) {
  return value_bytes <= threads * CpuTuning::cache_bytes_per_thread;
}

// Spans of about equal work: of rows for CSR, of 32 rows for DIA, else of slices. The parts of long rows, which come
// first in a packed layout, read x in a way of their own, and so are shared out apart from the other slices.
std::array<Span, 1> spans_of(const CsrLayout& layout, Share share);
std::array<Span, 1> spans_of(const SellLayout& layout, Share share);
std::array<Span, 1> spans_of(const DiaLayout& layout, Share share);
std::array<Span, 2> spans_of(const PackedLayout& layout, Share share);

// A thread's share of CSR in a product, for which a long row is cut where the shares meet.
struct CsrShare {
  Span head;       // the entries that continue a row of earlier shares
  Span rows;       // the whole rows
  Span tail;       // the entries that begin a row, which later shares continue
  SplitRow split;  // that row, or none; the head of share s is part 2 s, and its tail part 2 s + 1
};

CsrShare share_of(const CsrLayout& layout, Share share);

// Whether these columns jump about in x, so that the hardware cannot prefetch it. It reads only a few samples.
bool looks_scattered(const std::uint32_t* columns, Span slots);

// Calls visit(span) for each span that is not empty, on the thread that multiplies it.
template <class Layout, class Visit>
void for_each_span(const char* label, const HostThreads& threads, const Layout& layout, const Visit& visit) {
  const Index count = share_count(threads.count(), layout.rows, layout.slots());
  threads.run(label, count, [&](Index number) {
    for (const Span& span : spans_of(layout, {number, count})) {
      if (span.first < span.last) visit(span);
    }
  });
}

// Zeroes a new array that has an item of `item_bytes` for each slot from `first_slot` on.
template <class Layout>
void touch_slots(const HostThreads& threads, const Layout& layout, void* array, Index item_bytes, Index first_slot = 0);

void touch_indices(const HostThreads& threads, const PackedLayout& layout);

}  // namespace Lamina::Impl
