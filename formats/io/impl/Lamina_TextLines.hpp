// Splits a text file into lines, one at a time or in pieces for parallel tasks.
#pragma once

#include <optional>
#include <vector>

#include "formats/io/impl/Lamina_FileInput.hpp"

namespace Lamina::Impl {

inline bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

inline std::string_view without_indent(std::string_view line) {
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
  return line;
}

struct TextLine {
  std::string_view text;
  Index number;
};

// A run of whole lines that one task parses.
struct TextPiece {
  std::string_view text;
  Index first_line = 0;
  Index lines = 0;
  Index first_record = 0;
  Index records = 0;
};

// A record is a line that is neither blank nor a comment. Returned text is valid only until more is read.
class TextLines {
 public:
  explicit TextLines(FileInput& input);

  const FileInput& input() const { return input_; }

  // From here on, a line that begins with % is a comment.
  void allow_comments() { has_comments_ = true; }

  std::optional<TextLine> next();

  // Returns the next pieces, or none at the end of the file. Their records are numbered from `first`, and below `last`.
  std::vector<TextPiece> next_pieces(Index first, Index last, Index piece_bytes);

  template <class Visit>
  void for_each_record(const TextPiece& piece, const Visit& visit) const {
    std::string_view rest = piece.text;
    for (Index number = piece.first_line; !rest.empty(); ++number) {
      const TextLine line{cut_line(rest), number};
      check_length(line);
      if (is_record(line.text)) visit(line);
    }
  }

  // Throws an error that names the last line read.
  template <class... Parts>
  [[noreturn]] void fail_here(Parts... parts) const {
    input_.fail_at(larger<Index>(lines_taken_, 1), parts...);
  }

 private:
  std::string_view cut_line(std::string_view& rest) const {
    std::string_view line = rest.substr(0, rest.find(line_end_));
    rest.remove_prefix(smaller(line.size() + 1, rest.size()));
    if (!line.empty() && line.back() == '\r') line.remove_suffix(1);
    return line;
  }

  bool is_record(std::string_view line) const {
    line = without_indent(line);
    return !line.empty() && !(has_comments_ && line.front() == '%');
  }

  void check_length(const TextLine& line) const {
    if (static_cast<Index>(line.text.size()) > max_line_bytes_)
      input_.fail_at(line.number, "the line is longer than ReadOptions::max_line_bytes, which is ", max_line_bytes_);
  }

  std::string_view peek_lines(Index bytes);
  void count_lines(TextPiece& piece, Index most_records) const;

  FileInput& input_;
  Index max_line_bytes_;
  char line_end_ = '\n';
  bool has_comments_ = false;
  Index lines_taken_ = 0;
};

}  // namespace Lamina::Impl
