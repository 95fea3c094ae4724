#pragma once

#include "formats/io/Lamina_Files.hpp"
#include "kernels/multivector/Lamina_MultiVector.hpp"
#include "kernels/multivector/Lamina_Updates.hpp"

namespace Lamina {

/// Reads a MultiVector from any file that read_matrix() takes, such as a Matrix Market array or a PETSc vector.
/// Positions that a sparse file does not list are zero.
///
/// Synchronises the default instance of the Device. Throws Error as read_matrix() does.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
MultiVector<Scalar, Device, Ordinal> read_multivector(const std::filesystem::path& path,
                                                      const ReadOptions& options = {}) {
  using namespace Impl;
  using Memory = typename Device::memory_space;
  const typename Device::execution_space exec;
  MultiVector<Scalar, Device, Ordinal> result;
  Arena staging = arena_in<Kokkos::HostSpace>(exec);
  void* on_the_host = nullptr;
  read_dense_file(path, read_request<Scalar, Device, Ordinal>(options), [&](Index rows, Index cols) -> void* {
    result = {exec, "Lamina::read_multivector", rows, cols};
    if (std::is_same_v<Memory, Kokkos::HostSpace> || rows * cols == 0) return result.view().data();
    on_the_host = staging.allocate<Scalar>("Lamina::file::copy", rows * cols);
    return std::memset(on_the_host, 0, staging.bytes());
  });
  copy_bytes<Memory, Kokkos::HostSpace>(exec, result.view().data(), on_the_host, staging.bytes());
  Impl::fence(exec);
  return result;
}

/// Writes `V` as a dense array that reads back exactly. In PETSc's format, one column becomes a Vec, and any other
/// number of columns a dense Mat.
///
/// Synchronises all instances first. Throws Error as write_matrix() does, and if `V` is distributed over several ranks.
template <class Scalar, class Device, class Ordinal>
void write_multivector(const std::filesystem::path& path, const MultiVector<Scalar, Device, Ordinal>& V,
                       const WriteOptions& options = {}) {
  using namespace Impl;
  using Exec = typename Device::execution_space;
  using Value = std::remove_const_t<Scalar>;
  if (V.communicator().size() > 1) {
    fail("write_multivector", "V is shared among ", V.communicator().size(),
         " ranks; to write this rank's rows, pass V.with_communicator({}) and a path of its own");
  }
  fence_all();
  const Exec exec;
  const MultiVector<Value, Device, Ordinal> packed(exec, "Lamina::write_multivector", V.rows(), V.cols());
  Lamina::copy(exec, V, packed);
  Impl::fence(exec);
  Arena copies = arena_in<Kokkos::HostSpace>(exec);
  const CsrLayout layout = CsrLayout::of(V.rows(), V.cols(), Index{V.rows()} * V.cols(), {}, {});
  write_file(path, {layout, in_host_memory(exec, copies, packed.view()), ScalarKind::of<KernelScalar<Value>>()},
             options, workers_for<Exec>());
}

/// Writes a View of rank 1 or 2 as if it were a MultiVector. Rank 1 gives one column.
template <class View, std::enable_if_t<Impl::is_view<View>, int> = 0>
void write_multivector(const std::filesystem::path& path, const View& view, const WriteOptions& options = {}) {
  using Wrapped = MultiVector<typename View::value_type, Impl::DeviceOf<View>, std::int64_t>;
  Lamina::write_multivector(path, Wrapped(view), options);
}

}  // namespace Lamina
