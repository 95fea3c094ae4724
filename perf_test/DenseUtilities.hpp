// The benchmark of the dense utilities.
#pragma once

#include <string>
#include <vector>

namespace Bench {

struct UtilityTime {
  std::string name;
  double microseconds;
  double copy_share;  // its bandwidth as a fraction of that of the fastest plain copy
};

// Times the utilities of Lamina_Dense.hpp on square matrices of doubles or, where they must be, complex doubles.
std::vector<UtilityTime> time_dense_utilities(int size);

}  // namespace Bench
