// Writes Matrix Market and PETSc files, after checking that the chosen format can hold the matrix exactly.
#include <array>
#include <atomic>
#include <charconv>

#include "core/impl/Lamina_Messages.hpp"
#include "formats/io/impl/Lamina_FileLayout.hpp"
#include "formats/io/impl/Lamina_FileOutput.hpp"

namespace Lamina::Impl {
namespace {

// A matrix to write, with options in which every `automatic` has been resolved.
struct WriteJob : WrittenMatrix {
  WriteOptions options;
  Index listed = 0;  // the values that the file will hold

  ArrayOrder order() const { return {layout.rows, layout.cols, options.symmetry, options.format == FileFormat::petsc}; }

  // Returns the index of an entry, or -1 if it is not stored.
  Index find(Index row, Index column) const {
    return is_dense() ? column * layout.rows + row : layout.find(row, column);
  }

  // Returns the value of an entry, or zero for the index -1.
  Complex<double> value(Index entry) const {
    if (entry < 0) return {};
    const auto part = [&](Index i) {
      return scalar.single ? widened(static_cast<const float*>(values)[i]) : static_cast<const double*>(values)[i];
    };
    return scalar.complex ? Complex<double>{part(2 * entry), part(2 * entry + 1)} : Complex<double>{part(entry), 0};
  }

  template <class Visit>
  void for_entries(Index first, Index last, const Visit& visit) const {
    Index row = is_dense() ? 0 : layout.row_of(first);
    for (Index entry = first; entry < last; ++entry) {
      while (!is_dense() && layout.row_map[row + 1] <= entry) ++row;
      if (is_dense()) row = entry % layout.rows;
      visit(row, is_dense() ? entry / layout.rows : layout.columns[entry], value(entry));
    }
  }

  template <class Visit>
  void for_array_values(Index first, Index last, const Visit& visit) const {
    ArrayOrder::Position at = order().position(first);
    for (Index i = first; i < last; ++i, order().advance(at)) visit(value(find(at.row, at.column)));
  }
};

// Appends the fewest digits that read back as the same number.
template <class T, class... Format>
void append_digits(std::string& line, T number, Format... format) {
  std::array<char, 400> digits;  // the largest double has 309 before its point
  line.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, format...).ptr);
}

void append_real(std::string& line, double part, bool single) {
  single ? append_digits(line, narrowed(part)) : append_digits(line, part);
  const std::uint64_t payload = same_bits<std::uint64_t>(part) & mantissa_bits;
  if (!std::isnan(part) || payload == quiet_nan_bit) return;
  append_digits(line += "(0x", payload, 16);
  line += ')';
}

void append_market_value(std::string& line, const Complex<double>& value, const WriteJob& job) {
  const Field field = job.options.field;
  if (field == Field::integer) append_digits(line, value.re, std::chars_format::fixed);
  if (field == Field::real || field == Field::complex) append_real(line, value.re, job.scalar.single);
  if (field == Field::complex) append_real(line += ' ', value.im, job.scalar.single);
  line += '\n';
}

void append_big_endian(std::string& bytes, std::uint64_t word, int width) {
  std::array<char, 8> swapped;
  for (int i = 0; i < 8; ++i) swapped[i] = static_cast<char>(word >> (56 - 8 * i));
  bytes.append(swapped.data() + 8 - width, width);
}

void append_petsc_value(std::string& bytes, const Complex<double>& value, const WriteOptions& options) {
  const auto append_part = [&](double part) {
    if (options.petsc_single_precision) return append_big_endian(bytes, same_bits<std::uint32_t>(narrowed(part)), 4);
    append_big_endian(bytes, same_bits<std::uint64_t>(part), 8);
  };
  append_part(value.re);
  if (options.field == Field::complex) append_part(value.im);
}

void write_matrix_market(FileOutput& file, const WriteJob& job) {
  const WriteOptions& options = job.options;
  // Matrix Market allows "hermitian" only for complex files.
  const bool is_real_hermitian = options.symmetry == Symmetry::hermitian && options.field != Field::complex;
  file.write(text("%%MatrixMarket matrix ", options.array ? "array " : "coordinate ", name_of(options.field), " ",
                  name_of(is_real_hermitian ? Symmetry::symmetric : options.symmetry), "\n", job.layout.rows, " ",
                  job.layout.cols, options.array ? "" : text(" ", job.listed), "\n"));
  if (options.array) {
    return file.write_items(job.listed, [&](Index first, Index last, std::string& lines) {
      job.for_array_values(first, last, [&](const Complex<double>& value) { append_market_value(lines, value, job); });
    });
  }
  file.write_items(job.layout.nnz, [&](Index first, Index last, std::string& lines) {
    job.for_entries(first, last, [&](Index row, Index column, const Complex<double>& value) {
      if (row < job.order().first_row(column)) return;
      append_digits(lines, row + 1);
      append_digits(lines += ' ', column + 1);
      if (options.field != Field::pattern) lines += ' ';
      append_market_value(lines, value, job);
    });
  });
}

void write_petsc(FileOutput& file, const WriteJob& job) {
  const CsrLayout& layout = job.layout;
  const WriteOptions& options = job.options;
  const auto write_integers = [&](Index count, const auto& integer) {
    file.write_items(count, [&](Index first, Index last, std::string& bytes) {
      for (Index i = first; i < last; ++i) append_big_endian(bytes, integer(i), options.petsc_64_bit_indices ? 8 : 4);
    });
  };
  const bool is_vector = job.is_dense() && layout.cols == 1;
  const std::array<Index, 4> header{is_vector ? petsc_vector_id : petsc_matrix_id, layout.rows, layout.cols,
                                    options.array ? petsc_dense_mark : layout.nnz};
  write_integers(is_vector ? 2 : 4, [&](Index i) { return header[i]; });
  if (!options.array) {
    write_integers(layout.rows, [&](Index row) { return layout.length(row); });
    write_integers(layout.nnz, [&](Index entry) { return layout.columns[entry]; });
  }
  file.write_items(job.listed, [&](Index first, Index last, std::string& bytes) {
    const auto append = [&](const Complex<double>& value) { append_petsc_value(bytes, value, options); };
    if (options.array) return job.for_array_values(first, last, append);
    for (Index entry = first; entry < last; ++entry) append(job.value(entry));
  });
}

WriteOptions with_defaults_resolved(const std::filesystem::path& path, const WrittenMatrix& A, WriteOptions options) {
  if (options.field == Field::automatic) options.field = A.scalar.complex ? Field::complex : Field::real;
  if (options.format == FileFormat::automatic) {
    const bool is_petsc = (path.extension() == ".gz" ? path.stem() : path).extension() == ".petsc";
    options.format = is_petsc ? FileFormat::petsc : FileFormat::matrix_market;
  }
  options.array = options.array || A.is_dense();
  return options;
}

void check_write_options(const char* operation, const WriteJob& job) {
  const WriteOptions& options = job.options;
  const Shape& shape = job.layout;
  const bool is_petsc = options.format == FileFormat::petsc;
  if (name_of(options.field) == nullptr || name_of(options.symmetry) == nullptr ||
      (!is_petsc && options.format != FileFormat::matrix_market))
    fail(operation, "the field, the symmetry or the format is not valid");
  if (options.field == Field::pattern && (options.array || options.symmetry == Symmetry::skew_symmetric))
    fail(operation, "a pattern cannot be an array, or skew-symmetric");
  if (options.symmetry != Symmetry::general && shape.rows != shape.cols)
    fail(operation, "a ", name_of(options.symmetry), " matrix must be square, not ", shape.rows, " x ", shape.cols);
  if (options.array && job.order().is_too_large())
    fail(operation, "an array of ", shape.rows, " x ", shape.cols, " values is too large");
  if (!is_petsc) return;
  if (options.symmetry != Symmetry::general || (options.field != Field::real && options.field != Field::complex))
    fail(operation, "a PETSc file is general, and real or complex");
  if (!options.petsc_64_bit_indices && (!shape.fits_int32() || (!options.array && shape.nnz > max_int32))) {
    fail(operation, "a ", shape.rows, " x ", shape.cols, " matrix with ", shape.nnz,
         " entries needs WriteOptions::petsc_64_bit_indices");
  }
}

// Returns the name of a property that the file requires and this entry lacks, or null.
const char* violated_property(const WriteJob& job, Index row, Index column, const Complex<double>& value) {
  const WriteOptions& options = job.options;
  if ((options.field == Field::real || options.field == Field::integer) && value.im != 0) return "real";
  if (options.field == Field::integer && std::fmod(value.re, 1) != 0) return "integer";
  if (options.format == FileFormat::petsc && options.petsc_single_precision &&
      !same_value(value, {narrowed(value.re), narrowed(value.im)}))
    return "exact in single precision";
  if (options.symmetry == Symmetry::general) return nullptr;
  const Index partner = job.find(column, row);
  const bool is_mirrored = partner >= 0 && (options.field == Field::pattern ||
                                            same_value(value, mirror_of(job.value(partner), options.symmetry)));
  return is_mirrored ? nullptr : name_of(options.symmetry);
}

// Returns the number of entries that a sparse file lists.
Index check_written_entries(const char* operation, const WriteJob& job, const Workers& workers) {
  std::atomic<Index> listed{0};
  const Index step = workers.piece_bytes;
  workers.for_each(divide_up(job.layout.nnz, step), [&](Index piece) {
    Index in_piece = 0;
    job.for_entries(piece * step, smaller((piece + 1) * step, job.layout.nnz),
                    [&](Index row, Index column, const Complex<double>& value) {
                      if (const char* property = violated_property(job, row, column, value))
                        fail(operation, "the matrix is not ", property, " at entry (", row, ", ", column,
                             "), counting from 0");
                      in_piece += row >= job.order().first_row(column) ? 1 : 0;
                    });
    listed += in_piece;
  });
  return listed;
}

}  // namespace

void write_file(const std::filesystem::path& path, const WrittenMatrix& A, const WriteOptions& options,
                const Workers& workers) {
  const char* operation = A.is_dense() ? "write_multivector" : "write_matrix";
  WriteJob job{A, with_defaults_resolved(path, A, options)};
  check_write_options(operation, job);
  job.listed = check_written_entries(operation, job, workers);
  if (job.options.array) job.listed = job.order().count();
  try {
    FileOutput file(operation, path, workers);
    job.options.format == FileFormat::petsc ? write_petsc(file, job) : write_matrix_market(file, job);
    file.commit();
  } catch (const std::bad_alloc&) {
    fail(operation, "cannot write ", path.string(), ": out of memory");
  }
}

}  // namespace Lamina::Impl
