// Finds the pages of x that each packed slice reads, and writes the indices of the slices that name their pages.
#pragma once

#include "core/impl/Lamina_Hash.hpp"
#include "core/impl/Lamina_Teams.hpp"
#include "formats/csr/impl/Lamina_CsrLayout.hpp"
#include "formats/packed/impl/Lamina_PackedLayout.hpp"

namespace Lamina::Impl {

// Whether most rows in a sample have a distance that 16 bits cannot hold, and no neighbour to share it with. Waits.
template <class Exec>
LAMINA_HOLDS_LAMBDAS bool most_rows_have_long_gaps(const Exec& exec, const CsrLayout& csr) {
  constexpr Index samples = 1024;
  const auto count = sum_over(
      "Lamina::packed::long_gaps", exec, samples, KOKKOS_LAMBDA(Index i) {
        const auto row = static_cast<Index>(hash_of(0, i) % csr.rows);
        const Index length = csr.length(row);
        const Index examined = smaller<Index>(length, 64);
        const auto column = [&](Index of_row, Index k) { return csr.columns[csr.row_map[of_row] + k]; };
        const auto is_like = [&](Index other) {
          return other >= 0 && other < csr.rows && csr.length(other) == length && column(other, 0) == column(row, 0) &&
                 column(other, length - 1) == column(row, length - 1);
        };
        bool has_gap = false;
        for (Index k = 1; k < examined; ++k) has_gap |= column(row, k) - column(row, k - 1) > UINT16_MAX;
        return Index{has_gap && !is_like(row - 1) && !is_like(row + 1) ? 1 : 0};
      });
  return 2 * count > samples;
}

// A hash set that numbers the pages of one slice as they come. The numbers vary from run to run; the columns that
// they stand for do not.
struct PageSet {
  static constexpr std::uint32_t cell_count = 2 * PackedSlice::most_pages;

  std::uint32_t cells[cell_count];  // a page plus one, or zero
  std::uint8_t numbers[cell_count];
  int count;

  // Each lane adds at most one page to a full set, so empty cells remain.
  KOKKOS_FUNCTION bool is_full() const { return *static_cast<const volatile int*>(&count) > PackedSlice::most_pages; }

  // Returns the page's cell. If the page is new, it is listed in `table`, unless that is null.
  KOKKOS_FUNCTION std::uint32_t insert(std::uint32_t page, std::uint16_t* table) {
    for (std::uint32_t cell = (page * 0x9e3779b9U) >> 16;; ++cell) {
      cell %= cell_count;
      std::uint32_t holder = *static_cast<const volatile std::uint32_t*>(cells + cell);
      if (holder == 0) holder = Kokkos::atomic_compare_exchange(cells + cell, 0U, page + 1);
      if (holder == page + 1) return cell;
      if (holder != 0) continue;
      const int number = Kokkos::atomic_fetch_add(&count, page > UINT16_MAX ? PackedSlice::most_pages + 1 : 1);
      numbers[cell] = static_cast<std::uint8_t>(number);
      if (table != nullptr) table[number] = static_cast<std::uint16_t>(page);
      return cell;
    }
  }
};

// With `counts`, it sets them to the number of pages of each slice that would be smaller with pages, and to zero for
// the others. Without, it writes the indices of the paged slices.
struct FindPages {
  static constexpr int slices_per_team = lanes_per_team / lanes_per_slice;

  PackedLayout packed;
  Indices columns;
  std::int32_t* counts;

  // Only wide indices can shrink, and only if few lanes share their distances.
  KOKKOS_FUNCTION bool takes(const PackedSlice& slice) const {
    return counts == nullptr ? slice.has(PackedSlice::is_paged)
                             : slice.with_pages(1).index_units() < slice.index_units();
  }

  KOKKOS_FUNCTION void insert_pages(const PackedSlice& slice, int lane, PageSet& set) const {
    const PackedLayout::LaneEntries entries = packed.entries_of(slice, lane);
    for (int k = 0; k < entries.count && !set.is_full(); ++k) {
      const auto column = static_cast<std::uint32_t>(columns[entries.first + Index{k} * entries.stride] - slice.base);
      set.insert(column >> PackedSlice::page_shift, counts == nullptr ? packed.pages_of(slice) : nullptr);
    }
  }

  // Padding repeats the lane's last column. A lane without entries takes the start of the first page.
  KOKKOS_FUNCTION void write_indices(const PackedSlice& slice, int lane, PageSet& set) const {
    const PackedLayout::LaneEntries entries = packed.entries_of(slice, lane);
    std::uint32_t index = 0;
    for (int k = 0; k < slice.width; ++k) {
      if (k < entries.count) {
        const auto column = static_cast<std::uint32_t>(columns[entries.first + Index{k} * entries.stride] - slice.base);
        const std::uint32_t number = set.numbers[set.insert(column >> PackedSlice::page_shift, nullptr)];
        index = number << PackedSlice::page_shift | column % PackedSlice::page_size;
      }
      packed.indices_of<std::uint16_t>(slice)[k * lanes_per_slice + lane] = static_cast<std::uint16_t>(index);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* sets = static_cast<PageSet*>(team.team_shmem().get_shmem(slices_per_team * sizeof(PageSet)));
    const Index first = Index{team.league_rank()} * slices_per_team;
    for (int phase = 0; phase < 3; ++phase) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, lanes_per_team), [&](int i) {
        const Index number = first + i / lanes_per_slice;
        const int lane = i % lanes_per_slice;
        if (number >= packed.slice_count) return;
        const PackedSlice slice = packed.slices[number];
        PageSet& set = sets[i / lanes_per_slice];
        if (phase == 0 && lane == 0 && counts != nullptr) counts[number] = 0;
        if (!takes(slice)) return;
        if (phase == 0) {
          for (std::uint32_t cell = lane; cell < PageSet::cell_count; cell += lanes_per_slice) set.cells[cell] = 0;
          if (lane == 0) set.count = 0;
        } else if (phase == 1) {
          insert_pages(slice, lane, set);
        } else if (counts == nullptr) {
          write_indices(slice, lane, set);
        } else if (lane == 0 && !set.is_full() && slice.with_pages(set.count).index_units() < slice.index_units()) {
          counts[number] = set.count;
        }
      });
      team.team_barrier();
    }
  }

  template <class Exec>
  void run(const Exec& exec) const {
    for_each_team("Lamina::packed::pages", exec, divide_up(packed.slice_count, slices_per_team),
                  slices_per_team * sizeof(PageSet), *this);
  }
};

// A kernel that can read pages keeps fewer threads busy, so they are taken only where they save a share of the bytes.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void choose_pages(const Exec& exec, const CsrLayout& csr, double least_saving_per_entry,
                                       std::int32_t* counts, PackedLayout& packed) {
  PackedSlice* slices = packed.slices;
  FindPages{packed, csr.columns, counts}.run(exec);
  const auto saved_units = sum_over(
      "Lamina::packed::page_savings", exec, packed.slice_count, KOKKOS_LAMBDA(Index s) {
        return counts[s] == 0 ? Index{0} : slices[s].index_units() - slices[s].with_pages(counts[s]).index_units();
      });
  packed.has_pages = static_cast<double>(saved_units * PackedSlice::index_unit) >
                     least_saving_per_entry * static_cast<double>(packed.nnz);
  for_each_index(
      "Lamina::packed::take_pages", exec, packed.has_pages ? packed.slice_count : 0, KOKKOS_LAMBDA(Index s) {
        if (counts[s] > 0) slices[s] = slices[s].with_pages(counts[s]);
      });
}

}  // namespace Lamina::Impl
