#pragma once

#include <cusparse.h>

#include <stdexcept>
#include <string>

namespace Bench {

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

}  // namespace Bench
