#pragma once

#include "formats/coo/Lamina_CooMatrix.hpp"
#include "formats/csr/impl/Lamina_NewCsr.hpp"
#include "formats/impl/Lamina_Source.hpp"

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
  using Value = Impl::KernelScalar<std::remove_const_t<Scalar>>;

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
    own_.row_map = Impl::wrap_array<row_map_type>("CsrMatrix", "row_map", row_map, own_.owners);
    own_.entries = Impl::wrap_array<entries_type>("CsrMatrix", "entries", entries, own_.owners);
    own_.values = Impl::wrap_array<values_type>("CsrMatrix", "values", values, own_.owners);
    Impl::check_csr_lengths("CsrMatrix", rows, row_map.extent(0), entries.extent(0), values.extent(0));
    point_at_arrays(rows, cols);
    Impl::fence_all();
    own_.is_sorted = Impl::check_csr("CsrMatrix", typename Device::execution_space(), own_.layout).canonical;
    remember_pattern(typename Device::execution_space());
    own_.origin.source = impl_key();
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
      : own_(Members{other.own_.owners, other.own_.row_map, other.own_.entries, other.own_.values, other.own_.layout,
                     other.own_.map, other.own_.map_arrays, other.own_.origin, other.own_.fingerprint,
                     other.own_.is_sorted, other.own_.plan}) {}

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
    *this = {exec, Impl::Source<Value>{Impl::assemble(exec, Impl::arena_in<Memory>(exec), triplets.layout),
                                       triplets.all_values(),
                                       {coo.impl_key()}}};
  }

  /// Converts a KokkosSparse::BsrMatrix. Every element of a stored block becomes an entry.
  template <class Exec, class Bsr, std::enable_if_t<Impl::is_bsr<Bsr>, long> = 0>
  CsrMatrix(const Exec& exec, const Bsr& bsr) : CsrMatrix(exec, Impl::source_of<CsrMatrix>("CsrMatrix", exec, bsr)) {}

  /// Copies a CsrMatrix or a KokkosSparse::CrsMatrix, with any offset type, from this or another memory space.
  /// The copy's update_values takes what the original's takes.
  template <class Exec, class Csr, std::enable_if_t<Impl::is_csr<Csr>, int> = 0>
  CsrMatrix(const Exec& exec, const Csr& other) {
    static_assert(std::is_same_v<const Scalar, const Impl::ScalarOf<Csr>>, "Lamina: a copy keeps the Scalar type.");
    using From = Impl::MemoryOf<Csr>;
    const auto A = Impl::stored_csr(other);
    // The indices cross as they are; the check and the change of width run where they arrive.
    Impl::Arena temporary = Impl::arena_in<Memory>(exec);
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
    own_.is_sorted = Impl::check_csr("CsrMatrix", here, arrived).canonical;
    Impl::copy_bytes<Memory, From>(exec, copy_pattern(here, arrived), A.values.data, arrived.nnz * sizeof(Scalar));
    remember_pattern(here);
    own_.origin.step = Impl::Origin::Step::copy;
    if constexpr (Impl::is_crs<Csr>) {
      own_.origin.source = impl_key();
    } else {
      own_.origin.source = other.impl_origin().source;
      own_.origin.parent = other.impl_origin().identity;
      own_.map = other.impl_stored().map;
      own_.map_arrays = Impl::copy_arena<Memory, From>(exec, other.own_.map_arrays);
      Impl::translate_pointers(own_.map, other.own_.map_arrays, own_.map_arrays);
    }
    Impl::fence(here);
    Impl::fence(exec);
  }

  /// Where each row begins in the other two arrays, and then where the last one ends.
  const row_map_type& row_map() const { return own_.row_map; }
  /// The column of each entry, from 0. It is not const, as a KokkosSparse::CrsMatrix needs it so, but must not change.
  const entries_type& entries() const { return own_.entries; }
  /// The value of each entry.
  const values_type& values() const { return own_.values; }

  /// The memory that the matrix keeps, with the map from its triplets, or the plan by which its values are refilled.
  std::size_t bytes() const {
    return own_.row_map.extent(0) * sizeof(Offset) + own_.values.extent(0) * (sizeof(Ordinal) + sizeof(Scalar)) +
           own_.map_arrays.bytes() + (own_.plan == nullptr ? 0 : own_.plan->arrays.bytes());
  }

  /// Internal: the end of a conversion.
  template <class Exec>
  CsrMatrix(const Exec& exec, const Impl::Source<Value>& source) {
    copy_pattern(exec, source.pattern.csr);
    own_.map = source.pattern.map;
    own_.map_arrays = source.pattern.map_arrays;
    Impl::ValueKernels<Exec, Impl::StoredArray<Impl::CsrLayout, Scalar>, Value>::store(exec, impl_stored(),
                                                                                       source.values);
    own_.origin = source.origin;
    remember_pattern(exec);
    Impl::fence(exec);
  }

  // For a default-made matrix, whose rows the caller then fills in sorted order, before it calls impl_finish.
  template <class Exec>
  Impl::NewCsr impl_allocators(const char* operation, const Exec& exec) {
    return {[this, operation, &exec](Impl::Index rows, Impl::Index cols) {
              return allocate_row_map(operation, exec, rows, cols);
            },
            [this, operation, &exec](Impl::Index nnz) { return allocate_entries(operation, exec, nnz); }};
  }

  template <class Exec>
  void impl_finish(const Exec& exec, const std::shared_ptr<const Impl::RefillPlan>& plan = nullptr) {
    remember_pattern(exec);
    own_.origin.source = impl_key();
    own_.plan = plan;
    Impl::fence(exec);
  }

  // From now on, update_values takes the values of `source`, through this map.
  void impl_set_source(const Impl::PatternKey& source, const Impl::ValueMap& map, const Impl::Arena& map_arrays) {
    own_.origin.source = source;
    own_.map = map;
    own_.map_arrays = map_arrays;
  }

  Impl::StoredArray<Impl::CsrLayout, Scalar> impl_stored() const {
    return {own_.layout, Impl::value_array(Impl::kernel_pointer(own_.values.data())), own_.map};
  }

  const Impl::Origin& impl_origin() const { return own_.origin; }
  Impl::PatternKey impl_key() const { return {own_.layout, own_.fingerprint}; }
  bool impl_is_sorted() const { return own_.is_sorted; }
  const Impl::RefillPlan* impl_plan() const { return own_.plan.get(); }

  void impl_forget_sources() { impl_set_source(impl_key(), Impl::ValueMap::identity(own_.layout.nnz), {}); }

  template <class Visit>
  auto impl_visit(const Visit& visit) const {
    return visit(impl_stored());
  }

 private:
  template <class, class, class, class>
  friend class CsrMatrix;

  void point_at_arrays(Impl::Index rows, Impl::Index cols) {
    own_.map.sources = static_cast<Impl::Index>(own_.values.extent(0));
    const Impl::Indices row_map =
        own_.row_map.extent(0) == 0 ? Impl::Indices{} : Impl::Indices::of(own_.row_map.data());
    own_.layout = Impl::CsrLayout::of(rows, cols, own_.map.sources, row_map, Impl::Indices::of(own_.entries.data()));
  }

  template <class Exec>
  void remember_pattern(const Exec& exec) {
    own_.fingerprint = Impl::key_of_rows(exec, own_.layout).fingerprint;
    own_.origin.identity = Impl::new_identity();
  }

  template <class Array, class Exec>
  static Array allocate(const char* label, const Exec& exec, Impl::Index size) {
    const auto array = Impl::allocate_view<typename Array::non_const_type>(label, size, exec);
    if (std::is_same_v<Memory, Kokkos::HostSpace>)
      Impl::prefer_huge_pages(array.data(), array.extent(0) * sizeof(typename Array::value_type));
    return array;
  }

  template <class Exec>
  Impl::Indices allocate_row_map(const char* operation, const Exec& exec, Impl::Index rows, Impl::Index cols) {
    Impl::check_extents<Ordinal>(operation, rows, cols);
    own_.row_map = allocate<row_map_type>("Lamina::csr::row_map", exec, rows + 1);
    point_at_arrays(rows, cols);
    return own_.layout.row_map;
  }

  template <class Exec>
  Impl::CsrLayout allocate_entries(const char* operation, const Exec& exec, Impl::Index nnz) {
    if (static_cast<std::uint64_t>(nnz) > static_cast<std::uint64_t>(std::numeric_limits<Offset>::max()))
      Impl::fail(operation, nnz, " entries are too many for ", 8 * sizeof(Offset), "-bit offsets");
    own_.values = allocate<values_type>("Lamina::csr::values", exec, nnz);
    own_.entries = allocate<entries_type>("Lamina::csr::entries", exec, nnz);
    point_at_arrays(own_.layout.rows, own_.layout.cols);
    return own_.layout;
  }

  // Returns the values, which are yet to be set.
  template <class Exec>
  Value* copy_pattern(const Exec& exec, const Impl::CsrLayout& csr) {
    allocate_row_map("CsrMatrix", exec, csr.rows, csr.cols);
    allocate_entries("CsrMatrix", exec, csr.nnz);
    Impl::copy_indices(exec, own_.layout.row_map, csr.row_map, csr.rows + 1);
    Impl::copy_indices(exec, own_.layout.columns, csr.columns, csr.nnz);
    return impl_stored().values.data;
  }

  struct Members {
    std::vector<std::shared_ptr<void>> owners;
    row_map_type row_map;
    entries_type entries;
    values_type values;
    Impl::CsrLayout layout;
    Impl::ValueMap map;
    Impl::Arena map_arrays;
    Impl::Origin origin;
    std::uint64_t fingerprint = 0;
    bool is_sorted = true;  // the columns of each row rise strictly
    std::shared_ptr<const Impl::RefillPlan> plan;
  };

  Impl::EmptiedByMove<Members> own_;
};

}  // namespace Lamina
