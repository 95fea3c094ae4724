#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "Peers.hpp"

namespace Bench {

template <class Scalar>
using Crs = KokkosSparse::CrsMatrix<Scalar, int, Kokkos::Device<Exec, Exec::memory_space>, void, int>;

template <class Scalar>
Crs<Scalar> crs_of(const Problem<Scalar>& p) {
  return {"peer", p.rows, p.cols, static_cast<int>(p.values.extent(0)), p.values, p.row_map, p.entries};
}

// With a reused handle, in the versions that have one.
template <class Scalar, class Vector>
std::function<void()> kokkos_kernels_product(const Crs<Scalar>& A, const Vector& x, const Vector& y,
                                             [[maybe_unused]] bool merge_path) {
#if KOKKOS_VERSION >= 40300
  using Handle = KokkosSparse::SPMVHandle<Exec, Crs<Scalar>, Vector, Vector>;
  const auto handle =
      std::make_shared<Handle>(merge_path ? KokkosSparse::SPMV_NATIVE_MERGE_PATH : KokkosSparse::SPMV_DEFAULT);
  return [=, exec = Exec()] { KokkosSparse::spmv(exec, handle.get(), "N", Scalar(1), A, x, Scalar(0), y); };
#else
  return [=] { KokkosSparse::spmv("N", Scalar(1), A, x, Scalar(0), y); };
#endif
}

}  // namespace Bench
