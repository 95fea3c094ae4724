// Finds the line ends of a text file, and cuts it into pieces for parallel parsing.
#include "formats/io/impl/Lamina_TextLines.hpp"

namespace Lamina::Impl {

TextLines::TextLines(FileInput& input) : input_(input), max_line_bytes_(input.request().options.max_line_bytes) {
  if (input.peek(3) == "\xEF\xBB\xBF") input.skip(3);
  // The first line decides how lines end: in LF, with or without a CR before it, or in CR alone.
  const std::string_view start = input.peek(4096);
  const std::size_t after = start.find_first_not_of('\r', start.find_first_of("\r\n"));
  if (after != std::string_view::npos && start[after] != '\n') line_end_ = '\r';
}

// Returns whole lines that total about that many bytes, and at least one line.
std::string_view TextLines::peek_lines(Index bytes) {
  for (;; bytes *= 2) {
    const std::string_view text = input_.peek(bytes);
    if (static_cast<Index>(text.size()) < bytes) return text;
    const std::size_t last = text.rfind(line_end_);
    if (last != std::string_view::npos) return text.substr(0, last + 1);
    check_length({text.substr(1), lines_taken_ + 1});  // one byte may be a CR
  }
}

std::optional<TextLine> TextLines::next() {
  for (;;) {
    const std::string_view text = peek_lines(128);
    if (text.empty()) return std::nullopt;
    std::string_view rest = text;
    const TextLine line{cut_line(rest), ++lines_taken_};
    input_.skip(static_cast<Index>(text.size() - rest.size()));
    check_length(line);
    if (is_record(line.text)) return line;
  }
}

// Counts the lines and records of a piece, and truncates it after `most_records` records.
void TextLines::count_lines(TextPiece& piece, Index most_records) const {
  std::string_view rest = piece.text;
  Index lines = 0;
  Index records = 0;
  for (; !rest.empty() && records < most_records; ++lines) records += is_record(cut_line(rest)) ? 1 : 0;
  piece.text.remove_suffix(rest.size());
  piece.lines = lines;
  piece.records = records;
}

// Lines are counted before parsing, so that each task knows its line numbers and the positions of its values.
std::vector<TextPiece> TextLines::next_pieces(Index first, Index last, Index piece_bytes) {
  std::vector<TextPiece> pieces;
  for (std::string_view rest = peek_lines(Workers::tasks_per_round * piece_bytes); !rest.empty();) {
    const std::size_t size = smaller(rest.find(line_end_, piece_bytes), rest.size() - 1) + 1;
    pieces.push_back({rest.substr(0, size)});
    rest.remove_prefix(size);
  }
  input_.request().workers.for_each(static_cast<Index>(pieces.size()),
                                    [&](Index p) { count_lines(pieces[p], INT64_MAX); });
  std::size_t used = 0;
  while (used < pieces.size() && first < last) {
    TextPiece& piece = pieces[used++];
    if (piece.records >= last - first) count_lines(piece, last - first);
    piece.first_line = lines_taken_ + 1;
    piece.first_record = first;
    lines_taken_ += piece.lines;
    first += piece.records;
    input_.skip(static_cast<Index>(piece.text.size()));
  }
  pieces.resize(used);
  return pieces;
}

}  // namespace Lamina::Impl
