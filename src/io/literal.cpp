#include "io/literal.hpp"

#include <charconv>

#include "core/fail.hpp"
#include "io/file.hpp"

namespace treadle::detail {
namespace {

using Form = Literal::Form;

class LiteralParser {
 public:
  explicit LiteralParser(std::string_view text) : rest_(text) {}

  Literal whole() {
    Literal literal = value(0);
    skip_blanks();
    if (!rest_.empty()) expected("its end");
    return literal;
  }

 private:
  static constexpr int max_depth = 64;

  Literal value(int depth) {
    if (depth > max_depth) fail<ValueError>("the header nests more than {} deep", max_depth);
    if (accept("(")) return sequence(Form::tuple, ")", depth);
    if (accept("[")) return sequence(Form::list, "]", depth);
    if (accept("{")) return sequence(Form::dictionary, "}", depth);
    if (accept("True")) return {.form = Form::boolean, .number = 1};
    if (accept("False")) return {.form = Form::boolean};
    if (accept("'") || accept("u'")) return string('\'');
    if (accept("\"")) return string('"');
    return integer();
  }

  Literal sequence(Form form, std::string_view close, int depth) {
    Literal literal{form};
    while (!accept(close)) {
      literal.items.push_back(value(depth + 1));
      if (form == Form::dictionary) {
        if (!accept(":")) expected("':'");
        literal.items.push_back(value(depth + 1));
      }
      if (accept(close)) break;
      if (!accept(",")) expected(fmt::format("',' or '{}'", close));
    }
    return literal;
  }

  /// Escapes stay as they are: no name or type that Treadle accepts has one.
  Literal string(char quote) {
    size_t end = 0;
    while (end < rest_.size() && rest_[end] != quote) end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) expected("a closing quote");
    Literal literal{Form::string, std::string(rest_.substr(0, end))};
    rest_.remove_prefix(end + 1);
    return literal;
  }

  Literal integer() {
    Literal literal{Form::integer};
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), literal.number);
    if (error == std::errc::invalid_argument) expected("a value");
    if (error != std::errc() || literal.number < 0) expected("a size from 0 to 2^63 - 1");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2 marks long integers.
    return literal;
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    fail<ValueError>("the header is malformed: expected {} at {}", what,
                     excerpt(rest_.substr(0, rest_.find_last_not_of(" \n") + 1)));
  }

  std::string_view rest_;
};

}  // namespace

Literal parse_literal(std::string_view text) { return LiteralParser(text).whole(); }

}  // namespace treadle::detail
