// Parses a Fortran format, and splits lines into its fields.
#include "formats/io/impl/Lamina_FortranFormat.hpp"

#include <algorithm>

namespace Lamina::Impl {
namespace {

constexpr Index largest_format_number = 1 << 20;

// Removes a number from the front of `rest`, and returns it. Returns -1 if there is none, or if it is too large.
Index take_number(std::string_view& rest) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (error != std::errc{} || number > largest_format_number) return -1;
  rest.remove_prefix(end - rest.data());
  return number;
}

bool take_one_of(std::string_view& rest, std::string_view letters) {
  if (rest.empty() || letters.find(rest.front()) == std::string_view::npos) return false;
  rest.remove_prefix(1);
  return true;
}

bool is_exponent_letter(char c) { return c == 'e' || c == 'E' || c == 'd' || c == 'D'; }

}  // namespace

FortranFormat::FortranFormat(const LineParser& line, std::string_view& rest, const char* what, std::size_t indent)
    : indent_(indent) {
  rest = without_indent(rest);
  if (rest.empty()) line.fail_here("the line ends before the format of ", what);
  std::size_t length = 0;
  for (Index depth = 0; length < rest.size() && (length == 0 || depth > 0); ++length)
    depth += rest[length] == '(' ? 1 : rest[length] == ')' ? -1 : 0;
  spelled_ = rest.substr(0, rest.front() == '(' ? length : rest.size());
  rest.remove_prefix(length);
  std::string items = lower_case(spelled_);
  items.erase(std::remove_if(items.begin(), items.end(), is_blank), items.end());
  if (items.front() != '(' || !parse(items))
    line.fail_here("the format of ", what, " is ", in_quotes(spelled_), ", not one repeated I, E, D, F or G field");
}

// Gaps (nX) are ignored, since numbers with blanks between them are split at the blanks anyway.
bool FortranFormat::parse(std::string_view items) {
  while (!items.empty()) {
    if (take_one_of(items, ",)+-")) continue;
    const Index number = take_number(items);
    if (take_one_of(items, "x")) continue;
    if (width_ > 0) return false;
    if (take_one_of(items, "p")) {
      has_scale_ = number != 0;
      continue;
    }
    per_line_ *= number < 0 ? 1 : number;
    if (per_line_ == 0 || per_line_ > largest_format_number) return false;
    if (take_one_of(items, "(")) continue;
    is_integer_ = take_one_of(items, "i");
    if (!is_integer_ && !take_one_of(items, "edfg")) return false;
    take_one_of(items, "sn");
    width_ = take_number(items);
    if (width_ <= 0) return false;
    if (take_one_of(items, ".")) has_decimals_ = take_number(items) > 0 && !is_integer_;
    if (take_one_of(items, "e")) take_number(items);
  }
  return width_ > 0;
}

bool FortranFormat::split_at_blanks(LineParser line, Index count, std::vector<std::string_view>& words) const {
  words.clear();
  while (!line.at_end()) {
    const std::string_view word = line.word("a number");
    // A word that ends in an exponent letter is half a field, and an integer that is too long is several fields.
    if (is_exponent_letter(word.back()) || (is_integer_ && static_cast<Index>(word.size()) > width_)) return false;
    words.push_back(word);
  }
  return static_cast<Index>(words.size()) == count;
}

// This is stricter than Fortran, so that a shifted line is not misread as different numbers.
bool FortranFormat::split_at_columns(std::string_view record, Index count, std::vector<std::string_view>& words) const {
  words.clear();
  const auto trimmed = [](std::string_view text) {
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
  };
  for (Index place = 0; place < count; ++place) {
    const std::string_view field = trimmed(record.substr(0, width_));
    record.remove_prefix(smaller<std::size_t>(width_, record.size()));
    if (field.empty() || (is_integer_ && static_cast<Index>(field.size()) < width_)) return false;
    const std::string_view word = without_indent(field);
    for (std::size_t i = 1; i < word.size(); ++i) {
      if (is_blank(word[i]) && !is_exponent_letter(word[i - 1])) return false;
    }
    words.push_back(word);
  }
  // Some public files fill the last line of a section with whole fields that mean nothing.
  const auto left = static_cast<Index>(trimmed(record).size());
  return left % width_ == 0 && left / width_ <= per_line_ - count;
}

// Splitting at blanks is tried first, since many writers do not keep to the width that they declare.
void FortranFormat::split(const LineParser& line, std::string_view record, Index count,
                          std::vector<std::string_view>& words) const {
  if (split_at_blanks(line, count, words) || split_at_columns(record, count, words)) return;
  if (without_indent(record.substr(0, indent_)).empty() && split_at_columns(record.substr(indent_), count, words))
    return;
  line.fail_here("the line must hold ", count, count == 1 ? " number" : " numbers", " in the format ",
                 in_quotes(spelled_), ", but is ", in_quotes(record));
}

bool FortranFormat::seems_truncated(std::string_view record, const std::vector<std::string_view>& words) const {
  const auto end_of = [&](std::string_view word) { return word.data() + word.size() - record.data(); };
  const std::string_view last = words.back();
  if (end_of(last) < static_cast<Index>(record.size())) return false;
  // A single number does not show whether its writer keeps to the width, but a whole exponent shows its end.
  const std::size_t sign = last.find_last_of("+-");
  if (words.size() == 1 && sign != std::string_view::npos && sign > 0 && sign + 2 < last.size()) return false;
  if (words.size() == 1) return end_of(last) < width_;
  const Index before = end_of(words[words.size() - 2]);
  const Index aligned = static_cast<Index>(words.size() - 1) * width_;
  return (before == aligned || before == aligned + static_cast<Index>(indent_)) && end_of(last) < before + width_;
}

// Fortran scales some numbers that C reads as written. Programs in both write these files, so such numbers are refused.
double FortranFormat::real_of(const LineParser& line, std::string_view word) const {
  const double value = line.real_of(word, "the value", true);
  if (value == 0 || !std::isfinite(value)) return value;
  const bool lacks_point = has_decimals_ && word.find('.') == std::string_view::npos;
  if (lacks_point || (has_scale_ && !is_integer_ && word.find_first_of("eEdD+-", 1) == std::string_view::npos)) {
    line.fail_here("the value ", in_quotes(word), " is ambiguous: the format ", in_quotes(spelled_),
                   " scales it, unless it has ", lacks_point ? "a decimal point" : "an exponent");
  }
  return value;
}

}  // namespace Lamina::Impl
