// A Fortran format of one repeated field, such as (16I5) or (1P,4E20.12), as Harwell-Boeing files declare them.
#pragma once

#include "formats/io/impl/Lamina_LineParser.hpp"

namespace Lamina::Impl {

class FortranFormat {
 public:
  // Takes the next format in parentheses off the front of `rest`, a part of `line`. All lines of the file may have been
  // indented by `indent` blanks.
  FortranFormat(const LineParser& line, std::string_view& rest, const char* what, std::size_t indent);

  Index per_line() const { return per_line_; }

  // Splits a line into the text of its `count` numbers, or throws.
  void split(const LineParser& line, std::string_view record, Index count, std::vector<std::string_view>& words) const;

  // Whether the last word of a line may have been cut short by the end of the file.
  bool seems_truncated(std::string_view record, const std::vector<std::string_view>& words) const;

  double real_of(const LineParser& line, std::string_view word) const;

 private:
  bool parse(std::string_view items);
  bool split_at_blanks(LineParser line, Index count, std::vector<std::string_view>& words) const;
  bool split_at_columns(std::string_view record, Index count, std::vector<std::string_view>& words) const;

  std::string spelled_;
  std::size_t indent_;
  Index per_line_ = 1;
  Index width_ = 0;
  bool is_integer_ = false;
  bool has_decimals_ = false;
  bool has_scale_ = false;
};

}  // namespace Lamina::Impl
