#pragma once

#include <stdexcept>

namespace Lamina {

/// The exception that Lamina throws for wrong shapes, bad options, invalid matrices, bad files and failed allocations.
/// Its message names the operation, the argument or file line, and the numbers.
class Error : public std::runtime_error {
 public:
  /// Constructs an error from a message.
  using std::runtime_error::runtime_error;
};

}  // namespace Lamina
