#pragma once

#include <cstdint>

#include "formats/Lamina_Symmetry.hpp"

namespace Lamina {

/// What the values of a file are.
enum class Field {
  automatic,  ///< for writing: real or complex, as the matrix is
  real,       ///< one number for each entry
  integer,    ///< one whole number
  complex,    ///< a real and an imaginary part
  pattern     ///< no values; each entry reads as 1
};

/// The formats that can be written.
enum class FileFormat {
  automatic,      ///< petsc for a name that ends in .petsc or .petsc.gz, and otherwise matrix_market
  matrix_market,  ///< the text format of that name
  petsc           ///< PETSc's binary format
};

/// Options of read_matrix, read_multivector and read_file_info. A file past a limit is refused.
struct ReadOptions {
  /// How many more rows than entries a file may have: an empty row takes memory, but no room in the file. For a
  /// MultiVector, how many more positions than entries.
  std::int64_t max_empty_rows = std::int64_t{1} << 28;
  std::int64_t max_line_bytes = std::int64_t{1} << 20;      ///< the longest line of a text file
  std::int64_t max_unpacked_bytes = std::int64_t{1} << 40;  ///< the most that gzip data or a pipe may give
  bool petsc_single_precision = false;  ///< a PETSc value of eight bytes is a complex float, and not a real double
};

/// Options of write_matrix and write_multivector. Values that the file cannot hold exactly are refused, except that
/// Field::pattern drops them.
struct WriteOptions {
  Field field = Field::automatic;             ///< a PETSc file is real or complex
  Symmetry symmetry = Symmetry::general;      ///< anything else writes the lower triangle only; not for PETSc
  bool array = false;                         ///< every position, in place of the stored entries
  FileFormat format = FileFormat::automatic;  ///< either is compressed if the name ends in .gz
  bool petsc_64_bit_indices = false;          ///< for a PETSc configured --with-64-bit-indices
  bool petsc_single_precision = false;        ///< for a PETSc configured --with-precision=single
};

/// What read_file_info tells.
struct FileInfo {
  std::int64_t rows = 0;                  ///< the number of rows
  std::int64_t cols = 0;                  ///< the number of columns; 1 for a PETSc vector
  Field field = Field::real;              ///< never automatic
  Symmetry symmetry = Symmetry::general;  ///< as the file declares it
  bool array = false;                     ///< whether it is dense, and so lists values without their positions
};

}  // namespace Lamina
