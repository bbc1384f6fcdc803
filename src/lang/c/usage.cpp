#include "lang/c/usage.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace treadle::detail::c {
namespace {

/// Widens an operand over brackets that merely group it.
Range grouped(const Text& body, Range operand) {
  while (body[operand.begin - 1] == "(" && body[operand.begin - 1].partner == operand.end &&
         (!body[operand.begin - 2].is_word() || body[operand.begin - 2].is_lead_in())) {
    operand = {operand.begin - 1, operand.end + 1};
  }
  return operand;
}

/// Whether the brackets that close at `close` may hold a type.
bool may_be_cast(const Text& body, int close) {
  const int open = body[close].partner;
  if (body[open - 1].is_word() && !body[open - 1].is_lead_in()) return false;
  bool is_all_words = true;
  for (int at = open + 1; at < close; ++at) {
    if (body[at] == "*" && (body[at + 1] == ")" || is_c_keyword(body[at + 1].text))) return true;
    is_all_words &= body[at].is_word();
  }
  return is_all_words;
}

bool may_have_address_taken(const Text& body, Range operand) {
  if (body[operand.begin - 1] != "&") return false;
  const int before = operand.begin - 2;
  if (body[before] == ")") return may_be_cast(body, before);
  return body[before].kind == Token::Kind::symbol ? body[before] != "]" : body[before].is_lead_in();
}

bool is_modified(const Text& body, Range operand) {
  return body[operand.end].is_assignment() || body[operand.end].is_any("++ --") ||
         body[operand.begin - 1].is_any("++ --");
}

bool is_declared(const Text& body, int at) { return body[at - 1].is_word() && !body[at - 1].is_lead_in(); }

/// Another variable named `i` is of use only once it is given a value, so this finds those too.
bool keeps_index(const Text& body) {
  for (int at = 0; at < body.size(); ++at) {
    if (body[at] != "i" || !body.is_name(at)) continue;
    const Range operand = grouped(body, {at, at + 1});
    if (is_declared(body, at) || is_modified(body, operand) || may_have_address_taken(body, operand)) return false;
  }
  return true;
}

/// An element with the members and subscripts that follow it.
struct Access {
  Range range;
  bool is_whole = true;
  /// Whether it ends at an array field, and so at a pointer.
  bool decays = false;
};

Access follow_members(const Text& body, Range element, DType dtype) {
  Access access{grouped(body, element)};
  for (int next = access.range.end; body[next].is_any(". ["); next = access.range.end) {
    const auto fields = dtype ? dtype.fields() : std::span<const Field>();
    const auto field = std::ranges::find(fields, body[next + 1].text, &Field::name);
    dtype = body[next] == "[" && dtype ? dtype.element() : field != fields.end() ? field->dtype : DType();
    access = {grouped(body, {access.range.begin, body[next] == "[" ? body.after(next) : next + 2}), false};
  }
  access.decays = dtype && dtype.kind() == Kind::array;
  return access;
}

/// The token after the statement that starts at `at`, with any `else` branches.
int skip_statement(const Text& body, int at) {
  while (at < body.size()) {
    const bool is_block = body[at] == "{" && (body[at - 1].is_any("else do") ||
                                              body[body[at - 1].partner - 1].is_any("if for while switch"));
    const bool ends = is_block || body[at].is_any("; }");
    at = body.after(at);
    if (ends && body[at] != "else") break;
  }
  return at;
}

/// Which tokens every run evaluates. It gives up at the first jump.
std::vector<bool> always_reached(const Text& body) {
  std::vector<bool> reached(body.size(), true);
  const auto exclude = [&](int begin, int end) {
    std::fill(reached.begin() + std::min(begin, body.size()), reached.begin() + std::min(end, body.size()), false);
  };
  for (int at = 0; at < body.size(); ++at) {
    const Token& token = body[at];
    if (token.is_any("goto do") || token.is_any(continue_words) || (token == "return" && !reached[at])) {
      exclude(at, body.size());
      break;
    }
    if (!reached[at]) continue;
    if (token == "return") exclude(body.find({at, body.size()}, ";"), body.size());
    if (token.is_any("? && || sizeof")) exclude(at, body.find({at, body.size()}, "; ) ] }"));
    if (token.is_any("if while switch for"))
      exclude(token == "for" ? at : body.after(at + 1), skip_statement(body, at));
  }
  return reached;
}

}  // namespace

Range own_element(const Text& body, int at) {
  const Range array = grouped(body, {at, at + 1});
  if (body[array.end] != "[") return {};
  Range index = body.inside(array.end);
  while (body[index.begin] == "(" && body[index.begin].partner == index.end - 1) index = body.inside(index.begin);
  return index.end == index.begin + 1 && body[index.begin] == "i" ? Range{array.begin, body.after(array.end)} : Range();
}

CArrayUse use_of(const Text& body, const Declared& array) {
  const bool has_index = keeps_index(body);
  const std::vector<bool> reached = always_reached(body);
  CArrayUse use{.at_own_index = true};
  bool is_hidden = false;
  for (int at = 0; at < body.size(); ++at) {
    if (body[at] != array.name || !body.is_name(at)) continue;
    const Range name = grouped(body, {at, at + 1});
    is_hidden |= is_declared(body, at) || (body[at - 1] == "*" && body[at + 1] == "=" && is_declared(body, at - 1));
    if (body[name.end] != "[" || is_hidden) {
      use.is_read = use.is_written = true;
      use.at_own_index = false;
      continue;
    }
    const Access access = follow_members(body, {name.begin, body.after(name.end)}, array.dtype);
    const bool modifies = is_modified(body, access.range), escapes = may_have_address_taken(body, access.range);
    if (modifies && array.is_const) {
      fail<TypeError>("snippet, line {}: '{}' writes to the array '{}', which is declared const; drop the const",
                      body[at].line, spell(body.tokens, {access.range.begin, std::min(access.range.end, body.size())}),
                      array.name);
    }
    const bool is_own = has_index && own_element(body, at).end > 0;
    use.is_read |= !access.is_whole || body[access.range.end] != "=";
    use.is_assigned |= modifies;
    use.is_written |= modifies || escapes || access.decays;
    use.at_own_index &= is_own && !escapes;
    use.is_unconditional |= is_own && !escapes && reached[at];
  }
  use.is_written &= !array.is_const;
  return use;
}

}  // namespace treadle::detail::c
