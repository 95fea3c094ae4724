// How the threads of a CPU share a matrix.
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

}  // namespace
}  // namespace Testing
