#include "lang/c/macros.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "core/fail.hpp"

namespace treadle::detail::c {
namespace {

constexpr int max_depth = 200;
constexpr int64_t max_expanded_bytes = 4 << 20;

using Tokens = std::vector<Token>;

Token stringize(const Tokens& argument) {
  Token literal{Token::Kind::string, "\""};
  for (const char c : spell(argument, {0, static_cast<int>(argument.size())})) {
    if (c == '"' || c == '\\') literal.text += '\\';
    literal.text += c;
  }
  literal.text += '"';
  return literal;
}

}  // namespace

struct Macros::Macro {
  bool takes_arguments = false, is_variadic = false;
  std::vector<std::string> parameters;
  Tokens body;
};

/// Expands by C's rules: arguments first, then the result again along with what follows it, and no macro within itself.
class Macros::Expander {
 public:
  Expander(const Macros& table, const Text& text, int64_t& spent_bytes)
      : table_(table), text_(text), spent_bytes_(spent_bytes) {}

  Tokens expand(Tokens tokens, int depth) {
    Input input{{tokens.rbegin(), tokens.rend()}};
    Tokens output;
    while (!input.stack.empty()) {
      Token name = take(input);
      const auto found = table_.macros_.find(name.text);
      if (found == table_.macros_.end() || name.is_final ||
          (found->second->takes_arguments && (input.stack.empty() || input.stack.back() != "("))) {
        output.push_back(std::move(name));
        continue;
      }
      if (depth > max_depth) text_.refuse(name.line, fmt::format("macros nest over {} deep", max_depth));
      const Macro& macro = *found->second;
      const Tokens result = substitute(
          macro, macro.takes_arguments ? take_arguments(input, macro, name) : std::vector<Tokens>(), name, depth);
      input.expansions.emplace_back(name.text, input.stack.size());
      active_.insert(name.text);
      input.stack.insert(input.stack.end(), result.rbegin(), result.rend());
    }
    end_expansions(input);
    return output;
  }

 private:
  struct Input {
    /// The next token is the last.
    Tokens stack;
    /// Each macro whose result is on the stack, with the stack's size beneath that result.
    std::vector<std::pair<std::string, size_t>> expansions;
  };

  void end_expansions(Input& input) {
    for (; !input.expansions.empty() && input.expansions.back().second >= input.stack.size();
         input.expansions.pop_back()) {
      active_.erase(input.expansions.back().first);
    }
  }

  Token take(Input& input) {
    end_expansions(input);
    Token token = std::move(input.stack.back());
    input.stack.pop_back();
    token.is_final |= active_.contains(token.text);
    return token;
  }

  std::vector<Tokens> take_arguments(Input& input, const Macro& macro, const Token& name) {
    take(input);
    const size_t count = macro.parameters.size();
    std::vector<Tokens> arguments(1);
    for (int open = 1;;) {
      if (input.stack.empty()) text_.refuse(name.line, fmt::format("the '(' after {} is never closed", name.text));
      Token token = take(input);
      spend(token, name);
      open += token == "(" ? 1 : token == ")" ? -1 : 0;
      if (open == 0) break;
      if (token == "," && open == 1 && !(macro.is_variadic && arguments.size() == count)) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(std::move(token));
      }
    }
    if (count == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (macro.is_variadic && arguments.size() + 1 == count) arguments.emplace_back();
    if (arguments.size() != count) {
      text_.refuse(name.line,
                   fmt::format("the macro {} takes {} arguments, not {}", name.text, count, arguments.size()));
    }
    return arguments;
  }

  Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments, const Token& name, int depth) {
    const Tokens& body = macro.body;
    const auto index_of = [&](size_t at) -> size_t {
      return std::ranges::find(macro.parameters, body[at].text) - macro.parameters.begin();
    };
    std::vector<std::optional<Tokens>> expanded(arguments.size());
    Tokens result;
    bool left_is_empty = true;
    for (size_t at = 0; at < body.size(); ++at) {
      const bool pastes = body[at] == "##";
      at += pastes;
      const size_t index = index_of(at), next_index = at + 1 < body.size() ? index_of(at + 1) : arguments.size();
      const int space = at == 0 ? name.space : body[at].space;
      Tokens piece{body[at]};
      if (body[at] == "#" && next_index < arguments.size()) {
        piece = {stringize(arguments[next_index])};
        ++at;
      } else if (index < arguments.size()) {
        const bool is_raw = pastes || (at + 1 < body.size() && body[at + 1] == "##");
        if (!is_raw && !expanded[index]) expanded[index] = expand(arguments[index], depth + 1);
        piece = is_raw ? arguments[index] : *expanded[index];
      }
      for (Token& token : piece) {
        spend(token, name);
        token.line = name.line;
      }
      if (piece.empty()) spend(body[at], name);
      if (!piece.empty()) piece[0].space = space;

      auto rest = piece.begin();
      if (pastes && !left_is_empty && result.back() == "," && macro.is_variadic && index + 1 == arguments.size()) {
        // GNU's `, ## __VA_ARGS__` drops the comma before no arguments.
        if (piece.empty()) result.pop_back();
      } else if (pastes && !left_is_empty && !piece.empty()) {
        spend(result.back(), name);
        paste(result.back(), *rest++);
      }
      result.insert(result.end(), rest, piece.end());
      left_is_empty = result.empty() || (piece.empty() && (!pastes || left_is_empty));
    }
    return result;
  }

  void paste(Token& left, const Token& right) const {
    const std::string text = left.text + right.text;
    const Tokens pasted = text == "/*" ? Tokens() : tokenize(text).tokens;
    if (pasted.size() != 1) text_.refuse(left.line, fmt::format("## makes '{}', which is not one token", text));
    left = {pasted[0].kind, text, left.line, left.space};
  }

  /// A few lines of macros can ask for more tokens than memory holds.
  void spend(const Token& token, const Token& name) {
    spent_bytes_ += static_cast<int64_t>(token.text.size()) + 1;
    if (spent_bytes_ > max_expanded_bytes) {
      text_.refuse(name.line,
                   fmt::format("macros expand to over {} bytes; use functions or loops", max_expanded_bytes));
    }
  }

  const Macros& table_;
  const Text& text_;
  int64_t& spent_bytes_;
  std::set<std::string> active_;
};

void Macros::define(std::span<const Token> definition, const Text& text, int line) {
  if (definition.empty() || !definition[0].is_word()) text.refuse(line, "#define needs a macro's name");
  Macro macro;
  auto body = definition.begin() + 1;
  macro.takes_arguments = body != definition.end() && *body == "(" && body->space == 0;
  if (macro.takes_arguments) {
    const auto close = std::find(body, definition.end(), ")");
    bool is_valid = close != definition.end();
    for (auto token = body + 1; is_valid && token != close; ++token) {
      const bool wants_name = token[-1].is_any("( ,");
      is_valid = !macro.is_variadic && (*token == "..." || (wants_name ? token->is_word() : *token == ","));
      macro.is_variadic = *token == "...";
      if (wants_name) macro.parameters.push_back(macro.is_variadic ? "__VA_ARGS__" : token->text);
    }
    if (!is_valid) text.refuse(line, "a macro's parameters are names between commas, as in #define F(a, b)");
    body = close + 1;
  }
  macro.body.assign(body, definition.end());
  if (!macro.body.empty() && (macro.body.front() == "##" || macro.body.back() == "##")) {
    text.refuse(line, "## needs a token on each side");
  }
  macros_[definition[0].text] = std::make_shared<const Macro>(std::move(macro));
}

std::vector<Token> Macros::expand(std::vector<Token> tokens, const Text& text, int64_t& spent_bytes) const {
  return Expander(*this, text, spent_bytes).expand(std::move(tokens), 0);
}

}  // namespace treadle::detail::c
