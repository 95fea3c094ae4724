/// \file
/// Sparse matrices whose rows are distributed over MPI ranks.
#pragma once

#include "formats/Lamina_Conversions.hpp"
#include "kernels/distributed/impl/Lamina_HaloProduct.hpp"
#include "kernels/distributed/impl/Lamina_SplitRows.hpp"
#include "kernels/optimize/Lamina_Matrix.hpp"

namespace Lamina {

/// How a DistributedMatrix shares vectors among the ranks.
struct DistributedOptions {
  /// How many elements of x this rank has, in y = A x. All ranks set it, or none does. By default the columns of a
  /// square matrix are split like its rows, and those of any other evenly.
  std::optional<std::int64_t> own_cols = {};

  /// Whether MPI is given buffers in the execution space's memory, or copies in pinned host memory. By default, MPI is
  /// asked whether it takes a GPU's.
  std::optional<bool> device_buffers = {};
};

/// A sparse matrix whose rows are distributed over ranks, in the order of the ranks. It goes into spmv, spmv_dot and
/// diagonal, and converts to an Operator. Its products are collective, and synchronise if there are several ranks.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class DistributedMatrix : public Impl::Bases::MemberTypes<Scalar, Device, Ordinal> {
  using Value = Impl::KernelScalar<Scalar>;
  using Part = Matrix<Scalar, Device, Ordinal>;

 public:
  /// A 0 x 0 matrix on this process alone.
  DistributedMatrix() = default;

  /// `my_rows` is a CsrMatrix or a KokkosSparse::CrsMatrix, with any Ordinal type, of this rank's rows (perhaps none)
  /// and all the columns of the whole matrix. The result shares nothing with it. `options` are those of optimize for
  /// the block in the rank's own columns, and a claim of symmetry is checked on that block only. Collective: what is
  /// wrong on one rank throws on all.
  template <class Exec, class Csr>
  DistributedMatrix(const Exec& exec, const Communicator& communicator, const Csr& my_rows, const Options& options = {},
                    const DistributedOptions& sharing = {}) {
    using namespace Impl;
    static_assert(std::is_same_v<Scalar, ScalarOf<Csr>>, "Lamina: a conversion keeps the Scalar type.");
    require_reach<Exec, MemoryOf<Csr>>();
    require_reach<Exec, typename Device::memory_space>();
    const char* const operation = "DistributedMatrix";
    const Ranks& ranks = communicator.impl_ranks();
    StoredArray<CsrLayout, Scalar> csr;
    ranks.all_or_none(operation, [&] { csr = stored_csr(my_rows); });
    const Partition partition = partition_of(ranks, csr.layout.rows, csr.layout.cols, sharing.own_cols);
    SplitPattern split =
        split_rows(exec, arena_in<typename Device::memory_space>(exec), communicator, partition, csr.layout);
    ranks.all_or_none(operation, [&] {
      check_extents<Ordinal>(operation, csr.layout.rows, partition.own.own_cols);
      if (options.symmetry != Symmetry::general) require_columns_like_rows(operation, partition.own, "symmetry");
      check_block_at(options.symmetry == Symmetry::general ? 0 : partition.own.first_row, [&] {
        own_ = Part(exec, Source<Value>{std::move(split.own), csr.all_values()}, options);
      });
      Options for_off_rank;
      for_off_rank.float_storage = options.float_storage;
      for_off_rank.portable = options.portable;
      if (split.halo.ghosts > 0) off_rank_ = Part(exec, Source<Value>{split.off_rank, csr.all_values()}, for_off_rank);
      members_.source = key_of(exec, my_rows);
      split.halo.device_buffers = sharing.device_buffers;
      members_.halo = std::make_shared<Halo>(std::move(split.halo));
    });
    members_.global_nnz = ranks.sum_of_first(operation, ranks.size(), nnz());
  }

  /// The number of rows on this rank, which is the length of its y in y = A x.
  Ordinal rows() const { return own_.rows(); }
  /// The length of this rank's x.
  Ordinal cols() const { return own_.cols(); }
  /// The number of entries in this rank's rows.
  std::int64_t nnz() const { return own_.nnz() + off_rank_.nnz(); }

  /// The ranks that share the matrix.
  const Communicator& communicator() const { return members_.halo->communicator; }

  /// The rows of the whole matrix.
  std::int64_t global_rows() const { return members_.halo->own.global_rows; }
  /// Its columns.
  std::int64_t global_cols() const { return members_.halo->own.global_cols; }
  /// Its stored entries.
  std::int64_t global_nnz() const { return members_.global_nnz; }

  /// The global number of this rank's first row.
  std::int64_t first_row() const { return members_.halo->own.first_row; }
  /// The global column of this rank's first element of x.
  std::int64_t first_col() const { return members_.halo->own.first_col; }

  /// The memory that this rank keeps, with the maps that update_values needs.
  std::size_t bytes() const { return own_.bytes() + off_rank_.bytes() + members_.halo->arrays.bytes(); }

  /// Replaces this rank's values by those of `my_rows`, or by a View of values in its order. It is not collective. But
  /// if it throws on some ranks only, the ranks are out of step; see all_or_none(). It synchronises if `my_rows` is a
  /// KokkosSparse::CrsMatrix, or if the matrix is in half storage or has Options::compress_values.
  template <class Exec, class Source>
  void update_values(const Exec& exec, const Source& my_rows) const try {
    using namespace Impl;
    const auto values = new_values(exec, members_.source, my_rows);
    require_reach<Exec, typename Device::memory_space>();
    Scratch scratch = scratch_of(exec);
    auto source = own_.impl_visit([&](const auto& A) { return checked_values<Value>(A.map, values); });
    source = stage_values<typename decltype(values)::memory_space>(exec, scratch, source);
    check_block_at(first_row(), [&] { store_values(exec, own_, source); });
    if (members_.halo->ghosts > 0) store_values(exec, off_rank_, source);
  } catch (...) {
    // Otherwise the next product would mix this rank's old values with the others' new ones.
    communicator().impl_ranks().count_failed_call();
    throw;
  }

  /// Sets this rank's values to zero, and keeps the pattern. It is not collective.
  template <class Exec>
  void zero_values(const Exec& exec) const {
    own_.zero_values(exec);
    off_rank_.zero_values(exec);
  }

  /// This rank's layout and messages: lines for people to read, whose wording may change.
  std::string describe() const {
    if (communicator().size() == 1) return own_.describe();
    const bool stages = members_.halo->stages<typename Device::execution_space>();
    return Impl::text("rank ", communicator().rank(), " of ", communicator().size(), " has ", rows(), " rows of a ",
                      global_rows(), " x ", global_cols(), " matrix with ", members_.global_nnz, " entries\n",
                      "halo: ", off_rank_.nnz(), " entries need ", members_.halo->ghosts, " elements from ",
                      members_.halo->owners.size(), " ranks; ", members_.halo->sent.count, " go to ",
                      members_.halo->users.size(), stages ? ", through pinned host memory" : "", "\n",
                      "own columns: ", own_.describe());
  }

  const Part& impl_own_block(const char* operation, const char* needed_by) const {
    Impl::require_columns_like_rows(operation, members_.halo->own, needed_by);
    return own_;
  }

  template <class Exec, class V, class Epilogue>
  void impl_multiply(const Exec& exec, Op op, const Impl::Product<V, Epilogue>& product,
                     const Impl::Scratch& scratch) const {
    const bool has_dot = Impl::is_axpby<Epilogue> && product.total != nullptr;
    Impl::halo_product(exec, op, has_dot ? impl_own_block("spmv_dot", "x^H A x") : own_, off_rank_, *members_.halo,
                       product, scratch);
  }

 private:
  Part own_;
  Part off_rank_;
  Impl::EmptiedByMove<Impl::DistributedMembers> members_;
};

}  // namespace Lamina
