#pragma once

#include "Lamina_Conversions.hpp"
#include "Lamina_HostFiles.hpp"

namespace Lamina {
namespace Impl {

struct RunWork {
  const std::function<void()>* work;

  void operator()(Index /*worker*/) const { (*work)(); }
};

template <class Host>
void launch_workers(int count, const std::function<void()>& work) {
  const Host host;
  for_each_index("Lamina::file::workers", host, count, RunWork{&work});
  Impl::fence(host);
}

// Depends on Exec so that only a file that reads or writes compiles the launch.
template <class Exec>
Workers workers_for() {
  using Host = std::conditional_t<on_host<Exec>, Exec, Kokkos::DefaultHostExecutionSpace>;
  return {static_cast<int>(Host().concurrency()), &launch_workers<Host>};
}

template <class Scalar, class Device, class Ordinal>
ReadRequest read_request(const ReadOptions& options) {
  return {options, workers_for<typename Device::execution_space>(), ScalarKind::of<Plain<Scalar>>(),
          std::numeric_limits<Ordinal>::max()};
}

// The same array in host memory: itself, or a copy that `copies` owns.
template <class Exec, class View>
auto in_host_memory(const Exec& exec, Arena& copies, const View& view) -> const typename View::value_type* {
  using From = typename View::memory_space;
  if (std::is_same_v<From, Kokkos::HostSpace>) return view.data();
  auto* copy = copies.allocate<typename View::non_const_value_type>("Lamina::file::copy", view.size());
  copy_bytes<Kokkos::HostSpace, From>(exec, copy, view.data(), view.size() * sizeof(*copy));
  Impl::fence(exec);
  return copy;
}

template <class Scalar, class Space, class Ordinal, class Offset>
struct CsrViews {
  Kokkos::View<Offset*, Space> row_map;
  Kokkos::View<Ordinal*, Space> entries;
  Kokkos::View<Scalar*, Space> values;

  explicit CsrViews(const Shape& shape)
      : row_map(allocate_view<decltype(row_map)>("Lamina::csr::row_map", shape.rows + 1)),
        entries(allocate_view<decltype(entries)>("Lamina::csr::entries", shape.nnz)),
        values(allocate_view<decltype(values)>("Lamina::csr::values", shape.nnz)) {}

  static HostCsr allocate(const Shape& shape) {
    const auto views = std::make_shared<CsrViews>(shape);
    return {
        {shape, Indices::of(views->row_map.data()), Indices::of(views->entries.data())}, views->values.data(), views};
  }
};

}  // namespace Impl

/// Reads a Matrix Market, Harwell-Boeing, Rutherford-Boeing or PETSc binary file, plain or gzipped, on the host's
/// threads. The content tells the format. Symmetric files are expanded, repeats summed and rows sorted; stored zeros
/// stay. It ends with a global fence.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int, class Offset = std::int64_t>
CsrMatrix<Scalar, Device, Ordinal, Offset> read_matrix(const std::filesystem::path& path,
                                                       const ReadOptions& options = {}) {
  using namespace Impl;
  using Memory = typename Device::memory_space;
  using Views = CsrViews<Scalar, Kokkos::Device<typename Device::execution_space, Memory>, Ordinal, Offset>;
  constexpr bool in_place = std::is_same_v<Memory, Kokkos::HostSpace>;
  using HostViews = std::conditional_t<in_place, Views, CsrViews<Scalar, Kokkos::HostSpace, Ordinal, Offset>>;
  ReadRequest request = read_request<Scalar, Device, Ordinal>(options);
  request.largest_nnz = std::numeric_limits<Offset>::max();
  const HostCsr read = read_sparse_file(path, request, &HostViews::allocate);
  const auto& host = *static_cast<const HostViews*>(read.owner.get());
  if constexpr (in_place) {
    return {read.layout.rows, read.layout.cols, host.row_map, host.entries, host.values};
  } else {
    const typename Device::execution_space exec;
    const Views views(read.layout);
    Kokkos::deep_copy(exec, views.row_map, host.row_map);
    Kokkos::deep_copy(exec, views.entries, host.entries);
    Kokkos::deep_copy(exec, views.values, host.values);
    return {read.layout.rows, read.layout.cols, views.row_map, views.entries, views.values};
  }
}

/// The size and the kind of values of a file that read_matrix takes, without its entries. It needs no Kokkos.
inline FileInfo read_file_info(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return Impl::read_file_header(path, options);
}

/// Writes any matrix as a Matrix Market or PETSc binary file that reads back exactly, after a global fence. If it
/// fails, a file already at `path` is left as it was.
template <class Matrix, std::enable_if_t<Impl::is_matrix<Matrix>, int> = 0>
void write_matrix(const std::filesystem::path& path, const Matrix& A, const WriteOptions& options = {}) {
  using namespace Impl;
  using Exec = typename Matrix::execution_space;
  constexpr ScalarKind scalar = ScalarKind::of<Plain<ScalarOf<Matrix>>>();
  fence_all();
  const Exec exec;
  const auto csr = Lamina::to_csr(exec, A);
  Arena copies = arena_in<Kokkos::HostSpace>(exec);
  const auto layout =
      CsrLayout::of(csr.rows(), csr.cols(), csr.nnz(), Indices::of(in_host_memory(exec, copies, csr.row_map())),
                    Indices::of(in_host_memory(exec, copies, csr.entries())));
  write_file(path, {layout, in_host_memory(exec, copies, csr.values()), scalar}, options, workers_for<Exec>());
}

}  // namespace Lamina
