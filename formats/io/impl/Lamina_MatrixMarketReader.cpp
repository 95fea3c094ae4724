// Reads Matrix Market files, in coordinate or array format.
#include <deque>

#include "formats/io/impl/Lamina_FormatReaders.hpp"
#include "formats/io/impl/Lamina_LineParser.hpp"

namespace Lamina::Impl {
namespace {

struct MarketHeader : FileHeader {
  bool is_unsigned = false;
};

template <class Enum>
Enum named(const LineParser& line, const std::string& word, const char* what, std::initializer_list<Enum> choices) {
  std::string names;
  for (const Enum choice : choices) {
    if (word == name_of(choice)) return choice;
    names.append(names.empty() ? "" : ", ").append(name_of(choice));
  }
  line.fail_here(what, " is ", in_quotes(word), ", but must be one of ", names);
}

void read_banner(LineParser& line, MarketHeader& header) {
  const std::string object = lower_case(line.word("the object"));
  // Some copies of NIST's MATLAB writer call an array "mtx".
  if (object != "matrix" && object != "mtx")
    line.fail_here("the object is ", in_quotes(object), ", but must be matrix");
  const std::string format = lower_case(line.word("the format"));
  if (format != "coordinate" && format != "array")
    line.fail_here("the format is ", in_quotes(format), ", but must be coordinate or array");
  header.array = format == "array";
  std::string field = lower_case(line.word("the field"));
  header.is_unsigned = field == "unsigned-integer";
  if (header.is_unsigned) field = "integer";
  if (field == "double" || field == "float") field = "real";
  header.field = named(line, field, "the field", {Field::real, Field::integer, Field::complex, Field::pattern});
  header.symmetry = named(line, lower_case(line.word("the symmetry")), "the symmetry",
                          {Symmetry::general, Symmetry::symmetric, Symmetry::skew_symmetric, Symmetry::hermitian});
  line.expect_end("the symmetry");
  // SciPy writes this when the two triangles add up to 2^8, 2^16, 2^32 or 2^64, and does not record which.
  if (header.is_unsigned && header.symmetry == Symmetry::skew_symmetric)
    line.fail_here("unsigned integers cannot be skew-symmetric; write the matrix as general");
}

void read_market_sizes(TextLines& lines, FileHeader& header) {
  const std::optional<TextLine> sizes = lines.next();
  if (!sizes) lines.fail_here("the file ends before its sizes");
  LineParser line(lines.input(), *sizes);
  header.sizes_line = sizes->number;
  header.rows = line.integer("the number of rows");
  header.cols = line.integer("the number of columns");
  if (!header.array) header.listed = line.integer("the number of entries");
  line.expect_end("the sizes");
  complete_header(lines.input(), header);
  lines.input().require_bytes_for(sizes->number, header.listed, 2 * (header.parts() + (header.array ? 0 : 2)),
                                  "entries");
}

// Some readers drop a value on the line of a pattern, and others keep it. They agree only if it is 1.
void finish_pattern_line(LineParser& line) {
  if (line.at_end_or_comment()) return;
  const std::string_view word = line.word("the value");
  if (line.real_of(word, "the word after the indices", false) != 1) {
    line.fail_here("the value is ", in_quotes(word),
                   ", but the entries of a pattern are 1; declare the field real to keep the values, or remove them");
  }
  line.expect_end("the value");
}

// Parses the value, and checks that nothing follows it on the line.
Complex<double> parse_market_value(LineParser& line, const MarketHeader& header) {
  if (header.field == Field::pattern) {
    finish_pattern_line(line);
    return {1, 0};
  }
  const double re = line.real("the value");
  if (header.field == Field::integer) line.expect_integer(re);
  if (header.is_unsigned && re < 0) line.fail_here("the value is ", re, ", but the field is unsigned-integer");
  const double im = header.field == Field::complex ? line.real("the imaginary part") : 0;
  line.expect_end("the value");
  return {re, im};
}

void parse_market_piece(const TextLines& lines, const MarketHeader& header, const TextPiece& piece, EntryList& listed) {
  listed.reserve(piece.records);
  const ArrayOrder order = header.order();
  ArrayOrder::Position at{};
  if (header.array) at = order.position(piece.first_record);
  lines.for_each_record(piece, [&](const TextLine& record) {
    LineParser line(lines.input(), record);
    ListedEntry entry{at.row, at.column, {}, record.number};
    if (header.array) {
      order.advance(at);
    } else {
      entry.row = line.index("the row index", header.rows);
      entry.column = line.index("the column index", header.cols);
    }
    entry.value = parse_market_value(line, header);
    listed.add(entry);
  });
}

struct ListedValue {
  Complex<double> value;
  Index line;
};

// Reads the values of a dense file, until it ends or `most` have been read.
std::deque<ListedValue> read_array_values(TextLines& lines, const MarketHeader& header, Index most, Index piece_bytes) {
  std::deque<ListedValue> values;
  for (Index done = 0; done < most;) {
    const std::vector<TextPiece> pieces = lines.next_pieces(done, most, piece_bytes);
    if (pieces.empty()) break;
    done = pieces.back().first_record + pieces.back().records;
    values.resize(done);
    lines.input().request().workers.for_each(static_cast<Index>(pieces.size()), [&](Index p) {
      auto next = values.begin() + pieces[p].first_record;
      lines.for_each_record(pieces[p], [&](const TextLine& record) {
        LineParser line(lines.input(), record);
        *next++ = {parse_market_value(line, header), record.number};
      });
    });
  }
  return values;
}

// The format leaves out the diagonal of a skew-symmetric array, but NIST's MATLAB writer lists it. Only the number of
// values tells the two apart, so none can be placed before the file has ended.
void read_skew_array(TextLines& lines, const MarketHeader& header, FileEntries& entries) {
  const ArrayOrder without_diagonal = header.order();
  const ArrayOrder with_diagonal{header.rows, header.cols, Symmetry::symmetric, false};
  const std::deque<ListedValue> values = read_array_values(lines, header, with_diagonal.count(), entries.piece_bytes());
  const auto count = static_cast<Index>(values.size());
  const bool has_more = lines.next().has_value();
  const bool lists_diagonal = count == with_diagonal.count();
  if (has_more || (!lists_diagonal && count != without_diagonal.count())) {
    lines.fail_here("the file has ", has_more ? "more than " : "", count,
                    " values, but a skew-symmetric array of this size has ", without_diagonal.count(), ", or ",
                    with_diagonal.count(), " with its diagonal");
  }
  for (Index column = 0; lists_diagonal && column < header.cols; ++column) {
    const ListedValue& diagonal = values[with_diagonal.count_before(column)];
    if (diagonal.value.re != 0 || diagonal.value.im != 0) {
      lines.input().fail_at(diagonal.line, "an array of ", count,
                            " values lists its diagonal, but the diagonal of a skew-symmetric matrix must be zero");
    }
  }
  entries.add_range(0, header.listed, [&](Index first, Index last, EntryList& listed) {
    ArrayOrder::Position at = without_diagonal.position(first);
    for (Index e = first; e < last; ++e, without_diagonal.advance(at)) {
      const ListedValue& below = values[lists_diagonal ? e + at.column + 1 : e];
      listed.add({at.row, at.column, below.value, below.line});
    }
  });
}

void read_market_entries(TextLines& lines, const MarketHeader& header, FileEntries& entries) {
  if (header.array && header.symmetry == Symmetry::skew_symmetric) return read_skew_array(lines, header, entries);
  for (Index done = 0; done < header.listed;) {
    const std::vector<TextPiece> pieces = lines.next_pieces(done, header.listed, entries.piece_bytes());
    if (pieces.empty()) lines.fail_here("the file ends after ", done, " of its ", header.listed, " entries");
    entries.add(static_cast<Index>(pieces.size()),
                [&](Index p, EntryList& listed) { parse_market_piece(lines, header, pieces[p], listed); });
    done = pieces.back().first_record + pieces.back().records;
  }
  if (lines.next()) lines.fail_here("there are more entries than the ", header.listed, " that the sizes announce");
}

}  // namespace

std::optional<OpenedFile> open_matrix_market(TextLines& lines, const TextLine& first) {
  LineParser banner(lines.input(), first);
  const std::string name = lower_case(banner.word("the banner"));
  if (name != "%%matrixmarket" && name != "%matrixmarket") return std::nullopt;
  MarketHeader header;
  header.field_line = first.number;
  read_banner(banner, header);
  lines.allow_comments();
  read_market_sizes(lines, header);
  return OpenedFile{header, [&lines, header](FileEntries& entries) { read_market_entries(lines, header, entries); }};
}

}  // namespace Lamina::Impl
