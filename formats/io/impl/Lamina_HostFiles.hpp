// Files, to and from host arrays. Nothing behind these calls includes Kokkos, and types are run-time values, so that
// it is compiled once, quickly, and can be fuzzed alone.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "formats/csr/impl/Lamina_CsrLayout.hpp"
#include "formats/io/Lamina_FileOptions.hpp"

namespace Lamina::Impl {

// Unlike HostThreads, these need no instance to outlive them, take tasks as they become free, and let them throw.
struct Workers {
  // Tasks come in rounds of this many, whatever the threads, so that the same fault is always met first.
  static constexpr Index tasks_per_round = 64;

  int count = 1;
  void (*launch)(int count, const std::function<void()>& work) = nullptr;  // runs `work` that many times, at once
  Index piece_bytes = Index{1} << 18;                                      // of a file, for one task

  // If tasks throw, the lowest one's exception is passed on.
  void for_each(Index tasks, const std::function<void(Index)>& task) const;
};

struct ScalarKind {
  bool single = false;
  bool complex = false;

  template <class Scalar>
  static constexpr ScalarKind of() {
    static_assert(is_compiled_scalar<Scalar>, "Lamina: files hold float, double or their complex forms.");
    return {std::is_same_v<Real<Scalar>, float>, is_complex<Scalar>};
  }

  int bytes() const { return (single ? 4 : 8) * (complex ? 2 : 1); }
};

struct ReadRequest {
  ReadOptions options;
  Workers workers;
  ScalarKind scalar;
  Index largest_extent = INT64_MAX;
  std::uint64_t largest_nnz = INT64_MAX;
};

struct HostCsr {
  CsrLayout layout;
  void* values = nullptr;
  std::shared_ptr<void> owner;
};

// Gives uninitialised arrays of a shape.
using AllocateCsr = std::function<HostCsr(const Shape&)>;

// Gives rows x cols zeros, column by column with no gaps.
using AllocateDense = std::function<void*(Index rows, Index cols)>;

// Returns the last of the arrays that it asked for.
HostCsr read_sparse_file(const std::filesystem::path& path, const ReadRequest& request, const AllocateCsr& allocate);

void read_dense_file(const std::filesystem::path& path, const ReadRequest& request, const AllocateDense& allocate);

FileInfo read_file_header(const std::filesystem::path& path, const ReadOptions& options);

// A canonical pattern, or with no row map, every position column by column.
struct WrittenMatrix {
  CsrLayout layout;
  const void* values = nullptr;
  ScalarKind scalar;

  bool is_dense() const { return !layout.row_map; }
};

void write_file(const std::filesystem::path& path, const WrittenMatrix& A, const WriteOptions& options,
                const Workers& workers);

}  // namespace Lamina::Impl
