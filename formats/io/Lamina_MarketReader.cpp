#include <array>
#include <initializer_list>

#include "Lamina_LineParser.hpp"
#include "Lamina_Market.hpp"

namespace Lamina::Impl {
namespace {

// Each row costs memory, though an empty one takes no room in a file.
constexpr Index max_rows_past_entries = Index{1} << 28;

struct Header {
  bool array = false;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index cols = 0;
  Index listed = 0;
};

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

template <class Enum>
Enum named(const LineReader& reader, const std::string& word, const char* what, std::initializer_list<Enum> choices) {
  std::string names;
  for (const Enum choice : choices) {
    if (word == name_of(choice)) return choice;
    names += text(names.empty() ? "" : ", ", name_of(choice));
  }
  reader.fail_here(what, " is ", in_quotes(word), ", but must be one of ", names);
}

std::optional<LineParser> next_content(LineReader& reader, bool skip_comments = true) {
  while (auto line = reader.next()) {
    if (reader.line_number() == 1 && line->substr(0, 3) == "\xEF\xBB\xBF") line->remove_prefix(3);
    const LineParser parser(reader, *line);
    if (!parser.at_end() && !(skip_comments && parser.is_comment())) return parser;
  }
  return std::nullopt;
}

Header read_banner(LineReader& reader) {
  auto line = next_content(reader, false);
  if (!line) reader.fail_here("the file is empty");
  const std::string_view first = line->word("the banner");
  if (first.substr(0, 2) == "\xFF\xFE" || first.substr(0, 2) == "\xFE\xFF")
    reader.fail_here("the file is UTF-16; save it as UTF-8");
  if (first.substr(0, 2) == "\x1F\x8B") reader.fail_here("the file is compressed with gzip; unpack it");
  if (lower_case(first) != "%%matrixmarket" && lower_case(first) != "%matrixmarket") {
    reader.fail_here("the file begins with ", in_quotes(first), ", not with %%MatrixMarket");
  }
  const std::string object = lower_case(line->word("the object"));
  if (object != "matrix") reader.fail_here("the object is ", in_quotes(object), ", but must be matrix");
  const std::string format = lower_case(line->word("the format"));
  if (format != "coordinate" && format != "array")
    reader.fail_here("the format is ", in_quotes(format), ", but must be coordinate or array");
  Header header;
  header.array = format == "array";
  const std::string field = lower_case(line->word("the field"));
  header.field = named(reader, field == "double" ? "real" : field, "the field",
                       {Field::real, Field::integer, Field::complex, Field::pattern});
  header.symmetry = named(reader, lower_case(line->word("the symmetry")), "the symmetry",
                          {Symmetry::general, Symmetry::symmetric, Symmetry::skew_symmetric, Symmetry::hermitian});
  line->expect_end("the symmetry");
  if (header.field == Field::pattern && (header.array || header.symmetry == Symmetry::skew_symmetric)) {
    reader.fail_here("a pattern cannot be an array, or skew-symmetric");
  }
  return header;
}

void read_sizes(LineReader& reader, Header& header, Index largest_extent) {
  auto line = next_content(reader);
  if (!line) reader.fail_here("the file ends before its sizes");
  const Index rows = header.rows = line->integer("the number of rows");
  const Index cols = header.cols = line->integer("the number of columns");
  if (!header.array) header.listed = line->integer("the number of entries");
  line->expect_end("the sizes");
  if (rows < 0 || cols < 0 || header.listed < 0) reader.fail_here("a size is negative");
  if (larger(rows, cols) > largest_extent) {
    reader.fail_here("the size ", rows, " x ", cols, " is past the ordinal type, which ends at ", largest_extent);
  }
  if (header.symmetry != Symmetry::general && rows != cols) {
    reader.fail_here("a ", name_of(header.symmetry), " matrix must be square, not ", rows, " x ", cols);
  }
  if (header.array) {
    if (cols > 0 && rows > INT64_MAX / 2 / cols)
      reader.fail_here("an array of ", rows, " x ", cols, " values is too large");
    header.listed = rows * cols;
    if (header.symmetry != Symmetry::general)
      header.listed = rows * (rows + 1 - 2 * first_listed_row(header.symmetry, 0)) / 2;
  }
  if (reader.file_bytes() && header.listed > *reader.file_bytes() / 2) {
    reader.fail_here(header.listed, " entries cannot fit in a file of ", *reader.file_bytes(), " bytes");
  }
  if (rows - max_rows_past_entries > header.listed) {
    reader.fail_here(rows, " rows for ", header.listed, " entries: a file may have at most ", max_rows_past_entries,
                     " more rows than entries");
  }
}

Index read_index(const LineReader& reader, LineParser& line, const char* what, Index extent) {
  const Index index = line.integer(what);
  if (index < 1 || index > extent) reader.fail_here(what, " is ", index, ", but must be from 1 to ", extent);
  return index - 1;
}

template <class Scalar>
Scalar read_value(const LineReader& reader, LineParser& line, Field field) {
  using R = Real<Scalar>;
  if (field == Field::pattern) return convert<Scalar>(1);
  const R re = line.real<R>("the value");
  if (field == Field::integer && re != std::trunc(re))
    reader.fail_here("the value is ", re, ", but the field is integer");
  return from_parts<Scalar>(re, field == Field::complex ? line.real<R>("the imaginary part") : R{});
}

// Either triangle may list an entry, but if both did, it would count twice.
class TriangleCheck {
 public:
  void note(Index row, Index column, Index line) {
    if (row < column) upper_.push_back({column, row, line});
  }

  // Of the triplets as listed.
  void check(const LineReader& reader, const std::vector<Index>& rows, const std::vector<Index>& columns) {
    if (upper_.empty()) return;
    std::sort(upper_.begin(), upper_.end());
    for (std::size_t t = 0; t < rows.size(); ++t) {
      if (rows[t] <= columns[t]) continue;
      const auto twin = std::lower_bound(upper_.begin(), upper_.end(), std::array<Index, 3>{rows[t], columns[t], 0});
      if (twin == upper_.end() || (*twin)[0] != rows[t] || (*twin)[1] != columns[t]) continue;
      reader.fail_at((*twin)[2], "both (", columns[t] + 1, ", ", rows[t] + 1, ") and (", rows[t] + 1, ", ",
                     columns[t] + 1, ") are listed; a file with both triangles must be declared general");
    }
  }

 private:
  std::vector<std::array<Index, 3>> upper_;
};

template <class Scalar>
void add(Triplets<Scalar>& triplets, Index row, Index column, Scalar value) {
  triplets.row_indices.push_back(row);
  triplets.columns.push_back(column);
  triplets.values.push_back(value);
}

template <class Scalar>
void add_other_triangle(Triplets<Scalar>& triplets, const Header& header) {
  for (Index t = 0; t < header.listed; ++t) {
    if (triplets.row_indices[t] == triplets.columns[t]) continue;
    add(triplets, triplets.columns[t], triplets.row_indices[t], mirror_of(triplets.values[t], header.symmetry));
  }
  // An array stores every position.
  if (header.array && header.symmetry == Symmetry::skew_symmetric) {
    for (Index i = 0; i < header.rows; ++i) add(triplets, i, i, Scalar{});
  }
}

}  // namespace

template <class Scalar>
Triplets<Scalar> read_market(const std::filesystem::path& path, Index largest_extent) {
  LineReader reader(path);
  Header header = read_banner(reader);
  if (header.field == Field::complex && !is_complex<Scalar>)
    reader.fail_here("the file is complex; read it with a complex scalar type");
  read_sizes(reader, header, largest_extent);

  Triplets<Scalar> triplets{header.rows, header.cols, {}, {}, {}};
  TriangleCheck triangles;
  Index row = first_listed_row(header.symmetry, 0) - 1;
  Index column = 0;
  for (Index t = 0; t < header.listed; ++t) {
    auto line = next_content(reader);
    if (!line) reader.fail_here("the file ends after ", t, " of its ", header.listed, " entries");
    if (!header.array) {
      row = read_index(reader, *line, "the row index", header.rows);
      column = read_index(reader, *line, "the column index", header.cols);
    } else if (++row == header.rows) {
      row = first_listed_row(header.symmetry, ++column);
    }
    const auto value = read_value<Scalar>(reader, *line, header.field);
    line->expect_end(header.field == Field::pattern ? "the indices" : "the value");
    if (header.symmetry != Symmetry::general) triangles.note(row, column, reader.line_number());
    if (row == column && !same_value(value, mirror_of(value, header.symmetry))) {
      reader.fail_here("the diagonal of a ", name_of(header.symmetry), " matrix must be ",
                       header.symmetry == Symmetry::hermitian ? "real" : "zero");
    }
    add(triplets, row, column, value);
  }
  if (next_content(reader))
    reader.fail_here("there are more entries than the ", header.listed, " that the sizes announce");
  if (header.symmetry != Symmetry::general) {
    triangles.check(reader, triplets.row_indices, triplets.columns);
    add_other_triangle(triplets, header);
  }
  return triplets;
}

template Triplets<float> read_market(const std::filesystem::path&, Index);
template Triplets<double> read_market(const std::filesystem::path&, Index);
template Triplets<Complex<float>> read_market(const std::filesystem::path&, Index);
template Triplets<Complex<double>> read_market(const std::filesystem::path&, Index);

}  // namespace Lamina::Impl
