#include "formats/io/impl/Lamina_FormatWriters.hpp"

#include <array>
#include <charconv>

#include "core/impl/Lamina_Messages.hpp"

namespace Lamina::Impl {
namespace {

// The shortest digits that read back as the same number.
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

}  // namespace

void write_matrix_market(FileOutput& file, const WriteJob& job) {
  const WriteOptions& options = job.options;
  // The format keeps "hermitian" for complex files.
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

}  // namespace Lamina::Impl
