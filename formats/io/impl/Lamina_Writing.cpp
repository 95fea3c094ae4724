// Settles the options of a file, and checks that it can hold the matrix before anything is written.
#include <atomic>

#include "core/impl/Lamina_Messages.hpp"
#include "formats/io/impl/Lamina_FormatWriters.hpp"

namespace Lamina::Impl {
namespace {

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

// What the entry is not, but the file needs it to be; or null.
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
