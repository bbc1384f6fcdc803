#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace treadle::detail {
namespace {

/// The bytes of the first character, or 0 for broken UTF-8 and for the ranges that hold control characters and spaces.
size_t visible_length(std::string_view text) {
  const auto has = [&](size_t at, int low, int high) {
    return at < text.size() && static_cast<unsigned char>(text[at]) >= low &&
           static_cast<unsigned char>(text[at]) <= high;
  };
  if (has(0, ' ', '~')) return 1;
  if (has(0, 0xc2, 0xdf)) return has(1, has(0, 0xc2, 0xc2) ? 0xa1 : 0x80, 0xbf) ? 2 : 0;
  return has(0, 0xe1, 0xec) && has(1, has(0, 0xe2, 0xe2) ? 0x82 : 0x80, 0xbf) && has(2, 0x80, 0xbf) ? 3 : 0;
}

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr size_t longest = 90;
  std::string shown;
  for (size_t at = 0; at < std::min(text.size(), longest);) {
    const size_t length = visible_length(text.substr(at));
    const auto c = static_cast<unsigned char>(text[at]);
    shown += length > 0 ? std::string(text.substr(at, length)) : c == '\t' ? " " : fmt::format("\\x{:02x}", c);
    at += std::max<size_t>(length, 1);
  }
  return fmt::format("\"{}{}\"", shown, text.size() > longest ? "..." : "");
}

}  // namespace treadle::detail
