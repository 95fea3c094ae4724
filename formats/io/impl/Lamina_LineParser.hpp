// Parses the words and numbers of one line of a text file, independently of the locale.
#pragma once

#include <charconv>
#include <cmath>

#include "formats/io/impl/Lamina_TextLines.hpp"

namespace Lamina::Impl {

std::string lower_case(std::string_view word);

// In each member, `what` is the name of the expected word in an error message.
class LineParser {
 public:
  LineParser(const FileInput& input, const TextLine& line)
      : input_(input), rest_(without_indent(line.text)), number_(line.number) {}

  bool at_end() const { return rest_.empty(); }
  bool at_end_or_comment() const { return at_end() || rest_.front() == '%'; }

  std::string_view word(const char* what);

  Index integer(const char* what) {
    // A fast path for plain digits. 18 of them cannot overflow, which from_chars would check at every digit.
    Index value = 0;
    std::size_t length = 0;
    for (const std::size_t most = smaller<std::size_t>(rest_.size(), 18); length < most; ++length) {
      const unsigned digit = static_cast<unsigned char>(rest_[length]) - unsigned{'0'};
      if (digit > 9) break;
      value = 10 * value + digit;
    }
    return length > 0 && take_word_of(length) ? value : integer_of(word(what), what);
  }

  // Reads an index that counts from 1, and returns it counted from 0.
  Index index(const char* what, Index extent) { return checked_index(integer(what), what, extent); }

  // Reads a real number directly in the precision of the result, so that it is rounded only once.
  double real(const char* what) {
    double value = 0;
    float single = 0;
    if (!input_.request().scalar.single) return take_ordinary_real(value) ? value : real_of(word(what), what, false);
    return take_ordinary_real(single) ? single : real_of(word(what), what, false);
  }

  Index integer_of(std::string_view word, const char* what) const;
  double real_of(std::string_view word, const char* what, bool is_fortran_field) const;

  Index checked_index(Index index, const char* what, Index extent) const {
    if (index < 1 || index > extent) fail_here(what, " is ", index, ", but must be from 1 to ", extent);
    return index - 1;
  }

  void expect_integer(double value) const {
    if (value != std::trunc(value)) fail_here("the value is ", value, ", but the field is integer");
  }

  void expect_end(const char* after) const {
    if (!at_end_or_comment()) fail_here("unexpected ", in_quotes(rest_), " after ", after);
  }

  template <class... Parts>
  [[noreturn]] void fail_here(Parts... parts) const {
    input_.fail_at(number_, parts...);
  }

 private:
  // Consumes the next word and returns true, if the word has exactly that length.
  bool take_word_of(std::size_t length) {
    if (length < rest_.size() && !is_blank(rest_[length])) return false;
    rest_.remove_prefix(length);
    rest_ = without_indent(rest_);
    return true;
  }

  // A fast path for a number as C writes it, which does not first search for the end of the word.
  template <class R>
  bool take_ordinary_real(R& value) {
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    return error == std::errc{} && !std::isnan(value) && take_word_of(end - rest_.data());
  }

  const FileInput& input_;
  std::string_view rest_;
  Index number_;
};

}  // namespace Lamina::Impl
