#pragma once

#include "Lamina_CooMatrix.hpp"
#include "Lamina_Source.hpp"

namespace Lamina {

/// Options of the assembly of a CsrMatrix from triplets.
struct AssemblyOptions {
  bool skip_negative = false;  ///< leave out triplets with a negative index, rather than throw
};

/// Compressed sparse rows, on three Views. The columns of a row may be unsorted, and repeats add up.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = std::int64_t>
class CsrMatrix : public Impl::Bases::MatrixBase<CsrMatrix<Scalar, Device, Ordinal, Offset>, Scalar, Device, Ordinal> {
  using Memory = typename Device::memory_space;
  using Space = Kokkos::Device<typename Device::execution_space, Memory>;
  using Value = Impl::Plain<std::remove_const_t<Scalar>>;

 public:
  using offset_type = Offset;                               ///< of the elements of row_map()
  using row_map_type = Kokkos::View<const Offset*, Space>;  ///< of row_map()
  using entries_type = Kokkos::View<Ordinal*, Space>;       ///< of entries()
  using values_type = Kokkos::View<Scalar*, Space>;         ///< of values()

  /// A 0 x 0 matrix.
  CsrMatrix() = default;

  /// Wraps three contiguous Views, and checks the structure after a global fence. It must not change afterwards.
  template <class RowMap, class Entries, class Values>
  CsrMatrix(std::int64_t rows, std::int64_t cols, const RowMap& row_map, const Entries& entries, const Values& values) {
    Impl::check_extents<Ordinal>("CsrMatrix", rows, cols);
    row_map_ = Impl::wrap_array<row_map_type>("CsrMatrix", "row_map", row_map, owners_);
    entries_ = Impl::wrap_array<entries_type>("CsrMatrix", "entries", entries, owners_);
    values_ = Impl::wrap_array<values_type>("CsrMatrix", "values", values, owners_);
    Impl::check_csr_lengths("CsrMatrix", rows, row_map.extent(0), entries.extent(0), values.extent(0));
    point_at_arrays(rows, cols);
    Impl::fence_all();
    Impl::check_csr("CsrMatrix", typename Device::execution_space(), layout_);
  }

  /// Wraps the arrays of a KokkosSparse::CrsMatrix with the same Offset type.
  template <class Crs, std::enable_if_t<Impl::is_crs<Crs>, int> = 0>
  CsrMatrix(const Crs& crs)
      : CsrMatrix(crs.numRows(), crs.numCols(), crs.graph.row_map, crs.graph.entries, crs.values) {}

  /// Shares a matrix whose Device is another name for the same memory space, or whose values are not const.
  template <
      class OtherScalar, class OtherDevice,
      std::enable_if_t<std::is_convertible_v<OtherScalar*, Scalar*> && Impl::same_memory<OtherDevice, Device>, int> = 0>
  CsrMatrix(const CsrMatrix<OtherScalar, OtherDevice, Ordinal, Offset>& other)
      : owners_(other.owners_),
        row_map_(other.row_map_),
        entries_(other.entries_),
        values_(other.values_),
        layout_(other.layout_),
        map_(other.map_),
        map_arrays_(other.map_arrays_) {}

  /// Assembles triplets: rows come out sorted, and repeats are summed in the order of the triplets. update_values
  /// then takes values in that order too.
  template <class Exec, class CooScalar, class CooDevice>
  CsrMatrix(const Exec& exec, const CooMatrix<CooScalar, CooDevice, Ordinal>& coo,
            const AssemblyOptions& options = {}) {
    static_assert(std::is_same_v<const Scalar, const CooScalar>, "Lamina: a conversion keeps the Scalar type.");
    Impl::require_reach<Exec, Memory>();
    Impl::require_reach<Exec, typename CooDevice::memory_space>();
    const auto triplets = coo.impl_stored();
    Impl::check_coo("CsrMatrix", exec, triplets.layout, options.skip_negative);
    *this = {exec, Impl::Source<Value>{Impl::assemble(exec, Impl::arena_in<Memory>(), triplets.layout),
                                       triplets.all_values()}};
  }

  /// Copies a CsrMatrix or a KokkosSparse::CrsMatrix, with any offset type, from this or another memory space.
  /// The copy's update_values takes what the original's takes.
  template <class Exec, class Csr, std::enable_if_t<Impl::is_csr<Csr>, int> = 0>
  CsrMatrix(const Exec& exec, const Csr& other) {
    static_assert(std::is_same_v<const Scalar, const Impl::ScalarOf<Csr>>, "Lamina: a copy keeps the Scalar type.");
    using From = Impl::MemoryOf<Csr>;
    const auto A = Impl::stored_csr(other);
    // The indices cross as they are; the check and the change of width run where they arrive.
    Impl::Arena temporary = Impl::arena_in<Memory>();
    const auto bring = [&](Impl::Indices& indices, Impl::Index count) {
      if (!indices) return;
      void* copy = temporary.allocate<char>("Lamina::csr::arriving", count * indices.width());
      Impl::copy_bytes<Memory, From>(exec, copy, indices.data, count * indices.width());
      indices.data = copy;
    };
    Impl::CsrLayout arrived = A.layout;
    if (!std::is_same_v<Memory, From>) {
      bring(arrived.row_map, arrived.rows + 1);
      bring(arrived.columns, arrived.nnz);
    }
    Impl::fence(exec);
    const auto here = Impl::instance_for<Space>(exec);
    Impl::check_csr("CsrMatrix", here, arrived);
    Impl::copy_bytes<Memory, From>(exec, copy_pattern(here, arrived), A.values, arrived.nnz * sizeof(Scalar));
    if constexpr (!Impl::is_crs<Csr>) {
      map_ = other.impl_stored().map;
      map_arrays_ = Impl::copy_arena<Memory, From>(exec, other.map_arrays_);
      Impl::translate_pointers(map_, other.map_arrays_, map_arrays_);
    }
    Impl::fence(here);
    Impl::fence(exec);
  }

  /// Where each row begins in the other two arrays, and then where the last one ends.
  const row_map_type& row_map() const { return row_map_; }
  /// The column of each entry, from 0. It is not const, as a KokkosSparse::CrsMatrix needs it so, but must not change.
  const entries_type& entries() const { return entries_; }
  /// The value of each entry.
  const values_type& values() const { return values_; }

  /// The memory that the matrix keeps, with the map from its triplets.
  std::size_t bytes() const {
    return row_map_.extent(0) * sizeof(Offset) + values_.extent(0) * (sizeof(Ordinal) + sizeof(Scalar)) +
           map_arrays_.bytes();
  }

  /// Internal: the end of a conversion.
  template <class Exec>
  CsrMatrix(const Exec& exec, const Impl::Source<Value>& source) {
    Value* values = copy_pattern(exec, source.pattern.csr);
    map_ = source.pattern.map;
    map_arrays_ = source.pattern.map_arrays;
    Impl::ValueKernels<Exec, Impl::CsrLayout, Value, Value>::store(exec, {layout_, values, map_}, source.values);
    Impl::fence(exec);
  }

  Impl::Stored<Impl::CsrLayout, Impl::Plain<Scalar>> impl_stored() const {
    return {layout_, Impl::plain_pointer(values_.data()), map_};
  }

  void impl_forget_sources() {
    map_ = Impl::ValueMap::identity(layout_.nnz);
    map_arrays_ = {};
  }

  template <class Visit>
  void impl_visit(const Visit& visit) const {
    visit(impl_stored());
  }

 private:
  template <class, class, class, class>
  friend class CsrMatrix;

  void point_at_arrays(Impl::Index rows, Impl::Index cols) {
    map_.sources = static_cast<Impl::Index>(values_.extent(0));
    const Impl::Indices row_map = row_map_.extent(0) == 0 ? Impl::Indices{} : Impl::Indices::of(row_map_.data());
    layout_ = Impl::CsrLayout::of(rows, cols, map_.sources, row_map, Impl::Indices::of(entries_.data()));
  }

  // Returns the values, which are yet to be set.
  template <class Exec>
  Value* copy_pattern(const Exec& exec, const Impl::CsrLayout& csr) {
    Impl::check_extents<Ordinal>("CsrMatrix", csr.rows, csr.cols);
    if (static_cast<std::uint64_t>(csr.nnz) > static_cast<std::uint64_t>(std::numeric_limits<Offset>::max())) {
      Impl::fail("CsrMatrix", csr.nnz, " entries are too many for ", 8 * sizeof(Offset), "-bit offsets");
    }
    const auto values = Impl::allocate_view<typename values_type::non_const_type>("Lamina::csr::values", csr.nnz);
    row_map_ = Impl::allocate_view<typename row_map_type::non_const_type>("Lamina::csr::row_map", csr.rows + 1);
    entries_ = Impl::allocate_view<entries_type>("Lamina::csr::entries", csr.nnz);
    values_ = values;
    point_at_arrays(csr.rows, csr.cols);
    Impl::copy_indices(exec, layout_.row_map, csr.row_map, csr.rows + 1);
    Impl::copy_indices(exec, layout_.columns, csr.columns, csr.nnz);
    return Impl::plain_pointer(values.data());
  }

  std::vector<std::shared_ptr<void>> owners_;
  row_map_type row_map_;
  entries_type entries_;
  values_type values_;
  Impl::CsrLayout layout_;
  Impl::ValueMap map_;
  Impl::Arena map_arrays_;
};

}  // namespace Lamina
