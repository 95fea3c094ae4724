#pragma once

#include <cstdint>

namespace Lamina {

/// The structure of a block tridiagonal matrix with an arrowhead: `num_blocks` diagonal blocks of `block_size`, each
/// coupled to its neighbours, and then `arrow_size` dense rows and columns. It has at most 2^31 - 1 rows.
struct BtaShape {
  std::int64_t block_size = 0;  ///< the number of rows in each diagonal block
  std::int64_t num_blocks = 0;  ///< the number of diagonal blocks, not counting the arrow's tip (its corner block)
  std::int64_t arrow_size = 0;  ///< the number of dense last rows, and of dense last columns
};

}  // namespace Lamina
