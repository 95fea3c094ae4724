// Reads Harwell-Boeing and Rutherford-Boeing files: a header, then column pointers, row indices and values.
#include <algorithm>

#include "formats/io/impl/Lamina_FormatReaders.hpp"
#include "formats/io/impl/Lamina_FortranFormat.hpp"

namespace Lamina::Impl {
namespace {

struct BoeingHeader : FileHeader {
  bool has_right_sides = false;
  Index least_right_side_lines = 0;
  std::vector<FortranFormat> formats;  // of the pointers, indices, values and right-hand sides, as far as there are any
};

struct BoeingNumber {
  double value;  // exact for an index too, since a matrix has fewer than 2^53 rows and entries
  Index line;
};

struct BoeingSection {
  const FortranFormat& format;
  Index count;
  const char* items;
  std::function<double(const LineParser&, std::string_view word)> parse;
};

// Parses in rounds. use(index of the first number, numbers) returns how many it consumed; the rest are offered again.
void read_section(TextLines& lines, const BoeingSection& section,
                  const std::function<Index(Index first, const std::vector<BoeingNumber>&)>& use) {
  const Workers& workers = lines.input().request().workers;
  const Index per_line = section.format.per_line();
  const Index records = divide_up(section.count, per_line);
  std::vector<BoeingNumber> numbers;
  for (Index done = 0, first = 0; done < records;) {
    // A parsed number needs several times the memory of its text, so the pieces are smaller than usual.
    const std::vector<TextPiece> pieces = lines.next_pieces(done, records, divide_up(workers.piece_bytes, 4));
    if (pieces.empty())
      lines.fail_here("the file ends after ", done * per_line, " of its ", section.count, " ", section.items);
    std::vector<std::vector<BoeingNumber>> parsed(pieces.size());
    std::vector<std::exception_ptr> faults(pieces.size());
    workers.for_each(static_cast<Index>(pieces.size()), [&](Index p) {
      std::vector<std::string_view> words;
      std::vector<BoeingNumber> in_piece;
      Index left = section.count - pieces[p].first_record * per_line;
      try {
        lines.for_each_record(pieces[p], [&](const TextLine& record) {
          const LineParser line(lines.input(), record);
          section.format.split(line, record.text, smaller(left, per_line), words);
          const bool lacks_line_end = record.text.end() == pieces[p].text.end();
          if (lacks_line_end && section.format.seems_truncated(record.text, words))
            line.fail_here("the file seems cut within its last number; if that is whole, end the line");
          for (const std::string_view word : words) in_piece.push_back({section.parse(line, word), record.number});
          left -= per_line;
        });
      } catch (const Error&) {
        faults[p] = std::current_exception();
      }
      parsed[p] = std::move(in_piece);
    });
    // `use` first gets all numbers before a parse error, because it may find an earlier error among them.
    std::exception_ptr fault;
    for (std::size_t p = 0; p < pieces.size() && !fault; ++p) {
      numbers.insert(numbers.end(), parsed[p].begin(), parsed[p].end());
      fault = faults[p];
    }
    const Index used = use(first, numbers);
    if (fault) std::rethrow_exception(fault);
    numbers.erase(numbers.begin(), numbers.begin() + used);
    first += used;
    done = pieces.back().first_record + pieces.back().records;
  }
}

auto index_parser(const char* what, Index extent) {
  return [=](const LineParser& line, std::string_view word) {
    return static_cast<double>(line.checked_index(line.integer_of(word, what), what, extent));
  };
}

std::vector<Index> read_pointers(TextLines& lines, const BoeingHeader& header) {
  std::vector<Index> starts;
  const BoeingSection section{header.formats[0], header.cols + 1, "column pointers",
                              index_parser("the column pointer", header.listed + 1)};
  read_section(lines, section, [&](Index, const std::vector<BoeingNumber>& numbers) {
    for (const BoeingNumber& number : numbers) {
      const auto start = static_cast<Index>(number.value);
      const auto refuse = [&](const char* which, const char* rule, Index bound) {
        lines.input().fail_at(number.line, which, " column pointer is ", start + 1, ", but must be ", rule, bound + 1);
      };
      if (starts.empty() && start != 0) refuse("the first", "", 0);
      if (!starts.empty() && start < starts.back()) refuse("a", "at least ", starts.back());
      if (static_cast<Index>(starts.size()) == header.cols && start != header.listed)
        refuse("the last", "one past the entries: ", header.listed);
      starts.push_back(start);
    }
    return static_cast<Index>(numbers.size());
  });
  return starts;
}

void read_boeing_entries(TextLines& lines, const BoeingHeader& header, FileEntries& entries) {
  const std::vector<Index> starts = read_pointers(lines, header);
  if (header.listed == 0) return;
  std::vector<Index> rows;
  // The last section completes the entries: the values, or the row indices of a pattern.
  const Index parts = header.parts();
  const Index step = larger<Index>(parts, 1);
  const auto list_entries = [&](Index first_number, const std::vector<BoeingNumber>& numbers) {
    const Index first = first_number / step;
    const Index count = static_cast<Index>(numbers.size()) / step;
    entries.add_range(first, first + count, [&](Index task_first, Index task_last, EntryList& listed) {
      Index column = std::upper_bound(starts.begin(), starts.end(), task_first) - starts.begin() - 1;
      for (Index e = task_first; e < task_last; ++e) {
        while (starts[column + 1] <= e) ++column;
        const BoeingNumber* number = &numbers[(e - first) * step];
        if (parts == 0) listed.add({static_cast<Index>(number->value), column, {1, 0}, number->line});
        if (parts > 0) listed.add({rows[e], column, {number->value, parts == 2 ? number[1].value : 0}, number->line});
      }
    });
    return count * step;
  };
  const BoeingSection indices{header.formats[1], header.listed, "row indices",
                              index_parser("the row index", header.rows)};
  if (parts == 0) return read_section(lines, indices, list_entries);
  read_section(lines, indices, [&](Index, const std::vector<BoeingNumber>& numbers) {
    for (const BoeingNumber& number : numbers) rows.push_back(static_cast<Index>(number.value));
    return static_cast<Index>(numbers.size());
  });
  const auto parse_value = [&](const LineParser& line, std::string_view word) {
    const double value = header.formats[2].real_of(line, word);
    if (header.field == Field::integer) line.expect_integer(value);
    return value;
  };
  read_section(lines, {header.formats[2], parts * header.listed, "values", parse_value}, list_entries);
}

bool is_type_line(std::string_view line) {
  const std::string type = lower_case(without_indent(line).substr(0, 4));
  return type.size() == 4 && type.find_first_of("rcipq") == 0 && type.find_first_of("usrhz", 1) == 1 &&
         type.find_first_of("ae", 2) == 2 && is_blank(type[3]);
}

void read_line_counts(LineParser line, BoeingHeader& header) {
  for (const char* what : {"the number of lines", "the number of pointer lines", "the number of index lines"})
    line.integer(what);
  if (!line.at_end()) line.integer("the number of value lines");
  if (!line.at_end()) header.has_right_sides = line.integer("the number of lines of right-hand sides") > 0;
}

void read_type_and_sizes(LineParser line, BoeingHeader& header) {
  const std::string type = lower_case(line.word("the type"));
  if (type[2] == 'e')
    line.fail_here("the type is ", in_quotes(type), ", which is elemental; assemble the matrix first");
  if (type[0] == 'q')
    line.fail_here("the type is ", in_quotes(type),
                   ", whose values are in another file; type p reads the pattern alone");
  header.field = type[0] == 'r'   ? Field::real
                 : type[0] == 'c' ? Field::complex
                 : type[0] == 'i' ? Field::integer
                                  : Field::pattern;
  header.symmetry = type[1] == 's'   ? Symmetry::symmetric
                    : type[1] == 'h' ? Symmetry::hermitian
                    : type[1] == 'z' ? Symmetry::skew_symmetric
                                     : Symmetry::general;
  header.rows = line.integer("the number of rows");
  header.cols = line.integer("the number of columns");
  header.listed = line.integer("the number of entries");
}

void read_formats(TextLines& lines, BoeingHeader& header, std::size_t indent) {
  const std::optional<TextLine> record = lines.next();
  if (!record) lines.fail_here("the file ends before its formats");
  const LineParser line(lines.input(), *record);
  std::string_view rest = record->text;
  header.formats.emplace_back(line, rest, "the column pointers", indent);
  if (header.listed == 0) return;
  header.formats.emplace_back(line, rest, "the row indices", indent);
  if (header.parts() == 0) return;
  header.formats.emplace_back(line, rest, "the values", indent);
  if (header.has_right_sides && rest.find('(') != std::string_view::npos)
    header.formats.emplace_back(line, rest, "the right-hand sides", indent);
}

void read_right_side_counts(TextLines& lines, BoeingHeader& header) {
  const std::optional<TextLine> record = lines.next();
  if (!record) lines.fail_here("the file ends within its header");
  LineParser line(lines.input(), *record);
  const std::string type = lower_case(line.word("the type of the right-hand sides"));
  if (type[0] != 'f' || header.formats.size() < 4) return;
  Index vectors = 1;  // with guesses and solutions, up to three
  for (const char letter : type) vectors += letter == 'g' || letter == 'x' ? 1 : 0;
  header.least_right_side_lines = vectors * divide_up(header.rows * header.parts(), header.formats[3].per_line());
}

// Published files miscount the lines of their right-hand sides. But if too few remain, some were misread as values.
void check_trailing_lines(TextLines& lines, const BoeingHeader& header) {
  if (!header.has_right_sides && lines.next()) lines.fail_here("there are more lines than the header announces");
  for (Index line = 0; line < header.least_right_side_lines; ++line) {
    if (!lines.next()) lines.fail_here("a line of the values or of the right-hand sides is blank or missing");
  }
}

}  // namespace

std::optional<OpenedFile> open_harwell_boeing(TextLines& lines, const TextLine& first) {
  const FileInput& input = lines.input();
  // The type is on the third line, after the title and the line counts, or on the second if a blank title was skipped.
  std::string counts(first.text);
  Index counts_line = first.number;
  std::optional<TextLine> type = lines.next();
  if (type && !is_type_line(type->text)) {
    counts = type->text;
    counts_line = type->number;
    type = lines.next();
  }
  if (!type || !is_type_line(type->text)) return std::nullopt;

  BoeingHeader header;
  header.field_line = header.sizes_line = type->number;
  read_line_counts({input, {counts, counts_line}}, header);
  read_type_and_sizes({input, *type}, header);
  complete_header(input, header);
  input.require_bytes_for(header.sizes_line, header.cols, 1, "column pointers");
  input.require_bytes_for(header.sizes_line, header.listed, 1 + header.parts(), "entries");
  read_formats(lines, header, type->text.size() - without_indent(type->text).size());
  if (header.has_right_sides) read_right_side_counts(lines, header);
  return OpenedFile{header, [&lines, header](FileEntries& entries) {
                      read_boeing_entries(lines, header, entries);
                      check_trailing_lines(lines, header);
                    }};
}

}  // namespace Lamina::Impl
