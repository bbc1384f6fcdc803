#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/names.hpp"

namespace treadle::detail::c {

struct Token {
  /// A stray is no token of C. It is an error only if the preprocessor keeps it.
  enum class Kind { symbol, word, number, character, string, stray };

  Kind kind = Kind::symbol;
  std::string text;
  /// Counted from 1. What a macro expands to has the line of the macro's name.
  int line = 0;
  /// The white space before it, in columns.
  int space = 0;
  bool starts_line = false;
  /// Whether it was met inside the macro of its name, and so is never expanded.
  bool is_final = false;
  /// The index of a bracket's other half.
  int partner = -1;
  /// From a `#pragma unroll` before it: the count, or 0 for the whole loop.
  int unroll = -1;

  bool is_word() const { return kind == Kind::word; }
  bool is_any(std::string_view list) const { return is_among(text, list); }
  bool is_assignment() const { return is_any("= += -= *= /= %= &= |= ^= <<= >>="); }
  /// Whether it is a keyword after which an expression starts.
  bool is_lead_in() const { return is_any("return else do case sizeof"); }
  bool operator==(std::string_view other) const { return text == other; }
};

/// The tokens [begin, end).
struct Range {
  int begin = 0, end = 0;
};

/// Tokens, with the text that they came from.
struct Text {
  std::vector<std::string> lines;
  std::vector<Token> tokens;

  int size() const { return static_cast<int>(tokens.size()); }
  Range all() const { return {0, size()}; }
  /// An empty token beyond either end, so that callers may look around freely.
  const Token& operator[](int index) const;
  /// The next token that is not inside the brackets which `index` opens.
  int after(int index) const { return std::max(index, (*this)[index].partner) + 1; }
  /// The first token in `range`, outside brackets, that is among `list`; else the range's end.
  int find(Range range, std::string_view list) const;
  /// The parts between commas outside brackets; none for an empty range.
  std::vector<Range> split(Range range) const;
  Range inside(int open) const { return {open + 1, (*this)[open].partner}; }
  /// Whether this is a word, and not a member's name.
  bool is_name(int index) const { return (*this)[index].is_word() && !(*this)[index - 1].is_any(". ->"); }
  bool is_call(int index) const { return is_name(index) && (*this)[index + 1] == "("; }

  /// Refuses strays and pairs the brackets.
  void check();
  /// Throws a CompileError that quotes the line.
  [[noreturn]] void refuse(int line, std::string_view problem) const;
};

/// Drops comments and joins continued lines. Throws CompileError for text that is not UTF-8 or ends in a comment.
Text tokenize(std::string_view source);

/// The tokens on one line.
std::string spell(const std::vector<Token>& tokens, Range range);
/// The tokens on their own lines, the first of which is line 1.
std::string lay_out(const std::vector<Token>& tokens);

}  // namespace treadle::detail::c
