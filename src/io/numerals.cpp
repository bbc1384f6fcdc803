#include "io/numerals.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "io/text.hpp"

namespace treadle::detail {
namespace {

constexpr std::string_view unicode_minus = "\u2212";
/// Besides points, commas and plain spaces.
constexpr std::string_view thousands_marks[] = {"\u00a0", "\u202f", "\u2009", "\u2019", "'"};

template <class T>
std::optional<T> parse_whole(std::string_view word) {
  const char *first = word.data(), *const end = first + word.size();
  if (word.size() > 1 && first[0] == '+' && first[1] != '-') ++first;
  T value{};
  const auto [stop, error] = std::from_chars(first, end, value);
  if (stop != end) return std::nullopt;
  if (error == std::errc()) return value;
  if constexpr (std::is_floating_point_v<T>) {
    // What is too small for a double is 0.
    const size_t exponent = word.find_first_of("eE");
    if (exponent != word.npos && word[exponent + 1] == '-') return 0;
  }
  return std::nullopt;
}

/// Fortran writes exponents with D or Q too, and drops the letter from one of three digits.
std::string with_c_exponent(std::string text) {
  if (const size_t letter = text.find_first_of("dDqQ"); letter != text.npos) return text.replace(letter, 1, "e");
  const size_t sign = text.find_last_of("+-");
  const bool is_bare = sign != text.npos && sign + 4 == text.size() && text.find('.') < sign && text[sign + 1] != '0';
  return is_bare ? text.insert(sign, "e") : text;
}

/// The end of the first group of a number with thousands: one to three digits after any sign, without a leading zero.
std::optional<size_t> end_of_first_group(std::string_view word) {
  const size_t first = word.starts_with('-') || word.starts_with('+');
  size_t end = first;
  while (end < word.size() && is_digit(word[end])) ++end;
  return end > first && end - first <= 3 && word[first] != '0' ? std::optional(end) : std::nullopt;
}

bool is_group(std::string_view text) { return text.size() == 3 && std::ranges::all_of(text, is_digit); }

/// Removes `mark` from between the groups of three digits before the decimal mark.
void join_thousands(std::string& text, std::string_view mark) {
  for (size_t end = end_of_first_group(text).value_or(text.size()); text.compare(end, mark.size(), mark) == 0;
       end += 3) {
    const std::string_view rest = std::string_view(text).substr(end + mark.size());
    if (!is_group(rest.substr(0, 3)) || (rest.size() > 3 && is_digit(rest[3]))) return;
    text.erase(end, mark.size());
  }
}

/// Parses a word whose only point or comma is at `mark`.
std::optional<double> parse_with_point(std::string_view word, size_t mark) {
  if (mark == word.npos || word[mark] == '.') return parse_real(word);
  thread_local std::string text;
  text = word;
  text[mark] = '.';
  return parse_real(text);
}

size_t last_mark_of(std::string_view word) {
  size_t end = word.size();
  while (end > 0 && word[end - 1] != '.' && word[end - 1] != ',') --end;
  return end - 1;
}

}  // namespace

std::optional<double> parse_real(std::string_view word) {
  if (const auto value = parse_whole<double>(word)) return value;
  const bool has_minus = word.starts_with(unicode_minus);
  return parse_whole<double>(
      with_c_exponent(has_minus ? "-" + std::string(word.substr(unicode_minus.size())) : std::string(word)));
}

std::optional<int64_t> parse_integer(std::string_view word) { return parse_whole<int64_t>(word); }

std::optional<int64_t> parse_count(std::string_view word) {
  return word.empty() || !is_digit(word[0]) ? std::nullopt : parse_integer(word);
}

std::optional<bool> parse_logical(std::string_view word) {
  const std::string upper = upper_case(word);
  if (upper == "T" || upper == "TRUE" || upper == "1") return true;
  if (upper == "F" || upper == "FALSE" || upper == "0") return false;
  return std::nullopt;
}

std::optional<Numeral> parse_numeral(std::string_view word, std::optional<char> decimal) {
  if (word.starts_with(unicode_minus)) {
    const std::string_view magnitude = word.substr(unicode_minus.size());
    return magnitude.starts_with(unicode_minus) ? std::nullopt : parse_numeral("-" + std::string(magnitude), decimal);
  }
  const size_t place = last_mark_of(word);
  const char last = place == word.npos ? '\0' : word[place], mark = decimal.value_or(last);
  if (last == '\0' || last == mark) {
    if (const auto value = parse_with_point(word, place)) {
      return Numeral{*value, last,
                     last != '\0' && is_group(word.substr(place + 1)) && end_of_first_group(word) == place};
    }
  }

  std::string text(word);
  for (const std::string_view other : thousands_marks) join_thousands(text, other);
  if (mark != '\0') join_thousands(text, mark == '.' ? "," : ".");
  // Without that hint, "10 200" may be two numbers.
  if (decimal || mark == ',') join_thousands(text, " ");
  const size_t rest = last_mark_of(text);
  if (rest != text.npos && text[rest] != mark) return std::nullopt;
  const auto value = parse_with_point(text, rest);
  return value ? std::optional(Numeral{*value, mark, false}) : std::nullopt;
}

}  // namespace treadle::detail
