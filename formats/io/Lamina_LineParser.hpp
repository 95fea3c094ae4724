#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>

#include "Lamina_TextFiles.hpp"

namespace Lamina::Impl {

// Takes the words of the reader's current line, one by one. `what` names a word in messages.
class LineParser {
 public:
  LineParser(const LineReader& reader, std::string_view line) : reader_(reader), rest_(line) { skip_blanks(); }

  bool at_end() const { return rest_.empty(); }
  bool is_comment() const { return !at_end() && rest_.front() == '%'; }

  std::string_view word(const char* what) {
    if (at_end()) reader_.fail_here("the line ends before ", what);
    const std::string_view found = rest_.substr(0, std::find_if(rest_.begin(), rest_.end(), is_blank) - rest_.begin());
    rest_.remove_prefix(found.size());
    skip_blanks();
    return found;
  }

  Index integer(const char* what) {
    const std::string_view found = word(what);
    Index value = 0;
    const std::errc error = parse(found, value);
    if (error == std::errc::result_out_of_range)
      reader_.fail_here(what, " is ", in_quotes(found), ", which is past 64 bits");
    if (error != std::errc{}) reader_.fail_here(what, " is ", in_quotes(found), ", which is not an integer");
    return value;
  }

  template <class R>
  R real(const char* what) {
    const std::string_view found = word(what);
    R value{};
    if (parse(found, value) == std::errc{}) return value;
    // Rare: Fortran's exponents, numbers past the range of R, and faults.
    std::string spelled(found);
    std::replace_if(
        spelled.begin(), spelled.end(), [](char c) { return c == 'd' || c == 'D'; }, 'e');
    const std::errc error = parse(spelled, value);
    if (error == std::errc{}) return value;
    if (error != std::errc::result_out_of_range) {
      reader_.fail_here(what, " is ", in_quotes(found), ", which is not a number",
                        found.find(',') == std::string_view::npos ? "" : "; the decimal mark must be a point");
    }
    long double wide = 0;
    if (parse(spelled, wide) != std::errc{} || std::abs(wide) >= 1) {
      reader_.fail_here(what, " is ", in_quotes(found), ", which is past the range of the scalar type");
    }
    return static_cast<R>(wide);
  }

  void expect_end(const char* after) const {
    if (!at_end() && !is_comment()) reader_.fail_here("unexpected ", in_quotes(rest_), " after ", after);
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

  void skip_blanks() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
  }

  template <class T>
  static std::errc parse(std::string_view word, T& value) {
    if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return end == word.data() + word.size() ? error : std::errc::invalid_argument;
  }

  const LineReader& reader_;
  std::string_view rest_;
};

}  // namespace Lamina::Impl
