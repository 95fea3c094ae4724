// How the threads of a CPU share a matrix.
#include <numeric>

#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Testing {
namespace {

namespace Impl = Lamina::Impl;

// Calls check(layout) for a host copy in each format.
template <class Check>
void for_each_layout(const Sparse& plain, const std::vector<Lamina::Format>& formats, const Check& check) {
  for (const Lamina::Format format : formats) {
    SCOPED_TRACE(Impl::name_of(format));
    const Lamina::Matrix<double, Kokkos::HostSpace> A(Exec(), Lamina::optimize(Exec(), csr_of(plain), {format}));
    A.impl_visit([&](const auto& stored) {
      ASSERT_GE(stored.layout.slots(), plain.nnz());
      if constexpr (Impl::FormatTraits<decltype(stored.layout), decltype(stored.values)>::has_simd)
        check(stored.layout);
    });
  }
}

// For each slot, the share that touches it first; -1 for none, and -2 for several.
template <class Layout>
std::vector<Index> first_touches(const Layout& layout, Index shares) {
  struct Record {
    std::vector<char> slots;
    std::vector<Index> owners;
  } record{std::vector<char>(layout.slots()), std::vector<Index>(layout.slots(), -1)};
  const auto in_turn = [](const void* context, const char*, Index tasks, const Impl::HostThreads::Task& task) {
    auto& [slots, owners] = *static_cast<Record*>(const_cast<void*>(context));
    for (Index number = 0; number < tasks; ++number) {
      std::fill(slots.begin(), slots.end(), 1);
      task(number);
      for (std::size_t s = 0; s < slots.size(); ++s) {
        if (slots[s] == 0) owners[s] = owners[s] == -1 ? number : -2;
      }
    }
  };
  Impl::test_switches.shares = shares;
  Impl::touch_slots({&record, in_turn, shares}, layout, record.slots.data(), 1);
  Impl::test_switches.shares = 0;
  return record.owners;
}

// The shares must follow each other without a gap, and a cut row must name all parts that hold its entries.
void expect_even_cover(const Impl::CsrLayout& layout, Index count) {
  SCOPED_TRACE(count);
  std::vector<Impl::CsrShare> shares;
  std::vector<Index> part_lengths;
  Index next = 0;
  for (Index number = 0; number < count; ++number) {
    const auto& [head, rows, tail, split] = shares.emplace_back(Impl::share_of(layout, {number, count}));
    const Index first = next;
    for (const Impl::Span& entries : {head, Impl::Span{layout.row_map[rows.first], layout.row_map[rows.last]}, tail}) {
      if (entries.first == entries.last) continue;
      EXPECT_EQ(entries.first, next);
      next = entries.last;
    }
    EXPECT_LE(next - first, (layout.nnz + 2 * layout.rows) / count + 10);
    part_lengths.insert(part_lengths.end(), {head.last - head.first, tail.last - tail.first});
  }
  EXPECT_EQ(next, layout.nnz);
  Index in_cut_rows = 0;
  for (const auto& [head, rows, tail, split] : shares) {
    if (split.row < 0) continue;
    const auto parts = part_lengths.begin() + split.first_part;
    EXPECT_EQ(std::accumulate(parts, parts + split.parts, Index{0}), layout.length(split.row));
    in_cut_rows += layout.length(split.row);
  }
  EXPECT_EQ(std::accumulate(part_lengths.begin(), part_lengths.end(), Index{0}), in_cut_rows);
}

TEST(HostShares, AreEvenInEntriesAlthoughRowsAreNot) {
  Random random(3);
  std::vector<Index> lengths(6000, 30);
  std::fill_n(lengths.begin(), 1000, 600);
  using Lamina::Format;
  for_each_layout(
      with_lengths(random, 5000, lengths), {Format::csr, Format::sell, Format::packed}, [](const auto& layout) {
        const std::vector<Index> owners = first_touches(layout, 4);
        for (const Index share : {0, 1, 2, 3})
          EXPECT_NEAR(std::count(owners.begin(), owners.end(), share), layout.slots() / 4.0, layout.slots() / 30.0);
        EXPECT_GE(*std::min_element(owners.begin(), owners.end()), 0);
      });
}

TEST(HostShares, EachDiagonalIsTouchedByTheThreadsOfItsRows) {
  for_each_layout(banded(9600, 9600, {-5, 0, 70}), {Lamina::Format::dia}, [](const auto& layout) {
    const std::vector<Index> owners = first_touches(layout, 3);
    const Index stride = layout.slots() / 3;
    for (Index slot = 0; slot < layout.slots(); ++slot)
      ASSERT_EQ(owners[slot], std::min<Index>(slot % stride / 3200, 2));
  });
}

// The second long row is spread over several shares, some of which then hold no whole row.
TEST(HostShares, OfCsrHoldEachEntryOnceAndCutLongRows) {
  Random random(5);
  std::vector<Index> lengths(400, 5);
  lengths[0] = 1500, lengths[7] = 0, lengths[200] = 9000, lengths[201] = 1100, lengths[399] = 2000;
  const auto A = csr_of(with_lengths(random, 10000, lengths));
  const Lamina::Matrix<double, Kokkos::HostSpace> on_host(Exec(), Lamina::optimize(Exec(), A, {Lamina::Format::csr}));
  on_host.impl_visit([&](const auto& stored) {
    if constexpr (std::is_same_v<decltype(stored.layout), Impl::CsrLayout>) {
      for (const Index count : {1, 2, 3, 7, 16, 61}) expect_even_cover(stored.layout, count);
    } else {
      ADD_FAILURE() << "not in CSR";
    }
  });
}

TEST(HostShares, TellScatteredColumnsFromThoseInBands) {
  Random random(7);
  constexpr Index slots = 70000;
  std::vector<std::uint32_t> scattered(slots), in_bands(slots);
  for (Index slot = 0; slot < slots; ++slot) {
    scattered[slot] = random() % 1000000;
    in_bands[slot] = slot / 5 + slot % 5 * 40000;
  }
  EXPECT_TRUE(Impl::looks_scattered(scattered.data(), {0, slots}));
  EXPECT_FALSE(Impl::looks_scattered(in_bands.data(), {0, slots}));
  EXPECT_FALSE(Impl::looks_scattered(scattered.data(), {slots, slots}));
}

}  // namespace
}  // namespace Testing
