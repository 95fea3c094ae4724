#pragma once

#include "Lamina_Conversions.hpp"
#include "Lamina_Market.hpp"

namespace Lamina {
namespace Impl {

template <class Scalar>
constexpr void require_file_scalar() {
  static_assert(is_compiled_scalar<Scalar>, "Lamina: files hold float, double or their complex forms.");
}

// The same array in memory To: itself, or a copy that `copies` owns.
template <class To, class From, class Exec, class T>
const T* in_memory(const Exec& exec, Arena& copies, const T* data, std::size_t count) {
  if (std::is_same_v<To, From>) return data;
  T* copy = copies.allocate<T>("Lamina::file::copy", static_cast<Index>(count));
  copy_bytes<To, From>(exec, copy, data, count * sizeof(T));
  return copy;
}

}  // namespace Impl

/// Reads a Matrix Market file. Symmetric files are expanded, repeats summed and rows sorted; stored zeros stay.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = std::int64_t>
CsrMatrix<Scalar, Device, Ordinal, Offset> read_matrix(const std::filesystem::path& path) {
  using namespace Impl;
  using Memory = typename Device::memory_space;
  using Value = Plain<Scalar>;
  require_file_scalar<Value>();
  const Triplets<Value> triplets = read_market<Value>(path, std::numeric_limits<Ordinal>::max());
  const typename Device::execution_space exec;
  Arena copies = arena_in<Memory>();
  const auto bring = [&](const auto& array) {
    return in_memory<Memory, Kokkos::HostSpace>(exec, copies, array.data(), array.size());
  };
  const auto count = static_cast<Index>(triplets.values.size());
  const CooLayout coo{{triplets.rows, triplets.cols, count},
                      Indices::of(bring(triplets.row_indices)),
                      Indices::of(bring(triplets.columns))};
  CsrMatrix<Scalar, Device, Ordinal, Offset> result(
      exec,
      Source<Value>{assemble(exec, copies, coo), Strided<const Value>::contiguous(bring(triplets.values), count)});
  result.impl_forget_sources();
  return result;
}

/// Writes any matrix as a Matrix Market file, after a global fence, with digits that read back exactly. If it fails,
/// a file already at `path` is left as it was.
template <class Matrix, std::enable_if_t<Impl::is_matrix<Matrix>, int> = 0>
void write_matrix(const std::filesystem::path& path, const Matrix& A, const WriteOptions& options = {}) {
  using namespace Impl;
  require_file_scalar<Plain<ScalarOf<Matrix>>>();
  fence_all();
  const typename Matrix::execution_space exec;
  const auto csr = Lamina::to_csr(exec, A);
  Arena copies = arena_in<Kokkos::HostSpace>();
  const auto bring = [&](const auto& view) {
    return in_memory<Kokkos::HostSpace, MemoryOf<Matrix>>(exec, copies, view.data(), view.extent(0));
  };
  const auto layout = CsrLayout::of(csr.rows(), csr.cols(), csr.nnz(), Indices::of(bring(csr.row_map())),
                                    Indices::of(bring(csr.entries())));
  const auto* values = plain_pointer(bring(csr.values()));
  Impl::fence(exec);
  write_market(path, layout, values, options);
}

}  // namespace Lamina
