#include "io/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/fail.hpp"

namespace treadle::detail {
namespace {

/// The last is the end-of-file mark of DOS.
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\x1a'; }

template <class T>
std::optional<T> parse_whole(std::string_view word) {
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

LineReader::LineReader(std::string_view operation, const std::filesystem::path& path) : file_(operation, path) {
  refill();
  if (buffer_.starts_with("\x1f\x8b")) file_.fail("it is compressed; unpack it with gunzip first");
  if (buffer_.starts_with("\xef\xbb\xbf")) position_ = 3;
}

bool LineReader::refill() {
  buffer_ = file_.read(1 << 16);
  position_ = 0;
  return !buffer_.empty();
}

bool LineReader::next() {
  const auto has_more = [&] { return position_ < buffer_.size() || refill(); };
  line_.clear();
  if (!has_more()) return false;
  ++line_number_;
  while (has_more()) {
    const char c = buffer_[position_++];
    if (c == '\0') fail("it has a zero byte, so it is binary or UTF-16; save it as UTF-8 text");
    if (c == '\r' && has_more() && buffer_[position_] == '\n') ++position_;
    if (c == '\r' || c == '\n') break;
    line_ += c;
  }
  return true;
}

bool LineReader::next_not_blank() {
  while (next()) {
    if (!trim(line_).empty()) return true;
  }
  return false;
}

double LineReader::real(std::string_view word, std::string_view what, DType dtype) const {
  const std::optional<double> value = parse_real(word);
  if (!value || !std::isfinite(*value)) {
    fail(fmt::format("{} is {}, which is not a finite number{}", what, excerpt(word),
                     word.find(',') == word.npos ? "" : "; use a decimal point, and blanks between columns"));
  }
  if (dtype == float32 && std::isinf(static_cast<float>(*value))) {
    fail(fmt::format("{} is {}, which is too large for float32; read the file as float64", what, word));
  }
  return *value;
}

void LineReader::fail(std::string_view cause) const {
  detail::fail<FileError>("{}:{}: {}", file_.label(), line_number_, cause);
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.emplace_back(text.begin(), std::find_if(text.begin(), text.end(), is_blank));
  }
  return words;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

std::optional<double> parse_real(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  if (const auto value = parse_whole<double>(word)) return value;
  const size_t exponent = word.find_first_of("dD");
  if (exponent == word.npos) return std::nullopt;
  return parse_whole<double>(std::string(word).replace(exponent, 1, "e"));
}

std::optional<int64_t> parse_count(std::string_view word) {
  return word.starts_with('-') ? std::nullopt : parse_whole<int64_t>(word);
}

}  // namespace treadle::detail
