#include <array>
#include <charconv>
#include <cmath>

#include "Lamina_Market.hpp"
#include "Lamina_TextFiles.hpp"

namespace Lamina::Impl {
namespace {

// The shortest digits that read back as the same number.
template <class T, class... Format>
void append(std::string& line, T number, Format... format) {
  std::array<char, 400> digits;  // the largest double has 309 before its point
  if (!line.empty()) line += ' ';
  line.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, format...).ptr);
}

template <class Scalar>
void append_value(std::string& line, const Scalar& value, Field field) {
  if (field == Field::integer) append(line, real_part(value), std::chars_format::fixed);
  if (field == Field::real || field == Field::complex) append(line, real_part(value));
  if (field == Field::complex) append(line, imag_part(value));
}

template <class Visit>
void for_each_entry(const CsrLayout& csr, const Visit& visit) {
  for (Index row = 0; row < csr.rows; ++row) {
    for (Index entry = csr.row_map[row]; entry < csr.row_map[row + 1]; ++entry)
      visit(Entry{row, csr.columns[entry], entry, entry});
  }
}

void check_options(const CsrLayout& csr, const WriteOptions& options) {
  if (name_of(options.field) == nullptr || name_of(options.symmetry) == nullptr)
    fail("write_matrix", "the field or the symmetry is not valid");
  if (options.field == Field::pattern && (options.array || options.symmetry == Symmetry::skew_symmetric)) {
    fail("write_matrix", "a pattern cannot be an array, or skew-symmetric");
  }
  if (options.symmetry != Symmetry::general && csr.rows != csr.cols) {
    fail("write_matrix", "a ", name_of(options.symmetry), " matrix must be square, not ", csr.rows, " x ", csr.cols);
  }
}

// Returns the number of entries that a coordinate file lists.
template <class Scalar>
Index check_entries(const CsrLayout& csr, const Scalar* values, const WriteOptions& options) {
  Index listed = 0;
  for_each_entry(csr, [&](const Entry& e) {
    const Scalar value = values[e.number];
    const auto refuse = [&](const char* kind) {
      fail("write_matrix", "the matrix is not ", kind, " at entry (", e.row, ", ", e.column, "), counting from 0");
    };
    if ((options.field == Field::real || options.field == Field::integer) && imag_part(value) != 0) refuse("real");
    if (options.field == Field::integer && std::fmod(real_part(value), 1) != 0) refuse("integer");
    if (options.symmetry != Symmetry::general) {
      const Index partner = csr.find(e.column, e.row);
      if (partner < 0 ||
          (options.field != Field::pattern && !same_value(value, mirror_of(values[partner], options.symmetry)))) {
        refuse(name_of(options.symmetry));
      }
    }
    listed += e.row >= first_listed_row(options.symmetry, e.column) ? 1 : 0;
  });
  return listed;
}

}  // namespace

template <class Scalar>
void write_market(const std::filesystem::path& path, const CsrLayout& csr, const Scalar* values,
                  const WriteOptions& options) {
  check_options(csr, options);
  const Index listed = check_entries(csr, values, options);
  Field field = options.field;
  if (field == Field::automatic) field = is_complex<Scalar> ? Field::complex : Field::real;
  // The format keeps "hermitian" for complex files.
  const Symmetry symmetry =
      options.symmetry == Symmetry::hermitian && field != Field::complex ? Symmetry::symmetric : options.symmetry;

  WholeFileWriter file(path);
  file.write(text("%%MatrixMarket matrix ", options.array ? "array " : "coordinate ", name_of(field), " ",
                  name_of(symmetry), "\n", csr.rows, " ", csr.cols, options.array ? "" : text(" ", listed), "\n"));
  std::string line;
  const auto end_line = [&](const Scalar& value) {
    append_value(line, value, field);
    file.write(line += '\n');
    line.clear();
  };
  if (options.array) {
    for (Index column = 0; column < csr.cols; ++column) {
      for (Index row = first_listed_row(symmetry, column); row < csr.rows; ++row) {
        const Index entry = csr.find(row, column);
        end_line(entry < 0 ? Scalar{} : values[entry]);
      }
    }
  } else {
    for_each_entry(csr, [&](const Entry& e) {
      if (e.row < first_listed_row(symmetry, e.column)) return;
      append(line, e.row + 1);
      append(line, e.column + 1);
      end_line(values[e.number]);
    });
  }
  file.commit();
}

template void write_market(const std::filesystem::path&, const CsrLayout&, const float*, const WriteOptions&);
template void write_market(const std::filesystem::path&, const CsrLayout&, const double*, const WriteOptions&);
template void write_market(const std::filesystem::path&, const CsrLayout&, const Complex<float>*, const WriteOptions&);
template void write_market(const std::filesystem::path&, const CsrLayout&, const Complex<double>*, const WriteOptions&);

}  // namespace Lamina::Impl
