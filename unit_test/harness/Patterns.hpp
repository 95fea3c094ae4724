// Seeded patterns, with all values 1.
#pragma once

#include "Plain.hpp"

namespace Testing {

Sparse banded(Index rows, Index cols, const std::vector<Index>& offsets);

// Rows of `shortest` to `longest` draws, unsorted and with repeats.
Sparse scattered(Random& random, Index rows, Index cols, Index shortest, Index longest);

// Sorted rows of these lengths.
Sparse with_lengths(Random& random, Index cols, const std::vector<Index>& lengths);

// Stretches of rows that call for each encoding of the packed layout, with distances at the edge of 16 bits.
Sparse mixed_encodings(Random& random, int stretches);

// The shapes that break sparse kernels.
const std::vector<Sparse>& awkward_patterns();

}  // namespace Testing
