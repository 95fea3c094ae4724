#pragma once

#include <stdexcept>

namespace Lamina {

/// What every Lamina call throws. The message names the operation, the argument or file line, and the numbers.
class Error : public std::runtime_error {
 public:
  /// From a message.
  using std::runtime_error::runtime_error;
};

}  // namespace Lamina
