#include "core/names.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace treadle::detail {

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool is_identifier(std::string_view text) {
  const auto is_part = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  return !text.empty() && !is_digit(text[0]) && std::all_of(text.begin(), text.end(), is_part);
}

bool is_c_keyword(std::string_view word) {
  return is_among(word,
                  "auto bool break case char const constant continue default do double else enum extern false float"
                  " for global goto half if inline int kernel local long private read_only read_write register restrict"
                  " return short signed size_t sizeof static struct switch true typedef uchar uint ulong union unsigned"
                  " ushort void volatile while write_only");
}

bool is_cxx_only_keyword(std::string_view word) {
  return is_among(
      word,
      "alignas alignof and and_eq bitand bitor catch char16_t char32_t char8_t class co_await co_return"
      " co_yield compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast"
      " explicit export friend mutable namespace new noexcept not not_eq nullptr operator or or_eq protected"
      " public reinterpret_cast requires static_assert static_cast template this thread_local throw try"
      " typeid typename using virtual wchar_t xor xor_eq");
}

std::string c_identifier(std::string_view name) {
  return (is_c_keyword(name) || is_cxx_only_keyword(name) ? "tr_" : "") + std::string(name);
}

}  // namespace treadle::detail
