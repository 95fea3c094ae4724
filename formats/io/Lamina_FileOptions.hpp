#pragma once

#include <cstdint>

#include "formats/Lamina_Symmetry.hpp"

namespace Lamina {

/// The kind of values in a file, which Matrix Market calls its field.
enum class Field {
  automatic,  ///< for writing: real or complex, as the matrix is
  real,       ///< one number for each entry
  integer,    ///< one whole number for each entry
  complex,    ///< a real and an imaginary part
  pattern     ///< no values; each entry reads as 1
};

/// The formats that can be written.
enum class FileFormat {
  automatic,      ///< petsc for a name that ends in .petsc or .petsc.gz, and otherwise matrix_market
  matrix_market,  ///< the Matrix Market text format
  petsc           ///< PETSc's binary format
};

/// Options of read_matrix(), read_multivector() and read_file_info(). A file that exceeds a limit makes them throw
/// Error.
struct ReadOptions {
  /// The limit on how many more rows than entries a file may declare. It keeps a tiny file from claiming much memory
  /// with empty rows. For a MultiVector, it limits how many more elements than entries there may be.
  std::int64_t max_empty_rows = std::int64_t{1} << 28;
  std::int64_t max_line_bytes = std::int64_t{1} << 20;      ///< the limit on the length of a line of text
  std::int64_t max_unpacked_bytes = std::int64_t{1} << 40;  ///< the limit on the bytes from gzip data or a pipe
  bool petsc_single_precision = false;  ///< read a PETSc value of eight bytes as a complex float, not a double
};

/// Options of write_matrix() and write_multivector(). They throw Error for values that such a file cannot hold exactly,
/// except that Field::pattern drops all values.
struct WriteOptions {
  Field field = Field::automatic;             ///< the kind of values; for PETSc, only real or complex
  Symmetry symmetry = Symmetry::general;      ///< any other writes only the lower triangle; not for PETSc
  bool array = false;                         ///< write every position, and not only the stored entries
  FileFormat format = FileFormat::automatic;  ///< the format; a name that ends in .gz also compresses it
  bool petsc_64_bit_indices = false;          ///< for a PETSc configured `--with-64-bit-indices`
  bool petsc_single_precision = false;        ///< for a PETSc configured `--with-precision=single`
};

/// The description of a file that read_file_info() returns.
struct FileInfo {
  std::int64_t rows = 0;                  ///< the number of rows
  std::int64_t cols = 0;                  ///< the number of columns; 1 for a PETSc vector
  Field field = Field::real;              ///< the kind of values; never Field::automatic
  Symmetry symmetry = Symmetry::general;  ///< the symmetry that the file declares
  bool array = false;                     ///< whether it is dense, and so lists values without their positions
};

}  // namespace Lamina
