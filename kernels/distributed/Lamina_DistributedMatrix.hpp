#pragma once

#include "kernels/distributed/impl/Lamina_DistributedForm.hpp"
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

/// A sparse matrix whose rows are shared among ranks, in their order. rows(), cols() and nnz() are this rank's: the
/// lengths of its y and its x, and its entries. It goes into spmv, spmv_dot and with_inner_product, which makes
/// products collective, and into diagonal. With several ranks, a product waits for exec.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class DistributedMatrix
    : public Impl::Bases::MatrixBase<DistributedMatrix<Scalar, Device, Ordinal>, Scalar, Device, Ordinal> {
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
    StoredMatrix<CsrLayout, const Value> csr;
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
    members_.global_nnz = ranks.sum_of_first(operation, ranks.size(), this->nnz());
  }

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

  /// Replaces this rank's values by those of `my_rows`, or by a View of values in its order. It is not collective.
  template <class Exec, class Source>
  void update_values(const Exec& exec, const Source& my_rows) const {
    using namespace Impl;
    const auto values = new_values(exec, members_.source, my_rows);
    require_reach<Exec, typename Device::memory_space>();
    Scratch scratch = scratch_of(exec);
    Strided<const Value> source;
    own_.impl_visit([&](const auto& A) { source = checked_values<Value>(A.map, values); });
    source = stage_values<typename decltype(values)::memory_space>(exec, scratch, source);
    const auto store = [&](const auto& A) { store_values(exec, A, source); };
    check_block_at(first_row(), [&] { own_.impl_visit(store); });
    if (members_.halo->ghosts > 0) off_rank_.impl_visit(store);
  }

  /// This rank's layout and messages: lines for people to read, whose wording may change.
  std::string describe() const {
    if (communicator().size() == 1) return own_.describe();
    const bool stages = members_.halo->stages<typename Device::execution_space>();
    return Impl::text("rank ", communicator().rank(), " of ", communicator().size(), " has ", this->rows(),
                      " rows of a ", global_rows(), " x ", global_cols(), " matrix with ", members_.global_nnz,
                      " entries\n", "halo: ", off_rank_.nnz(), " entries need ", members_.halo->ghosts,
                      " elements from ", members_.halo->owners.size(), " ranks; ", members_.halo->demanded.count,
                      " go to ", members_.halo->users.size(), stages ? ", through pinned host memory" : "", "\n",
                      "own columns: ", own_.describe());
  }

  const Impl::Origin& impl_origin() const { return own_.impl_origin(); }

  template <class Visit>
  void impl_visit(const Visit& visit) const {
    visit(Impl::DistributedForm<Value>{{{own_.rows(), own_.cols(), own_.nnz() + off_rank_.nnz()}},
                                       own_.impl_owned().stored,
                                       off_rank_.impl_owned().stored,
                                       *members_.halo});
  }

 private:
  Part own_;
  Part off_rank_;
  Impl::EmptiedByMove<Impl::DistributedMembers> members_;
};

}  // namespace Lamina
