#pragma once

#include "formats/Lamina_Symmetry.hpp"
#include "formats/sell/Lamina_SellOptions.hpp"

namespace Lamina {

/// The layouts that a Matrix can have.
enum class Format {
  automatic,  ///< optimize chooses
  csr,        ///< as in CsrMatrix
  sell,       ///< as in SellMatrix
  dia,        ///< as in DiaMatrix
  packed      ///< balanced slices with compressed indices; both extents must fit 32 bits
};

/// Options of optimize. With the defaults, the choice is deterministic and the storage lossless.
struct Options {
  /// Anything but Format::automatic forces that layout.
  Format format = Format::automatic;

  /// Time the few best candidates, in place of trusting the model. The choice, and with it the last bits of a
  /// product, may then differ from run to run.
  bool measure = false;

  /// A claim that the matrix is symmetric or Hermitian, which lets Format::dia keep half of its values. optimize
  /// checks it; so does update_values where half storage is in use, and it synchronises to do so.
  Symmetry symmetry = Symmetry::general;

  /// Round the values to float, and keep the arithmetic in double. For Format::dia and Format::packed.
  bool float_storage = false;

  bool portable = false;  ///< take the portable kernel even where there is a tuned one
  double max_fill = 20;   ///< when Format::dia is forced: as in DiaOptions
  SellOptions sell = {};  ///< for Format::sell

  /// Keep values or rows that repeat in a table, where that makes products faster. It is lossless. For Format::dia and
  /// Format::packed. update_values then takes any new values, but synchronises and may move the values to new arrays.
  bool compress_values = false;
};

}  // namespace Lamina
