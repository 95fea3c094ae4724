// Reads and writes files as host arrays. The code behind these calls includes no Kokkos header, and takes types as
// run-time values, so that it compiles once and quickly, and can be fuzzed on its own.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "formats/csr/impl/Lamina_CsrLayout.hpp"
#include "formats/io/Lamina_FileOptions.hpp"

namespace Lamina::Impl {

// Threads for parsing and formatting. Unlike HostThreads, they need no instance, balance tasks, and allow exceptions.
struct Workers {
  // This does not depend on the number of threads, so that a file with several errors always reports the same one.
  static constexpr Index tasks_per_round = 64;

  int count = 1;
  void (*launch)(int count, const std::function<void()>& work) = nullptr;  // runs `work` that many times, at once
  Index piece_bytes = Index{1} << 18;                                      // of a file, for one task

  // Runs the tasks in parallel. If several throw, the exception of the one with the lowest number is rethrown.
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

// Returns uninitialised CSR arrays for a shape.
using AllocateCsr = std::function<HostCsr(const Shape&)>;

// Returns a contiguous column-major array of rows x cols zeros.
using AllocateDense = std::function<void*(Index rows, Index cols)>;

// May call `allocate` twice, if summing duplicates shrinks the matrix, and returns the last result.
HostCsr read_sparse_file(const std::filesystem::path& path, const ReadRequest& request, const AllocateCsr& allocate);

void read_dense_file(const std::filesystem::path& path, const ReadRequest& request, const AllocateDense& allocate);

FileInfo read_file_header(const std::filesystem::path& path, const ReadOptions& options);

// A CSR matrix with sorted rows and no duplicates or, if it has no row map, a dense column-major matrix.
struct WrittenMatrix {
  CsrLayout layout;
  const void* values = nullptr;
  ScalarKind scalar;

  bool is_dense() const { return !layout.row_map; }
};

void write_file(const std::filesystem::path& path, const WrittenMatrix& A, const WriteOptions& options,
                const Workers& workers);

}  // namespace Lamina::Impl
