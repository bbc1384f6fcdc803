#include "lang/c/constant.hpp"

#include <array>
#include <cstdlib>

#include "core/fail.hpp"

namespace treadle::detail::c {
namespace {

constexpr int max_expression_depth = 400;
/// From the loosest to the tightest.
constexpr std::array<std::string_view, 11> operators = {"?",     "||",        "&&",    "|",   "^",    "&",
                                                        "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};

struct Integer {
  uint64_t bits = 0;
  bool is_unsigned = false;
};

Integer apply(std::string_view op, Integer left, Integer right) {
  const uint64_t a = left.bits, b = right.bits;
  const bool is_unsigned = left.is_unsigned || (right.is_unsigned && !is_among(op, "<< >>"));
  const auto signed_a = static_cast<int64_t>(a), signed_b = static_cast<int64_t>(b);
  const bool less = is_unsigned ? a < b : signed_a < signed_b;
  if (op == "||") return {a != 0 || b != 0};
  if (op == "&&") return {a != 0 && b != 0};
  if (is_among(op, "== != < <= > >=")) return {is_among(op, a == b ? "== <= >=" : less ? "!= < <=" : "!= > >=")};
  if (op == "<<") return {a << b % 64, is_unsigned};
  if (op == ">>") return {is_unsigned ? a >> b % 64 : signed_a >> b % 64, is_unsigned};
  if (op == "/" || op == "%") {
    const uint64_t quotient = b == 0 ? 0 : is_unsigned ? a / b : signed_b == -1 ? -a : signed_a / signed_b;
    return {op == "/" ? quotient : a - quotient * b, is_unsigned};
  }
  return {op == "|"   ? a | b
          : op == "^" ? a ^ b
          : op == "&" ? a & b
          : op == "+" ? a + b
          : op == "-" ? a - b
                      : a * b,
          is_unsigned};
}

struct Evaluator {
  const std::vector<Token>& tokens;
  const Range range;
  const Text& text;
  const int line;
  int at = range.begin;

  void require(bool is_valid) const {
    if (!is_valid) text.refuse(line, fmt::format("'{}' is not a constant integer expression", spell(tokens, range)));
  }

  bool accept(std::string_view list) {
    if (at == range.end || !tokens[at].is_any(list)) return false;
    ++at;
    return true;
  }

  /// `matters` is false in an operand that short-circuiting skips, where dividing by zero is no error.
  Integer operand(int depth, bool matters) {
    require(at < range.end && depth < max_expression_depth);
    const Token& token = tokens[at++];
    if (token == "(") {
      const Integer value = expression(0, depth + 1, matters);
      require(accept(")"));
      return value;
    }
    if (token.is_any("+ - ~ !")) {
      const Integer value = operand(depth + 1, matters);
      if (token == "!") return {value.bits == 0};
      return {token == "-" ? -value.bits : token == "~" ? ~value.bits : value.bits, value.is_unsigned};
    }
    if (token.is_word()) return {token == "true"};
    if (token.kind == Token::Kind::character && token.text.size() == 3) return {static_cast<uint64_t>(token.text[1])};
    char* end = nullptr;
    const uint64_t bits = std::strtoull(token.text.c_str(), &end, 0);
    const std::string_view suffix = end;
    require(token.kind == Token::Kind::number && suffix.find_first_not_of("uUlL") == std::string_view::npos);
    return {bits, bits > INT64_MAX || suffix.find_first_of("uU") != std::string_view::npos};
  }

  Integer expression(size_t loosest, int depth, bool matters) {
    Integer value = operand(depth, matters);
    for (size_t level = operators.size(); level-- > loosest;) {
      while (accept(operators[level])) {
        const std::string& op = tokens[at - 1].text;
        const bool holds = value.bits != 0;
        if (op == "?") {
          const Integer yes = expression(0, depth + 1, matters && holds);
          require(accept(":"));
          const Integer no = expression(0, depth + 1, matters && !holds);
          return {holds ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
        }
        const Integer right = expression(level + 1, depth + 1, matters && op != (holds ? "||" : "&&"));
        if (matters && right.bits == 0 && is_among(op, "/ %")) text.refuse(line, "this divides by zero");
        value = apply(op, value, right);
      }
    }
    return value;
  }
};

}  // namespace

int64_t evaluate(const std::vector<Token>& tokens, Range range, const Text& text, int line) {
  Evaluator evaluator{tokens, range, text, line};
  const Integer value = evaluator.expression(0, 0, true);
  evaluator.require(evaluator.at == range.end);
  return static_cast<int64_t>(value.bits);
}

}  // namespace treadle::detail::c
