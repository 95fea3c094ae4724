// What the benchmarks that call MKL share.
#pragma once

#include <mkl_service.h>
#include <mkl_spblas.h>

#include <stdexcept>

#include "Peers.hpp"

namespace Bench {

inline constexpr matrix_descr mkl_general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL, SPARSE_DIAG_NON_UNIT};
inline constexpr auto mkl_plain = SPARSE_OPERATION_NON_TRANSPOSE;

inline void check_mkl(sparse_status_t status, const char* call) {
  if (status != SPARSE_STATUS_SUCCESS)
    throw std::runtime_error(std::string(call) + " failed with status " + std::to_string(status));
}

// With a second OpenMP runtime, idle threads of one would spin while the other's work.
inline void share_threads_with_mkl() {
#ifdef __clang__
  mkl_set_threading_layer(MKL_THREADING_INTEL);
#else
  mkl_set_threading_layer(MKL_THREADING_GNU);
#endif
  mkl_set_interface_layer(MKL_INTERFACE_LP64);
  mkl_set_dynamic(0);
  mkl_set_num_threads(Exec().concurrency());
}

}  // namespace Bench
