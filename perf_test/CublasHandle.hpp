// A cuBLAS handle for the benchmarks.
#pragma once

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

#include "Peers.hpp"

namespace Bench {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

// The handle works on the stream of the default execution space instance.
class CublasHandle {
 public:
  explicit CublasHandle(cublasPointerMode_t mode) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    handle_.reset(handle, cublasDestroy);
    check(cublasSetStream(handle, Exec().cuda_stream()));
    check(cublasSetPointerMode(handle, mode));
  }

  operator cublasHandle_t() const { return handle_.get(); }

 private:
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace Bench
