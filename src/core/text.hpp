#pragma once

#include <string>
#include <string_view>

namespace treadle::detail {

/// Unlike those of <cctype>, these take no notice of the locale.
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }

/// Any bytes as a message can show them: in quotes, short, and printable.
std::string excerpt(std::string_view text);

}  // namespace treadle::detail
