#include "lang/c/cxx_forms.hpp"

#include "core/fail.hpp"

namespace treadle::detail::c {
namespace {

/// The first token of the condition before a `?`.
int condition_begin(const Text& text, int at) {
  for (; at > 0; --at) {
    const Token& token = text[at - 1];
    if (token.is_any("( [ { } ; , ? : return else do case") || token.is_assignment()) break;
    if (token == ")" && text[token.partner - 1].is_any("if for while switch")) break;
    if (token.is_any(") ]")) at = token.partner + 1;
  }
  return at;
}

/// The token after the last operand of a `?`.
int choice_end(const Text& text, int at) {
  for (int colons_due = 0; at < text.size() && !text[at].is_any(") ] } ;"); at = text.after(at)) {
    if (colons_due == 0 && text[at].is_any(", :")) break;
    colons_due += (text[at] == "?") - (text[at] == ":");
  }
  return at;
}

/// A vector condition chooses lane by lane, and C++ cannot overload `?:`. Tokens do not tell which conditions are
/// vectors, so each goes to tr_choose, but for those that must be scalars and may have to be constants.
void adapt_choices(const Text& text, Range range, std::vector<Token>& output) {
  for (int at = range.begin; at < range.end; ++at) {
    if (text[at] == "[" || (text[at] == "(" && text[at - 1] == "sizeof")) at = text[at].partner;
    if (output[at] != "?" || text[at + 1] == ":") continue;
    output[condition_begin(text, at)].text.insert(0, " tr_choose(");
    output[at].text = ", [&](bool tr_is_true) { return tr_is_true ?";
    output[choice_end(text, at) - 1].text += "; })";
  }
}

bool starts_declaration(const Module& module, const Token& token) {
  return is_qualifier(token) || token.is_any("signed unsigned struct union enum") ||
         module.types.is_typedef(token.text) || module.types.find(token.text).dtype;
}

/// Turns `int a = 1, b = 2;` into `int a; a = 1; int b; b = 2;`, where each has an expression for its value.
void separate_initial_values(const Module& module, Range statement, std::vector<Token>& output) {
  const Text& text = module.text;
  const Declarators parsed = module.types.parse(text, statement);
  const auto is_plain = [&](const Declarators::One& one) {
    return one.name >= 0 && output[one.name + 1] == "=" && text[one.name + 2] != "{" &&
           one.is_pointer == parsed.all[0].is_pointer;
  };
  if (parsed.all.empty() || !std::ranges::all_of(parsed.all, is_plain)) return;
  for (int at = parsed.specifiers.begin; at < parsed.specifiers.end && !parsed.all[0].is_pointer; ++at) {
    if (output[at] == "const") output[at].text.clear();
  }
  for (const Declarators::One& one : parsed.all) {
    if (output[one.name - 1] == "const") output[one.name - 1].text.clear();
    output[one.name + 1].text = fmt::format("; {} =", output[one.name].text);
    if (text[one.range.end] == ",") output[one.range.end].text = fmt::format("; {} ", spell(output, parsed.specifiers));
  }
}

/// C++ lets a `case` or a `goto` jump past a declaration only if it has no initial value.
void adapt_jumps(const Module& module, Range block, std::vector<Token>& output) {
  const Text& text = module.text;
  std::vector<Range> declarations;
  for (int at = block.begin; at < block.end; at = text.after(at)) {
    if (text[at] == "{") adapt_jumps(module, text.inside(at), output);
    if (at > block.begin && !text[at - 1].is_any("; } :")) continue;
    if (starts_declaration(module, text[at])) {
      declarations.push_back({at, text.find({at, block.end}, ";")});
    } else if (text[at] == "case" || (text[at].is_word() && text[at + 1] == ":")) {
      for (const Range declaration : declarations) separate_initial_values(module, declaration, output);
      declarations.clear();
    }
  }
}

}  // namespace

void adapt_to_cxx(const Module& module, std::vector<Token>& output) {
  std::vector<Range> bodies;
  for (const Function& function : module.functions) {
    if (function.body >= 0) bodies.push_back(module.text.inside(function.body));
  }
  if (module.functions.empty() && module.declarations.empty()) bodies.push_back(module.text.all());
  for (const Range body : bodies) {
    adapt_jumps(module, body, output);
    if (module.needs.vectors) adapt_choices(module.text, body, output);
  }
}

}  // namespace treadle::detail::c
