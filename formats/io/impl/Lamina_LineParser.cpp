// Parses unusual spellings of numbers, and reports invalid ones.
#include "formats/io/impl/Lamina_LineParser.hpp"

#include <algorithm>
#include <cstdlib>

#include "formats/io/impl/Lamina_FileLayout.hpp"

namespace Lamina::Impl {
namespace {

template <class T, class... Base>
std::errc parse_whole(std::string_view word, T& value, Base... base) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base...);
  return end == word.data() + word.size() ? error : std::errc::invalid_argument;
}

std::errc parse_real(std::string_view word, bool single, double& value) {
  if (!single) return parse_whole(word, value);
  float narrow = 0;
  const std::errc error = parse_whole(word, narrow);
  value = narrow;
  return error;
}

// Respells an exponent for C. Fortran writes 1.D0, once wrote 1.0E 00, and omits the letter before 3 digits: 1.0-100.
std::string with_c_exponent(std::string_view word, bool is_fortran_field) {
  std::string spelled(word);
  const std::size_t at = spelled.find_first_not_of("0123456789.", 1);
  if (at == std::string::npos) return spelled;
  char& mark = spelled[at];
  if (mark == 'd' || mark == 'D' || mark == 'e' || mark == 'E') {
    mark = 'e';
    if (spelled[at + 1] == ' ') spelled[at + 1] = '+';
  } else if ((mark == '+' || mark == '-') && word.find('.') < at && (is_fortran_field || word.size() == at + 4)) {
    spelled.insert(at, 1, 'e');
  }
  return spelled;
}

// For a number that is out of range even for long double, returns whether it is too small rather than too large.
bool is_tiny(const std::string& spelled) {
  const std::size_t mark = std::min(spelled.find('e'), spelled.size());
  const auto point = static_cast<long long>(std::min(spelled.find('.'), mark));
  const auto first_digit = static_cast<long long>(spelled.find_first_of("123456789"));
  const long long exponent = mark < spelled.size() ? std::strtoll(&spelled[mark + 1], nullptr, 10) : 0;
  return exponent < first_digit - point;
}

// Returns a NaN whose mantissa has the bits that the spelling nan(0x...) gives.
double with_payload(double nan, std::string_view word) {
  const std::size_t open = word.find("(0x");
  std::uint64_t payload = 0;
  if (open != std::string_view::npos) parse_whole(word.substr(open + 3, word.size() - open - 4), payload, 16);
  if (payload == 0 || payload > mantissa_bits) payload = quiet_nan_bit;
  return same_bits<double>((same_bits<std::uint64_t>(std::copysign(nan, word[0] == '-' ? -1 : 1)) & ~mantissa_bits) |
                           payload);
}

}  // namespace

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view LineParser::word(const char* what) {
  if (at_end()) fail_here("the line ends before ", what);
  const auto length = std::find_if(rest_.begin(), rest_.end(), [](char c) { return is_blank(c); }) - rest_.begin();
  const std::string_view found = rest_.substr(0, length);
  rest_ = without_indent(rest_.substr(length));
  return found;
}

Index LineParser::integer_of(std::string_view word, const char* what) const {
  Index value = 0;
  const std::errc error = parse_whole(word, value);
  if (error == std::errc::result_out_of_range) fail_here(what, " is ", in_quotes(word), ", which is past 64 bits");
  if (error != std::errc{}) fail_here(what, " is ", in_quotes(word), ", which is not an integer");
  return value;
}

double LineParser::real_of(std::string_view word, const char* what, bool is_fortran_field) const {
  const bool single = input_.request().scalar.single;
  double value = 0;
  if (parse_real(word, single, value) == std::errc{}) return std::isnan(value) ? with_payload(value, word) : value;
  const std::string spelled = with_c_exponent(word, is_fortran_field);
  const std::errc error = parse_real(spelled, single, value);
  if (error == std::errc{}) return value;
  if (error != std::errc::result_out_of_range) {
    fail_here(what, " is ", in_quotes(word), ", which is not a number",
              word.find(',') == std::string_view::npos ? "" : "; the decimal mark must be a point");
  }
  // A number that underflows is rounded, and one that overflows is an error.
  long double wide = 0;
  if (parse_whole(spelled, wide) != std::errc{})
    wide = std::copysign(is_tiny(spelled) ? 0.0 : 1.0, word[0] == '-' ? -1 : 1);
  if (std::abs(wide) >= 1) fail_here(what, " is ", in_quotes(word), ", which is past the range of the scalar type");
  return single ? static_cast<float>(wide) : static_cast<double>(wide);
}

}  // namespace Lamina::Impl
