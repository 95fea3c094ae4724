#pragma once

namespace Lamina {

/// An end of a real spectrum. The order is that of the numbers, and not of their magnitudes.
enum class End {
  smallest,  ///< the leftmost eigenvalues
  largest    ///< the rightmost eigenvalues
};

}  // namespace Lamina
