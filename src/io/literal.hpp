#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::detail {

/// A Python literal, of the kinds that the header of a .npy file holds.
struct Literal {
  enum class Form : uint8_t { string, integer, boolean, tuple, list, dictionary };

  Form form;
  std::string text;
  /// Never negative.
  int64_t number = 0;
  /// A dictionary's keys and values take turns.
  std::vector<Literal> items;
};

/// Throws ValueError unless `text` is one literal.
Literal parse_literal(std::string_view text);

}  // namespace treadle::detail
