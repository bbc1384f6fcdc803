#include "io/text.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "io/numerals.hpp"

namespace treadle::detail {
namespace {

using namespace std::string_view_literals;

constexpr size_t bytes_per_refill = 1 << 18;

/// The first bytes of files that are often taken for text.
constexpr std::pair<std::string_view, std::string_view> foreign_files[] = {
    {"\x1f\x8b", "it is compressed; unpack it with gunzip first"},
    {"BZh91AY", "it is compressed; unpack it with bunzip2 first"},
    {"\xfd\x37zXZ", "it is compressed; unpack it with unxz first"},
    {"\x28\xb5\x2f\xfd", "it is compressed; unpack it with unzstd first"},
    {"PK\3\4", "it is a zip archive, such as .xlsx or .npz; save a workbook as CSV, or unzip the archive"},
    {"\xd0\xcf\x11\xe0", "it is an Excel workbook; save it as CSV"},
};

const char* wide_encoding_of(std::string_view start) {
  if (start.starts_with("\xff\xfe\0\0"sv) || start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ? "UTF-16" : nullptr;
}

}  // namespace

LineReader::LineReader(std::string_view operation, const std::filesystem::path& path) : file_(operation, path) {
  refill();
  for (const auto& [start, cause] : foreign_files) {
    if (buffer_.starts_with(start)) file_.fail(cause);
  }
  if (const char* encoding = wide_encoding_of(buffer_)) {
    iconv_t decoder = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<intptr_t>(decoder) == -1) {
      file_.fail(fmt::format("this system cannot convert {}; save the file as UTF-8", encoding));
    }
    decoder_.reset(decoder);
    buffer_ = decode(buffer_);
  }
  if (buffer_.starts_with("\xef\xbb\xbf")) buffer_.erase(0, 3);
}

void LineReader::refill() {
  if (timer_.is_due()) check_interrupt();
  const std::string bytes = file_.read(bytes_per_refill);
  is_exhausted_ = bytes.size() < bytes_per_refill;
  buffer_.erase(0, std::exchange(position_, 0));
  buffer_ += decoder_ ? decode(bytes) : bytes;
}

std::string LineReader::decode(std::string_view bytes) {
  undecoded_ += bytes;
  std::string text(2 * undecoded_.size(), '\0');
  char *from = undecoded_.data(), *to = text.data();
  size_t left = undecoded_.size(), room = text.size();
  iconv(decoder_.get(), &from, &left, &to, &room);
  // The rest of a character may come with the next bytes.
  if (left > 0 && (errno != EINVAL || is_exhausted_)) {
    file_.fail("it starts as UTF-16 or UTF-32, but is damaged or cut short; save it again, as UTF-8");
  }
  undecoded_.erase(0, undecoded_.size() - left);
  text.resize(text.size() - room);
  return text;
}

bool LineReader::next() {
  for (size_t length = 0;;) {
    const char* const start = buffer_.c_str() + position_;
    const size_t available = buffer_.size() - position_;
    // The string's own zero ends this.
    while (static_cast<unsigned char>(start[length]) > '\r' || start[length] == '\t') ++length;
    const char last = start[length];
    // A line end may take two characters.
    if (length + 1 >= available && !is_exhausted_) {
      refill();
    } else if (last == '\n' || last == '\r' || length == available) {
      line_ = {start, length};
      if (available == 0) return false;
      position_ += std::min(available, length + (last == '\r' && start[length + 1] == '\n' ? 2 : 1));
      ++line_number_;
      return true;
    } else if (last == '\0') {
      file_.fail_at(line_number_ + 1,
                    "it has a zero byte, so it is binary, or UTF-16 without a byte-order mark; "
                    "save it as UTF-8 text");
    } else {
      ++length;
    }
  }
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
  if (overflows(*value, dtype)) {
    fail(fmt::format("{} is {}, which is too large for float32; read the file as float64", what, word));
  }
  return *value;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break = "\u00a0";
  const char *first = text.data(), *end = first + text.size();
  for (; first < end; ++first) {
    if (end - first > 1 && first[0] == no_break[0] && first[1] == no_break[1]) {
      ++first;
    } else if (!is_blank(*first)) {
      break;
    }
  }
  for (; first < end; --end) {
    if (end - first > 1 && end[-1] == no_break[1] && end[-2] == no_break[0]) {
      --end;
    } else if (!is_blank(end[-1])) {
      break;
    }
  }
  return {first, end};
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

bool is_one_of(std::string_view word, std::string_view list) { return is_among(upper_case(word), list); }

}  // namespace treadle::detail
